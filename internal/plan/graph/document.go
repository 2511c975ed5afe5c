package graph

import (
	"cmp"
	"slices"

	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
	"ralph/internal/text"
)

// The limits of a plan's graph.
const (
	MaxTasks = 100_000
	MaxNeeds = 50 * MaxTasks // once those of groups are spelt out
)

// A Document is a plan as written, before its graph is checked.
type Document struct {
	*textfile.File
	Opts     Options
	Format   string // empty if the file cannot be read at all
	Doubt    error  // why the user must say how to read it
	Unmarked bool   // its tasks are headings or bullets, and it has no box at all
	NoParts  bool   // its format has no place for the parts of a task that is split
	Inferred Inference
	// GroupNoun is what its groups are written as, if they look like tasks.
	GroupNoun string

	Entries    []*Entry
	Waves      [][]*Entry // the format's own order: each wave follows the one before
	Context    string
	Companions []string
	Tasks      []*Entry // the entries that an agent is given
}

// An Inference says that the tasks come from a file's layout, and so could be others.
type Inference struct {
	Unit    string   // what they are, if they are no boxes
	Units   []string // what they could be
	IsGuess bool     // it is worth a word even if no other reading is found
}

// An Entry is a task as written, or a group of them: a phase, a parent or an epic. Its ID is empty until AssignIDs has
// run, if the file gives none.
type Entry struct {
	Task
	Asks      *string  // if only part of Body says what to do: a tracker keeps notes there too
	NeedsLine int      // 0 if the task does not say what it needs
	After     []*Entry // what it needs, where the reader knows that with no id

	Written Mark                         // its own mark, whatever its parent or its steps say
	Write   func(Mark) []textfile.Splice // nil if it has no mark of its own
	NoSkip  bool                         // Write has no way to say Skipped

	Record *value.Value // in a plan of JSON or YAML

	Group   *Entry // the group that it is in, if any
	IsGroup bool
	Binds   bool // once it is done, so are its open steps

	derived bool     // the id comes from the title
	stated  []string // its Needs as written, since Link replaces them
	sum     string   // its digest, once it is known
	steps   []*Entry // all below it that are no groups, or else itself
}

// Native reports whether the plan is in ralph's own format, which refuses what the others only warn of.
func (doc *Document) Native() bool { return doc.Format == Native }

var confirmsTests = text.Regexp(`(?i)^(ensure|verify|confirm|check|make sure)( that)?( all)?( the)? ` +
	`tests( still)? pass\.?$`)

// FindTasks works out each entry's mark, and which entries are the tasks.
func (doc *Document) FindTasks() {
	for _, e := range doc.Entries {
		if e.stated = e.Needs; e.Group != nil && !doc.Native() {
			e.Parent = &e.Group.Task
		}
		if e.IsGroup {
			e.Title = cmp.Or(e.Title, e.ID)
			continue
		}
		if e.Title == "" {
			doc.Fail(e.Line, "this task has no title: say what is to be done")
		}
		e.Checkpoint = e.Checkpoint || !doc.Native() && e.Body == "" && confirmsTests().MatchString(e.Title)
		e.Allow.NoChange = e.Allow.NoChange || e.Checkpoint
		e.Checkpoint = e.Checkpoint && !e.IsLast // with no turn, nobody would be asked for the rest of its parent
		e.Mark, e.steps = cmp.Or(e.Written, Open), []*Entry{e}
		for p := e.Group; p != nil; p = p.Group {
			p.steps, e.Gate = append(p.steps, e), cmp.Or(e.Gate, p.Gate)
			if e.Mark == Open && (p.Written == Skipped || p.Written == Done && p.Binds) {
				e.Mark = p.Written
			}
		}
		if !doc.Opts.BySection {
			doc.Tasks = append(doc.Tasks, e)
		} else if section := e.Section(); len(section.steps) == 1 {
			doc.Tasks = append(doc.Tasks, section)
		}
	}
	for _, e := range doc.Tasks {
		e.Mark = markOfAll(e.steps)
	}
	doc.omitGroups()
	if len(doc.Tasks) > MaxTasks {
		doc.Fail(doc.Tasks[MaxTasks].Line, "the plan has over 100,000 tasks, which is the limit: split it")
	}
}

// List returns the document's tasks, even if it has faults.
func (doc *Document) List() []Task {
	tasks, count := make([]Task, len(doc.Tasks)), make(map[string]int, len(doc.Tasks))
	for i, e := range doc.Tasks {
		if tasks[i] = e.Task; e.IsGroup {
			tasks[i] = e.asSection()
		}
		if e.sum == "" {
			e.sum = e.digest()
		}
		tasks[i].Digest = e.sum
		count[tasks[i].Digest]++
	}
	for i := range tasks {
		tasks[i].Twin = count[tasks[i].Digest] > 1
	}
	return tasks
}

// TooManyNeeds is the fault of a plan that is past MaxNeeds.
func (doc *Document) TooManyNeeds(line int) error {
	return doc.Errorf(line, "the tasks have over 5,000,000 needs in all, which is the limit: split the plan")
}

// InTurn makes each entry a wave of its own.
func InTurn(entries []*Entry) [][]*Entry {
	return slices.Collect(slices.Chunk(entries, 1))
}

// WavesBy sorts entries, and makes a wave of each run that compares equal.
func WavesBy(entries []*Entry, compare func(a, b *Entry) int) (waves [][]*Entry) {
	entries = slices.SortedStableFunc(slices.Values(entries), compare)
	for i, e := range entries {
		if i == 0 || compare(entries[i-1], e) != 0 {
			waves = append(waves, nil)
		}
		waves[len(waves)-1] = append(waves[len(waves)-1], e)
	}
	return waves
}
