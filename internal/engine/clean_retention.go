package engine

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/workspace"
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

// expire is the part of Clean that every run ends with. It leaves alone
// whatever is recent, claimed or being built.
func (p *Project) expire(own scope) error {
	var cleaned Cleaned
	scopes, err := p.journal.Scopes()
	for _, name := range scopes {
		if s := scope(name); s == own || afterARun.outlived(p.logsOf(s)) && !p.journal.Owned(name) {
			err = errors.Join(err, p.dropHistory(s, afterARun, &cleaned))
		}
	}
	claimed := p.pool.ClaimedBy("")
	for _, dir := range p.pool.Paths() {
		if time.Since(p.pool.LastUsed(dir)) > afterARun.age && !slices.Contains(claimed, dir) {
			_ = p.removeWorkspace(dir, scopes, &cleaned) // it refuses one that a run has just taken
		}
	}
	logs, _ := os.ReadDir(p.path(logDir))
	for _, log := range logs {
		if file := filepath.Join(p.path(logDir), log.Name()); path.Ext(file) == commandLog && afterARun.outlived(file) {
			err = errors.Join(err, os.RemoveAll(file))
		}
	}
	return err
}

// dropHistory removes the refs and logs of the landed tasks that keep does not cover.
func (p *Project) dropHistory(s scope, keep retention, cleaned *Cleaned) error {
	// Listed first, so that a ref of a task that is reopened meanwhile is not among them.
	refs, err := p.Repo.Refs(s.refs())
	if err != nil {
		return err
	}
	state, _, err := p.journal.Load(string(s))
	if err != nil {
		return err
	}
	var landings []journal.Record
	steps := map[string][]string{}
	err = p.journal.Since(string(s), 0, func(r journal.Record) {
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
		it := state.Items[id]
		return it != nil && it.Mark != core.Open && it.Commit != "" && it.Ref == "" && !recent[id]
	}
	for id := range state.Items {
		if !spent(id) {
			continue
		}
		logs := []string{p.paneLog(s, id), p.paneLog(s, id) + ".old"}
		for _, step := range steps[id] {
			logs = append(logs, p.logPath(s, step, turnLog), p.logPath(s, step, commandLog), p.logPath(s, step+"-before", commandLog))
		}
		for _, log := range logs {
			if os.Remove(log) == nil {
				cleaned.Logs++
			}
		}
	}
	refs = slices.DeleteFunc(refs, func(ref string) bool {
		id := path.Base(path.Dir(ref))
		return !spent(id) || workspace.IsOmission(ref) || slices.Contains(state.Items[id].Abandoned, ref) // those never landed
	})
	cleaned.Refs += len(refs)
	return p.Checkout.DeleteRefs(refs)
}
