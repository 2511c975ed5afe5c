package plan

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sync"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
)

// A Reader is Parse and Tick for the versions of one plan. In a build each differs from an earlier one by a tick, so
// reading every one whole would cost the square of the plan's size. The Reader knows the texts that ticks make of
// one that it has read, in any format, and reads only the others. The zero value is ready to use.
//
// A task that it has ticked keeps the rest of what it said when it was open, and every task keeps its line.
type Reader struct {
	mu       sync.Mutex
	parsings []*parsing // the last to be used first
}

// mostParsings is one for the user's file, one for what they have staged, and one for the branch.
const mostParsings = 3

// A parsing is one parsed text, and all that ticks have made of it.
type parsing struct {
	Version
	versions map[uint64]*tickMade // by the hash of their text; nil for the parsed one
	at       *tickMade            // the one whose marks the document has
	linked   *Plan                // one whose needs hold for any marks that are in order, if there has been one
	index    map[string]int       // of the tasks, by id
	last     *tickMade            // the one that Parse was last given
	lastText []byte
	ways     *[]string // its readings, once they are known
}

// tickMade is how a version differs from the one before it.
type tickMade struct {
	before  *tickMade
	depth   int
	splices []textfile.Splice // of the parsed text
	changes []markChange
}

type marks struct{ mark, written Mark }

type markChange struct {
	entry    *graph.Entry
	from, to marks
}

var textSeed = maphash.MakeSeed()

// Parse reads and checks a plan.
func (r *Reader) Parse(path string, data []byte, opts Options) (*Plan, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	read := r.read(path, data, opts)
	read.last, read.lastText = read.at, append(read.lastText[:0], data...)
	linked := read.linked
	if linked == nil || !read.inOrder(linked) {
		var err error
		if linked, err = newPlan(read.doc, read.readings); err != nil {
			return nil, err
		}
		if read.inOrder(linked) {
			read.linked = linked
		}
	}
	p := *linked
	p.Tasks, p.parsed = slices.Clone(read.tasks), read.doc
	for i, e := range read.doc.Tasks {
		p.Tasks[i].Mark, p.Tasks[i].Needs = e.Mark, linked.Tasks[i].Needs
	}
	return &p, nil
}

// readings works out the other readings once, since no tick changes them.
func (read *parsing) readings(doc *graph.Document) []string {
	if read.ways == nil {
		read.ways = new(readings(doc))
	}
	return *read.ways
}

// inOrder reports whether no closed task needs an open one. Only those that do make needs depend on marks.
func (read *parsing) inOrder(linked *Plan) bool {
	tasks := read.doc.Tasks
	isOpen := func(id string) bool { return tasks[read.index[id]].Mark == Open }
	for i, e := range tasks {
		if e.Mark != Open && slices.ContainsFunc(linked.Tasks[i].Needs, isOpen) {
			return false
		}
	}
	return true
}

// SameTasks reports whether a Reader has made two plans of one text and its ticks. They then have the
// same tasks in the same order, and differ only in marks and needs.
func (p *Plan) SameTasks(other *Plan) bool {
	return other != nil && p.parsed != nil && p.parsed == other.parsed
}

// InheritMarks is that of a Plan, for a version that is yet to be read.
func (r *Reader) InheritMarks(p *Plan, data []byte, opts Options) {
	r.mu.Lock()
	defer r.mu.Unlock()
	other := r.read(p.Path, data, opts)
	if other.doc == p.parsed {
		for i, e := range other.doc.Tasks {
			if p.Tasks[i].Mark == Open {
				p.Tasks[i].Mark = e.Mark
			}
		}
		return
	}
	for i, e := range other.doc.Tasks {
		other.tasks[i].Mark = e.Mark
	}
	p.InheritMarks(other.Version)
}

// Tick returns data with the task's mark changed, or as it is if it lacks that task.
func (r *Reader) Tick(path string, data []byte, opts Options, task Task, m Mark) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	read := r.read(path, data, opts)
	same := read.toTick(task, m)
	if same == nil {
		return data, nil
	}
	switch e := read.doc.Tasks[read.index[same.ID]]; {
	case e.Mark == m:
		return data, nil
	case e.Mark == Open && m == Done:
		if ticked := read.tick(data, e); ticked != nil {
			return ticked, nil
		}
	}
	return Tick(path, data, opts, task, m)
}

