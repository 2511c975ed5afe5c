package plan

import (
	"sync"

	"ralph/internal/plan/graph"
)

// A Reader is Parse and Tick for the versions of one plan. In a build each differs from the last by a tick, so
// reading every one whole would cost the square of the plan's size. The zero value is ready to use.
type Reader struct {
	mu    sync.Mutex
	last  Version
	boxes map[int]*graph.Entry // by where their sign is in the text; nil if last cannot be used again
}

// Parse reads and checks a plan.
func (r *Reader) Parse(path string, data []byte, opts Options) (*Plan, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.read(path, data, opts)
	return newPlan(r.last.doc)
}

// Tick returns data with the task's mark changed, or as it is if it lacks that task.
func (r *Reader) Tick(path string, data []byte, opts Options, task Task, m Mark) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.read(path, data, opts)
	ticked, err := r.last.tick(data, task, m)
	if err != nil || !r.follow(ticked) { // the tick has changed the document
		r.boxes = nil
	}
	return ticked, err
}

func (r *Reader) read(path string, data []byte, opts Options) {
	if r.boxes != nil && r.last.doc.Path == path && r.last.doc.Opts == opts && r.follow(data) {
		return
	}
	r.last, r.boxes = ReadVersion(path, data, opts), nil
	// Only in a native plan does a box say nothing but its own task's mark.
	if doc := r.last.doc; doc.Native() && !opts.BySection && doc.Fault == nil && doc.Text == string(data) {
		r.boxes = make(map[int]*graph.Entry, len(doc.Tasks))
		for _, e := range doc.Tasks {
			r.boxes[e.Write(Done)[0].From] = e
		}
	}
}

var markOfSign = map[byte]Mark{' ': Open, 'x': Done}

// follow brings the document in line with data, and reports whether that differs only in its tasks' ticks.
func (r *Reader) follow(data []byte) bool {
	doc := r.last.doc
	if r.boxes == nil || len(data) != len(doc.Text) {
		return false
	}
	for at, sign := range data {
		if was := doc.Text[at]; was != sign {
			e, m := r.boxes[at], markOfSign[sign]
			if e == nil || m == "" || markOfSign[was] == "" {
				return false
			}
			e.Mark, e.Written = m, m
		}
	}
	doc.Text = string(data)
	return true
}
