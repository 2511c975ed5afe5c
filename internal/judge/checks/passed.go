package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/work"
)

// A pass holds for its tree until the run ends. A failure is not remembered, since a
// second try is how a flake or a mended machine shows.

// passKey has the task in it if the command asks which that is.
func passKey(a work.Action, tree string, c work.Command) string {
	if strings.Contains(c.Shell+string(c.Script), "RALPH_") {
		tree += " " + a.Task.ID + " " + a.Task.Candidate.Onto
	}
	return fmt.Sprintf("%s %q", tree, c.Shell)
}

func (j *Judge) notePass(ctx context.Context, a work.Action, tree string, checks []work.Command) {
	if ctx.Err() != nil { // they may have been cut short
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range checks {
		j.passed[passKey(a, tree, c)] = true
	}
}

// hasPassed is for all of the checks or none, as one may build what the next needs. They run
// anyway when a person asks, and in the user's checkout, which holds more than the tree.
func (j *Judge) hasPassed(a work.Action, tree string, checks []work.Command) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	isNew := func(c work.Command) bool { return !j.passed[passKey(a, tree, c)] }
	return !a.Shared && !a.Task.Asked.Check && !slices.ContainsFunc(checks, isNew)
}
