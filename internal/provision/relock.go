package provision

import (
	"cmp"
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
	if failure, err := lease.Prepare(ctx, workspace.Layout{Commit: onto, Tree: tree}); failure != nil || err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(lease.Path) // a tool may leave a link
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for i, command := range commands {
		failed, _, err := lease.Run(ctx, work.Command{Shell: command, Role: work.SetupRole}, onto)
		if err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		if info, _ := root.Lstat(files[i]); failed != nil || info == nil || !info.Mode().IsRegular() {
			ws.env.Notice(files[i] + " is in conflict, and its tool could not write it again: " + command)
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
