package provision

import (
	"sync"
	"time"

	"ralph/internal/work"
)

// SetupError is a failure of setup that is not held against any work.
type SetupError struct{ Summary, Output string }

func (e *SetupError) Error() string { return e.Summary + "\n" + e.Output }

// failedSetup is a run of setup that failed, and not for a clash.
type failedSetup struct {
	work.Failure
	inputs, tree string // the digest of its known inputs, and all that it could have read
	ended        time.Time
}

// failedSetups are the runs that have failed since one last passed.
type failedSetups struct {
	mu   sync.Mutex
	runs []failedSetup
}

// keptFailures is more than one lease is likely to wait behind.
const keptFailures = 32

// note takes the outcome of a run that has just ended. A pass may mean that an outage is over.
func (f *failedSetups) note(inputs, tree string, failure *work.Failure) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if failure == nil {
		f.runs = nil
		return
	}
	f.runs = append(f.runs[max(0, len(f.runs)+1-keptFailures):], failedSetup{*failure, inputs, tree, time.Now()})
}

// A reuse says which failure of another run may stand for a lease's own. The zero value takes none.
type reuse struct {
	since time.Time
	// anyTree is for a failure that will not count, as the other tree may just lack a file that setup looks for.
	anyTree bool
}

func (f *failedSetups) find(inputs, tree string, r reuse) *work.Failure {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, run := range f.runs {
		if !r.since.IsZero() && run.ended.After(r.since) && run.inputs == inputs && (r.anyTree || run.tree == tree) {
			return &run.Failure
		}
	}
	return nil
}
