// Package project is a user's checkout with all that ralph keeps about it: the
// journal, the pool of workspaces, the logs and the panes.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"ralph/internal/checkout"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/git"
	"ralph/internal/journal"
	"ralph/internal/mask"
	"ralph/internal/private"
	"ralph/internal/proc"
	"ralph/internal/remote"
	"ralph/internal/workspace"
)

// Project is one checkout.
type Project struct {
	Histories
	Trees
	Repo     *git.Repo
	Checkout *checkout.Checkout
	Journal  *journal.Journal
	Pool     *workspace.Pool
	Pulls    Pulls
	// Getenv is where settings from the environment, and the user's own file, are found.
	Getenv func(string) string
	// Inside is the workspace that it was opened from, if any.
	Inside string
}

// Open opens the project that holds dir.
func Open(dir string) (*Project, error) {
	stateHome, err := findStateHome()
	if err != nil {
		return nil, err
	}
	inside, served := workspace.Enclosing(dir)
	repo, err := git.Open(cmp.Or(served, dir))
	if err != nil {
		return nil, err
	}
	p := &Project{Repo: repo, Checkout: checkout.New(repo), Getenv: os.Getenv, Inside: inside}
	wasOpen := private.Path(repo.StateDir())
	if p.Journal, err = journal.Open(repo.StateDir()); err != nil {
		repo.Close()
		return nil, err
	}
	p.Histories, p.Trees = Histories{repo, p.Journal}, Trees{repo}
	p.Pulls = Pulls{filepath.Join(repo.StateDir(), "pulls"), p.Histories}
	p.Pool = workspace.NewPool(repo, p.Checkout, stateHome)
	if wasOpen { // an older ralph made it, so this is needed only once
		private.Tree(repo.StateDir())
		workspace.MakePrivate(p.Pool)
	}
	if logs := p.Path(LogDir); private.Path(logs) { // each checkout has its own
		private.Tree(logs)
	}
	if cfg, err := p.LoadConfig(nil); err == nil { // a command that needs the config reports its fault
		workspace.LearnSecrets(repo, cfg.Copy)
	}
	mask.LearnToolSettings(os.Getenv("HOME"))
	top, _ := os.ReadDir(repo.Checkout)
	for _, entry := range top { // a program can read these, copied or not
		mask.LearnFile(p.Path(entry.Name()))
	}
	return p, nil
}

// findStateHome returns the folder below which workspaces live.
func findStateHome() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("ralph needs a place for its workspaces; set HOME or XDG_STATE_HOME")
	}
	return filepath.Join(home, ".local", "state"), nil
}

// Close releases the project.
func (p *Project) Close() error {
	var closing sync.WaitGroup
	defer closing.Wait()
	closing.Go(p.Repo.Close)
	closing.Go(p.Checkout.Close)
	return p.Journal.Close()
}

// LoadConfig returns the project's settings, with flags on top.
func (p *Project) LoadConfig(flags config.Overrides) (config.Config, error) {
	cfg, err := config.Load(p.Repo.Checkout, p.Getenv, flags)
	cfg.CheckForgeURL(func() string {
		name, _ := remote.For(p.Repo, p.CheckedOut())
		return remote.URL(p.Repo, name)
	})
	return cfg, err
}

// CheckedOut returns the checkout's branch, or "" on a detached HEAD.
func (p *Project) CheckedOut() string { return p.Pool.Shared.Branch() }

// Lent reports whether an agent or a check has the checkout.
func (p *Project) Lent() bool { return p.Pool.Shared.Lent() }

// RepoVariable tells a ralph that a turn starts whose turn it is in.
const RepoVariable = "RALPH_REPO"

// RefuseInTurn keeps an agent from starting builds or passing its own work.
func (p *Project) RefuseInTurn() error {
	if os.Getenv(RepoVariable) != p.Repo.Common {
		return nil
	}
	return fmt.Errorf("this is inside a turn of this repository (task %s), from where ralph will not start or steer "+
		"a build.\nTo ask a question or add a task, write to $RALPH_OUTBOX", os.Getenv("RALPH_TASK"))
}

// BelowTurn reports whether a turn of the project has started this process, even
// with an environment of the agent's choosing, as codex gives an MCP server.
func BelowTurn(p *Project) bool {
	return p.RefuseInTurn() != nil || proc.AncestorHas(RepoVariable+"="+p.Repo.Common)
}

// NeedCommit refuses a repository that has none.
func (p *Project) NeedCommit() error {
	head, err := p.Repo.Resolve("HEAD")
	if err == nil && head != "" {
		return nil
	}
	_, tooOld := p.Repo.Version()
	return cmp.Or(tooOld, err, errors.New("the repository has no commit to start from. Make one:\n"+
		`git add -A && git commit --allow-empty -m "First commit"`))
}

// IsCopied reports whether a state's last run was that of another repository, which this one is a copy of.
func (p *Project) IsCopied(state *core.State) bool {
	if state.Run.Repository != "" {
		return p.Pool.IsOriginal(state.Run.Repository)
	}
	for t := range state.Active() { // format 1 shows it only by its workspaces
		if w := t.Workspace; w != nil && !w.Shared && p.Pool.Foreign(w.Path) {
			return true
		}
	}
	return false
}

// The free space that a run needs.
const (
	DiskToStart = 100 << 20
	DiskToGoOn  = 16 << 20
)

// FreeDisk returns the bytes free for workspaces or for git, whichever is less,
// with an error if that is less than needed.
func (p *Project) FreeDisk(needed uint64) (uint64, error) {
	least := ^uint64(0)
	for _, dir := range []string{p.Pool.Dir, p.Repo.Common} {
		var disk syscall.Statfs_t
		for syscall.Statfs(dir, &disk) != nil && strings.Count(dir, "/") > 1 {
			dir = filepath.Dir(dir)
		}
		if disk.Blocks == 0 { // the file system does not say
			continue
		}
		if least = min(least, disk.Bavail*uint64(disk.Bsize)); least < needed {
			return least, fmt.Errorf("only %d MB of disk is free at %s, and ralph needs %d MB.\n"+
				"Free some; `ralph clean` removes idle workspaces", least>>20, dir, DiskToStart>>20)
		}
	}
	return least, nil
}
