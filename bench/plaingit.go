package main

import (
	"fmt"
	"path/filepath"
	"sync"
)

// plainGit is the baseline: it does each task with the ordinary git commands for
// one reset, commit, merge and fast-forward. It keeps no journal, ticks no plan,
// runs no check and survives no crash.
type plainGit struct {
	*project
	adding, landing sync.Mutex
	made            map[int]bool
}

func (g *plainGit) run(ids []string, slots int) {
	queue := make(chan string, len(ids))
	for _, id := range ids {
		queue <- id
	}
	close(queue)
	var workers sync.WaitGroup
	for slot := range slots {
		workers.Go(func() {
			dir := g.worktree(slot)
			for id := range queue {
				g.task(dir, id)
			}
		})
	}
	workers.Wait()
}

func (g *plainGit) worktree(slot int) string {
	g.adding.Lock()
	defer g.adding.Unlock()
	dir := filepath.Join(g.home, fmt.Sprint("worktree-", slot))
	if !g.made[slot] {
		g.git("worktree", "add", "--detach", "--no-checkout", dir)
		g.made[slot] = true
	}
	return dir
}

func newPlainGit(p *project) *plainGit { return &plainGit{project: p, made: map[int]bool{}} }

func (g *plainGit) task(dir, id string) {
	g.git("-C", dir, "reset", "--hard", "main")
	g.git("-C", dir, "clean", "-fdx")
	agent := g.command("sh", filepath.Join(g.home, "agent.sh"))
	agent.Dir, agent.Env = dir, append(agent.Env, "RALPH_TASK="+id)
	output(agent)
	g.git("-C", dir, "add", "--all")
	g.git("-C", dir, "commit", "-m", id)

	g.landing.Lock()
	defer g.landing.Unlock()
	tree := g.git("-C", dir, "merge-tree", "--write-tree", "main", "HEAD")
	g.git("merge", "--ff-only", g.git("commit-tree", tree, "-p", "main", "-m", id))
}
