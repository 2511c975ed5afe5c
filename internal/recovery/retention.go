package recovery

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/work"
	"ralph/internal/workspace"
	"ralph/internal/workspace/surplus"
)

// retention says which landed tasks keep their refs and logs: the newest of a
// plan, for a time. The zero value keeps none.
type retention struct {
	tasks int
	age   time.Duration
}

var afterARun = retention{tasks: 200, age: 14 * 24 * time.Hour}

func (k retention) outlived(file string) bool {
	info, err := os.Stat(file)
	return err == nil && time.Since(info.ModTime()) > k.age
}

// Expire is the part of Clean that every run ends with. It leaves alone
// whatever is recent, claimed or being built.
func Expire(p *project.Project, own project.Scope) error {
	var cleaned Cleaned
	scopes, err := p.Scopes()
	for _, s := range scopes {
		if s == own || afterARun.outlived(string(p.Logs(s))) && !p.Owned(s) {
			err = errors.Join(err, dropHistory(p, s, afterARun, &cleaned))
		}
	}
	claimed := p.Pool.ClaimedBy("")
	for _, dir := range p.Pool.Paths() {
		if time.Since(p.Pool.LastUsed(dir)) > afterARun.age && !slices.Contains(claimed, dir) {
			_ = removeWorkspace(p, dir, scopes, &cleaned) // it refuses one that a run has just taken
		}
	}
	return errors.Join(err, expireLooseLogs(p.Path(project.LogDir)), expireSurplus(p, scopes))
}

// expireLooseLogs removes the old logs that belong to no scope.
func expireLooseLogs(dir string) (err error) {
	pattern := "*.log"
	if target, _ := filepath.EvalSymlinks(dir); target != dir { // a folder elsewhere may hold other programs' logs
		pattern = "run-*.log"
	}
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for _, name := range names {
		if file := filepath.Join(dir, name); afterARun.outlived(file) {
			err = errors.Join(err, os.RemoveAll(file))
		}
	}
	return err
}

// surplusRoom is how many bytes of ignored files are kept outside git, before those of closed tasks go early.
const surplusRoom = 10 << 30

// expireSurplus removes only what the journal shows to be a closed task's.
func expireSurplus(p *project.Project, scopes []project.Scope) (err error) {
	sets := surplus.In(p.Pool.Dir).Beyond(afterARun.age, surplusRoom)
	for _, s := range scopes {
		inScope := func(set surplus.Set) bool { return strings.HasPrefix(set.Owner, s.Refs()) }
		if !slices.ContainsFunc(sets, inScope) {
			continue
		}
		state, loadErr := p.Load(s)
		if loadErr != nil {
			return errors.Join(err, loadErr)
		}
		for _, set := range sets {
			t := state.Tasks[path.Base(set.Owner)]
			if inScope(set) && t != nil && state.Tasks[t.OwnID()].Mark != work.Open {
				err = errors.Join(err, set.Remove())
			}
		}
	}
	return err
}

// dropHistory removes the refs and logs of the landed tasks that keep does not cover.
func dropHistory(p *project.Project, s project.Scope, keep retention, cleaned *Cleaned) error {
	// Listed first, so that a ref of a task that is reopened meanwhile is not among them.
	refs, refsErr := p.Repo.Refs(s.Refs())
	state, err := p.Load(s)
	if err := cmp.Or(refsErr, err); err != nil {
		return err
	}
	var landings []journal.Record
	steps := map[string][]string{}
	err = p.Journal.Since(string(s), 0, func(r journal.Record) {
		switch e := r.Event.(type) {
		case core.Landed:
			landings = append(landings, r)
		case core.Began:
			if e.ID != "" {
				steps[e.Task] = append(steps[e.Task], e.ID)
			}
		}
	})
	if err != nil {
		return err
	}
	recent := map[string]bool{}
	for _, r := range landings[max(0, len(landings)-keep.tasks):] {
		recent[core.TaskOf(r.Event)] = time.Since(r.Time) < keep.age
	}
	spent := func(id string) bool {
		t := state.Tasks[id]
		return t != nil && t.Mark != work.Open && t.Commit() != "" && t.Ref == "" && !recent[id]
	}
	for id := range state.Tasks {
		if spent(id) {
			cleaned.Logs += removeLogs(p.Logs(s), id, steps[id])
		}
	}
	refs = slices.DeleteFunc(refs, func(ref string) bool {
		id := path.Base(path.Dir(ref))
		if !spent(id) {
			return true
		}
		return workspace.IsOmission(ref) || slices.Contains(state.Tasks[id].Abandoned, ref) // those never landed
	})
	cleaned.Refs += len(refs)
	return p.Checkout.DeleteRefs(refs)
}

func removeLogs(folder project.Logs, task string, steps []string) (removed int) {
	logs := []string{folder.Pane(task), folder.Pane(task) + ".old"}
	for _, step := range steps {
		logs = append(logs, folder.Turn(step))
		for _, id := range project.StepIDs(step) {
			logs = append(logs, folder.Command(id))
		}
	}
	for _, log := range logs {
		if os.Remove(log) == nil {
			removed++
		}
	}
	return removed
}
