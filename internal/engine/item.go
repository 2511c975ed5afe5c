package engine

import (
	"context"
	"io/fs"

	"ralph/internal/core"
	"ralph/internal/prompt"
)

// item is one piece of work, as its source defines it.
type item struct {
	core.Spec
	kind         string // RALPH_KIND
	agent, model string // empty: the run's
	// instructions returns the text that ends its prompt.
	instructions func() (string, error)
	// keeps, if set, says which changed files are work.
	keeps func(path string) bool
	// judge, if set, returns the faults in a candidate's files.
	judge         func(files fs.FS, changed []string) []string
	twin          bool   // another task of its plan says the same
	heading, body string // as that plan has them
	// round makes it a round of the classic loop.
	round bool
	// brief adds what the agent must know of this item to its prompt.
	brief func(*prompt.Context, *core.State)
}

// A source says what work there is.
type source interface {
	// items returns the items as they stand, or nil if nothing has changed.
	// It may return an error beside usable items.
	items(*core.State) ([]item, error)
	// watched names the folders in which a change can change the items.
	watched() []string
}

// A target is where work is delivered.
type target interface {
	tip() (string, error)
	// candidate makes the commit that would deliver the merged files.
	candidate(j job, files string) (core.Candidate, error)
	// deliver is safe to repeat after a crash. It may return checkout.ErrMoved or a
	// *checkout.Obstacle, and has then changed nothing.
	deliver(ctx context.Context, j job) error
	// obstructed reports whether what held the candidate up is still there.
	obstructed(core.Candidate) bool
}
