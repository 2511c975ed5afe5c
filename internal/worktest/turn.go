package worktest

import (
	"strings"

	"ralph/internal/work"
)

// Wrote stands for a task's whole turn, in which its agent ran a script. The task
// has any earlier work laid out on the tip, and is returned with what was collected.
func (p *Project) Wrote(id string, earlier *work.Work, script string) (work.Task, work.Snapshot) {
	p.T.Helper()
	ctx, a := p.T.Context(), p.Action(work.StepOpen)
	a.Task.ID, a.Task.Work = id, earlier
	w, err := p.Workspaces.Open(ctx, a)
	Must(p.T, err)
	task := a.Task
	task.Workspace = &w
	p.ShIn(w.Path, script)
	snapshot, err := p.Workspaces.Collect(ctx, task)
	Must(p.T, err)
	if snapshot.Tree != w.Tree {
		task.Work, w.Tree = snapshot.Work, snapshot.Tree
	}
	task.LeftOut.Omitted = snapshot.Omitted
	Must(p.T, p.Workspaces.Release(ctx, task))
	return task, snapshot
}

// Words is Sh, with the output on one line.
func (p *Project) Words(script string) string {
	p.T.Helper()
	return strings.Join(strings.Fields(p.Sh(script)), " ")
}

// FilesIn lists a commit's files, less README, PLAN.md and the config.
func (p *Project) FilesIn(commit string) string {
	p.T.Helper()
	return p.Words("git ls-tree -r --name-only " + commit + " | sed '/^.ralph/d; /^PLAN.md$/d; /^README$/d'")
}
