package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"ralph/internal/work"
)

// results are what a run knows of trees, so that it checks none twice for nothing. They end with the
// run: by the next one the machine may have changed.
type results struct {
	mu       sync.Mutex
	passed   map[string]bool // by resultKey
	failures []*failure      // the latest, since each holds its output
	running  map[string]chan struct{}
}

const failuresKept = 64

// A failure is that of the last of some checks.
type failure struct {
	work.FailedCommand
	keys []string
	task string            // whose candidate it was, if it was one
	told map[string]string // by task or try, the attempt that it was held against
}

// resultKey has the task and the base in it if the command asks which those are.
func resultKey(a work.Action, tree string, c work.Command) string {
	source := c.Shell + string(c.Script)
	if strings.Contains(source, "RALPH_") {
		tree += " " + a.Task.ID
	}
	if strings.Contains(source, "RALPH_BASE") {
		tree += " " + a.Task.Candidate.Onto
	}
	return keyOf(tree, c.Shell)
}

func keyOf(tree, shell string) string { return fmt.Sprintf("%s %q", tree, shell) }

// A question is whether a tree passes some checks.
type question struct {
	work.Action
	tree      string
	checks    []work.Command
	candidate bool // a failure would be held against the task
}

// once answers with what is known, or is being found out, and else calls run. The checks run
// anyway when a person asks, and in the user's checkout, which holds more than the tree.
func (j *Judge) once(
	ctx context.Context, q question, run func() (*work.FailedCommand, error),
) (*work.FailedCommand, error) {
	r, keys := &j.results, make([]string, len(q.checks))
	for i, c := range q.checks {
		keys[i] = resultKey(q.Action, q.tree, c)
	}
	done, err := r.await(ctx, strings.Join(keys, " "))
	if err != nil {
		return nil, err
	}
	defer done()
	if !q.Shared && !q.Task.Asked.Check && !j.Local.env.Trial {
		if failed, known := r.answer(q, keys, j.Flaky()); known {
			return failed, nil
		}
	}
	failed, err := run()
	if err == nil && ctx.Err() == nil {
		r.note(q, keys, failed)
	}
	return failed, err
}

// await returns once nobody else is finding out the same.
func (r *results) await(ctx context.Context, key string) (done func(), err error) {
	for {
		r.mu.Lock()
		ended, running := r.running[key]
		if !running {
			ended = make(chan struct{})
			r.running[key] = ended
		}
		r.mu.Unlock()
		if !running {
			return func() {
				r.mu.Lock()
				defer r.mu.Unlock()
				delete(r.running, key)
				close(ended)
			}, nil
		}
		select {
		case <-ended:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// answer has a pass for all of the checks or none, as one may build what the next needs.
func (r *results) answer(q question, keys, flaky []string) (_ *work.FailedCommand, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(keys, func(key string) bool { return !r.passed[key] }) {
		return nil, true
	}
	for _, f := range r.failures {
		if slices.Equal(f.keys, keys[:min(len(keys), len(f.keys))]) && !slices.Contains(flaky, f.Shell) &&
			(f.stands(q) || r.changedPlaces(q, f)) {
			if q.candidate {
				f.told[q.Task.ID] = attemptOf(&q.Task)
			}
			return new(f.FailedCommand), true
		}
	}
	return nil, false
}

// stands is false of a candidate whose agent or person has answered the failure with
// the same files: a second run is how a flake or a mended machine shows.
func (f *failure) stands(q question) bool {
	t := &q.Task
	attempt, told := f.told[t.ID]
	return !q.candidate || f.task == t.OwnID() && t.Turn != nil && t.Approval() != work.Given &&
		(attempt == attemptOf(t) || !told && t.IsTry())
}

// changedPlaces reports whether another task's failure holds for a candidate with the same tree, whose
// work has just failed the same check. That happens when the two change places in the queue.
func (r *results) changedPlaces(q question, theirs *failure) bool {
	return slices.ContainsFunc(r.failures, func(own *failure) bool {
		return own.Shell == theirs.Shell && theirs.task != "" && theirs.task != own.task && own.stands(q)
	})
}

func attemptOf(t *work.Task) string {
	if t.Turn == nil {
		return ""
	}
	return fmt.Sprint(t.Turn.ID, " ", t.Attempts, " ", t.Forgiven)
}

func (r *results) note(q question, keys []string, failed *work.FailedCommand) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := len(keys)
	if failed != nil {
		if at = slices.Index(Shells(q.checks), failed.Shell); at < 0 { // it was the setup
			return
		}
	}
	for _, key := range keys[:at] {
		r.passed[key] = true
	}
	r.failures = slices.DeleteFunc(r.failures, func(f *failure) bool {
		return slices.Contains(keys[:min(at+1, len(keys))], f.keys[len(f.keys)-1])
	})
	if failed == nil {
		return
	}
	delete(r.passed, keys[at])
	if failed.NeverRan() {
		return
	}
	f := &failure{FailedCommand: *failed, keys: keys[:at+1]}
	if q.candidate {
		f.task, f.told = q.Task.OwnID(), map[string]string{q.Task.ID: attemptOf(&q.Task)}
	}
	r.failures = append(slices.Delete(r.failures, 0, max(0, len(r.failures)+1-failuresKept)), f)
}
