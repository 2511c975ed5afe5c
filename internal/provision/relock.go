package provision

import (
	"cmp"
	"context"
	"os"

	"ralph/internal/project"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// relock is the run's project.Relocker. The tools run as setup does, in a workspace that no turn has had.
func (ws *Workspaces) relock(onto, tree string, commands, files []string) (written [][]byte, err error) {
	ctx := ws.env.Saving
	lease, err := ws.Acquire(ctx, work.Action{Step: work.Step{Kind: work.StepMerge, ID: project.NewID()}})
	if err != nil {
		return nil, err
	}
	defer lease.End(&err)
	lease.Unlogged, lease.skips = true, skipSetup
	err = lease.Confirm(func() (err error) {
		written, err = lease.writeLocks(ctx, workspace.Layout{Commit: onto, Tree: tree}, commands, files)
		return err
	})
	return written, err
}

func (l *Lease) writeLocks(
	ctx context.Context, layout workspace.Layout, commands, files []string,
) (written [][]byte, err error) {
	if failure, err := l.Prepare(ctx, layout); failure != nil || err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(l.Path) // a tool may leave a link
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for i, command := range commands {
		failed, err := l.Try(ctx, work.Command{Shell: command, Role: work.SetupRole}, layout.Commit, nil)
		if err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		if info, _ := root.Lstat(files[i]); failed != nil || info == nil || !info.Mode().IsRegular() {
			l.ws.env.Notice(files[i] + " is in conflict, and its tool could not write it again: " + command)
			return nil, nil
		}
		data, err := root.ReadFile(files[i])
		if err != nil {
			return nil, err
		}
		written = append(written, data)
	}
	return written, nil
}