// read returns the parsing that has the text, with its document as that text has it.
func (r *Reader) read(path string, data []byte, opts Options) *parsing {
	sum := maphash.Bytes(textSeed, data)
	for i, read := range r.parsings {
		if read.doc.Path != path || read.doc.Opts != opts {
			continue
		}
		if _, known := read.versions[sum]; !known {
			read.follow(data)
		}
		if version, known := read.versions[sum]; known {
			r.parsings = slices.Insert(slices.Delete(r.parsings, i, i+1), 0, read)
			read.moveTo(version)
			return read
		}
	}
	r.parsings = slices.Delete(r.parsings, min(len(r.parsings), mostParsings-1), len(r.parsings))
	read := &parsing{Version: ReadVersion(path, data, opts), versions: map[uint64]*tickMade{sum: nil}}
	read.index = make(map[string]int, len(read.tasks))
	for i, t := range slices.Backward(read.tasks) { // of tasks that share an id, the first counts
		read.index[t.ID] = i
	}
	r.parsings = slices.Insert(r.parsings, 0, read)
	return read
}

// follow tries to make data of the last text, by ticking the task wherever they first differ. That
// lets a dashboard keep up with a build. A wrong guess only makes a version that nobody asks for.
func (read *parsing) follow(data []byte) {
	const mostTicks = 16
	read.moveTo(read.last)
	text := read.lastText
	for n := 0; n < mostTicks && text != nil && !bytes.Equal(text, data); n++ {
		same := 0
		for same < min(len(text), len(data)) && text[same] == data[same] {
			same++
		}
		line, task := 1+bytes.Count(text[:same], []byte("\n")), (*graph.Entry)(nil)
		for _, e := range read.doc.Tasks {
			if e.Line <= line && (task == nil || e.Line > task.Line) {
				task = e
			}
		}
		if task == nil || task.Mark != Open {
			return
		}
		text = read.tick(text, task)
	}
}

// moveTo takes ticks back, and makes others, until the document has a version's marks.
func (read *parsing) moveTo(version *tickMade) {
	var ahead []*tickMade
	for from, to := read.at, version; from != to; {
		if from == nil || to != nil && to.depth > from.depth {
			ahead, to = append(ahead, to), to.before
			continue
		}
		for _, c := range from.changes {
			c.entry.Mark, c.entry.Written = c.from.mark, c.from.written
		}
		from = from.before
	}
	for _, made := range slices.Backward(ahead) {
		for _, c := range made.changes {
			c.entry.Mark, c.entry.Written = c.to.mark, c.to.written
		}
	}
	read.at = version
}

// tick makes the next version of data, in which an open task is done. It returns nil if that takes a new parsing.
func (read *parsing) tick(data []byte, task *graph.Entry) []byte {
	entries := read.doc.Entries
	was := make([]marks, len(entries))
	for i, e := range entries {
		was[i] = marks{e.Mark, e.Written}
	}
	splices, err := read.doc.SetMark(task, Done)
	task.Mark = Done // which is news only to a section
	made := &tickMade{before: read.at, splices: splices}
	for i, e := range entries {
		if now := (marks{e.Mark, e.Written}); now != was[i] {
			made.changes = append(made.changes, markChange{e, was[i], now})
		}
	}
	if read.at != nil {
		made.depth = read.at.depth + 1
	}
	read.at = made // even if it is of no use, so that it is taken back
	moved, apart := made.before.shift(splices)
	if err != nil || read.doc.Fault != nil || !apart || len(splices) == 0 {
		return nil
	}
	ticked := read.doc.ApplyTo(data, moved...)
	sum := maphash.Bytes(textSeed, ticked)
	if _, known := read.versions[sum]; !known {
		read.versions[sum] = made
	}
	return ticked
}

// shift moves splices of the parsed text to their places in a version, unless a tick has changed the text there.
func (version *tickMade) shift(splices []textfile.Splice) (moved []textfile.Splice, apart bool) {
	moved = slices.Clone(splices)
	for ; version != nil; version = version.before {
		for _, made := range version.splices {
			growth := len(made.With) - (made.To - made.From)
			for i, s := range splices {
				if made.To < s.From || made.To == s.From && made.From < made.To {
					moved[i].From, moved[i].To = moved[i].From+growth, moved[i].To+growth
				} else if made.From < s.To || made.From == s.From {
					return nil, false
				}
			}
		}
	}
	return moved, true
}
