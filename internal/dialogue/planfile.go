package dialogue

import (
	"bytes"
	"os"
	"path"

	"ralph/internal/work"
)

// usualPlan is where an agent is apt to write a plan, whatever it was told.
const usualPlan = "PLAN.md"

// placePlan moves a new plan from the usual place to the one that its task names, and reports whether one is there.
func (d *Dialogue) placePlan(a work.Action) (hasPlan bool) {
	root, err := os.OpenRoot(a.Task.Workspace.Path)
	if err != nil {
		return false
	}
	defer root.Close()
	if a.Def.Writes != usualPlan {
		if err := d.movePlan(root, a); err != nil {
			d.Env.Notice("the plan could not be moved to " + a.Def.Writes + ": " + err.Error())
		}
	}
	_, err = root.Lstat(a.Def.Writes)
	return err == nil
}

func (d *Dialogue) movePlan(root *os.Root, a work.Action) error {
	var earlier []byte
	if w := a.Task.Work; w != nil {
		earlier, _ = d.Env.Committed(a.Def.Writes, w.Commit)
	}
	// Either may be missing, which is as good as empty.
	users, _ := d.Env.Committed(usualPlan, a.Task.Workspace.Base)
	written := readRegular(root, usualPlan)
	inPlace := !bytes.Equal(readRegular(root, a.Def.Writes), earlier)
	if inPlace || len(written) == 0 || bytes.Equal(written, users) || keepsATask(users, written) {
		return nil
	}
	if err := root.MkdirAll(path.Dir(a.Def.Writes), 0o777); err != nil {
		return err
	}
	if err := root.Rename(usualPlan, a.Def.Writes); err != nil || users == nil {
		return err
	}
	return root.WriteFile(usualPlan, users, 0o666)
}

// readRegular reads no pipe, which could block for ever.
func readRegular(root *os.Root, name string) (data []byte) {
	if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() {
		data, _ = root.ReadFile(name)
	}
	return data
}

// keepsATask reports whether a plan is an edit of the user's own, whose tasks must not be built as the goal's.
func keepsATask(users, written []byte) bool {
	for line := range bytes.Lines(users) {
		if bytes.Contains(line, []byte("[ ]")) && bytes.Contains(written, bytes.TrimSpace(line)) {
			return true
		}
	}
	return false
}
