package planning

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/plan"
	"ralph/internal/text"
)

// Where the files are, from the top of the checkout.
const (
	Dir           = "docs/planning"
	VisionFile    = Dir + "/VISION.md"
	RoadmapFile   = Dir + "/ROADMAP.md"
	milestonesDir = Dir + "/milestones"
	SpecsDir      = "specs"
)

// Hierarchy is the planning files as they stood when they were read.
type Hierarchy struct {
	Vision, Roadmap string // their text; empty if there is none
	Milestones      []*Milestone

	files fs.FS
}

// Milestone is a name in the roadmap or a folder, with whatever that holds.
type Milestone struct {
	Name, Title    string
	Stories, Tasks []*Doc
	Subtasks       []plan.Task
	PlanError      error // why its plan cannot be read, if it has one

	dir, planText string
}

// Doc is a story or a task.
type Doc struct {
	ID, Title, Path, Text string
	Milestone             *Milestone
	Story                 *Doc // a task's, if it names a real one

	number int
}

// kind is what tells stories and tasks apart.
type kind struct {
	noun, folder, letter string
	// file takes the number from a file's name, mention from anywhere in a text,
	// and label from a line such as "Story: S-001".
	file, mention, label text.Pattern
	in                   func(*Milestone) []*Doc
}

var (
	storyKind = newKind("story", "stories", "S", func(m *Milestone) []*Doc { return m.Stories })
	taskKind  = newKind("task", "tasks", "T", func(m *Milestone) []*Doc { return m.Tasks })
)

func newKind(noun, folder, letter string, in func(*Milestone) []*Doc) kind {
	id := letter + `-(\d{1,9})`
	return kind{
		noun: noun, folder: folder, letter: letter, in: in,
		file:    text.Regexp(`(?i)^` + letter + `-?(\d{1,9})(?:$|[^0-9A-Za-z])`),
		mention: text.Regexp(`(?i)\b` + id),
		label:   text.Regexp(`(?im)^\W*(?:parent\W*)?(?:` + noun + `|parent)\W+` + id),
	}
}

func (k kind) id(number int) string { return fmt.Sprintf("%s-%03d", k.letter, number) }

// numbers returns what a pattern of a kind finds in s.
func numbers(pattern text.Pattern, s string) (found []int) {
	for _, match := range pattern().FindAllStringSubmatch(s, -1) {
		n, _ := strconv.Atoi(match[1])
		found = append(found, n)
	}
	return found
}

// namedIn returns the doc that s names as its parent: on a labelled line if it
// has one, and otherwise the first that it mentions.
func (k kind) namedIn(s string, docs []*Doc) *Doc {
	named := numbers(k.label, s)
	if named == nil {
		named = numbers(k.mention, s)
	}
	for _, n := range named {
		if i := slices.IndexFunc(docs, func(d *Doc) bool { return d.number == n }); i >= 0 {
			return docs[i]
		}
	}
	return nil
}

// Read reads a checkout's hierarchy. What cannot be read counts as missing.
func Read(files fs.FS) *Hierarchy {
	h := &Hierarchy{Vision: readText(files, VisionFile), Roadmap: readText(files, RoadmapFile), files: files}
	h.Milestones = milestonesIn(h.Roadmap)
	entries, _ := fs.ReadDir(files, milestonesDir)
	for _, entry := range entries {
		if m := h.listed(entry.Name()); m != nil {
			m.Name = entry.Name()
		} else if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			h.Milestones = append(h.Milestones, &Milestone{Name: entry.Name()})
		}
	}
	for _, m := range h.Milestones {
		m.read(files, path.Join(milestonesDir, m.Name))
	}
	return h
}

// Check returns an error if one of the hierarchy's files is not text.
func (h *Hierarchy) Check() error {
	err := cmp.Or(text.Check(VisionFile, h.Vision), text.Check(RoadmapFile, h.Roadmap))
	for _, doc := range append(h.Stories(), h.Tasks()...) {
		err = cmp.Or(err, text.Check(doc.Path, doc.Text))
	}
	return err
}

// Exists reports whether any of the hierarchy has been written.
func (h *Hierarchy) Exists() bool { return h.Vision != "" || h.Roadmap != "" || len(h.Milestones) > 0 }

func (h *Hierarchy) listed(name string) *Milestone {
	if i := slices.IndexFunc(h.Milestones, func(m *Milestone) bool { return strings.EqualFold(m.Name, name) }); i >= 0 {
		return h.Milestones[i]
	}
	return nil
}

// Stories returns those of every milestone.
func (h *Hierarchy) Stories() []*Doc { return h.all(storyKind) }

// Tasks returns those of every milestone.
func (h *Hierarchy) Tasks() []*Doc { return h.all(taskKind) }

func (h *Hierarchy) all(k kind) (docs []*Doc) {
	for _, m := range h.Milestones {
		docs = append(docs, k.in(m)...)
	}
	return docs
}

// firstFree returns the number after the highest in use. Numbers run through
// all milestones, so that an id alone names a story or a task.
func (h *Hierarchy) firstFree(k kind) int {
	highest := 0
	for _, doc := range h.all(k) {
		highest = max(highest, doc.number)
	}
	return highest + 1
}

func (m *Milestone) read(files fs.FS, dir string) {
	m.dir = dir
	m.Stories, m.Tasks = m.readDocs(files, storyKind), m.readDocs(files, taskKind)
	for _, task := range m.Tasks {
		task.Story = storyKind.namedIn(task.Text, m.Stories)
	}
	m.planText = readText(files, m.Plan())
	m.Subtasks, _, m.PlanError = readPlan(files, m.Plan())
}

func (m *Milestone) readDocs(files fs.FS, k kind) (docs []*Doc) {
	entries, _ := fs.ReadDir(files, m.folder(k))
	for _, entry := range entries {
		file := path.Join(m.folder(k), entry.Name())
		if n := numbers(k.file, entry.Name()); n != nil && isMarkdown(file) && !entry.IsDir() {
			doc := &Doc{ID: k.id(n[0]), Path: file, Text: readText(files, file), Milestone: m, number: n[0]}
			doc.Title = titleOf(doc.Text)
			docs = append(docs, doc)
		}
	}
	slices.SortStableFunc(docs, func(a, b *Doc) int { return cmp.Compare(a.number, b.number) })
	return docs
}

func (m *Milestone) folder(k kind) string { return path.Join(m.dir, k.folder) }

// Plan returns the path of the plan that holds the milestone's subtasks.
func (m *Milestone) Plan() string { return path.Join(m.dir, "PLAN.md") }

// TasksOf returns a story's tasks or, for nil, those that name no real story.
func (m *Milestone) TasksOf(story *Doc) []*Doc {
	return slices.DeleteFunc(slices.Clone(m.Tasks), func(task *Doc) bool { return task.Story != story })
}

// String is the id and the title.
func (d *Doc) String() string { return strings.TrimSuffix(d.ID+": "+d.Title, ": ") }

var (
	headingLine = text.Regexp(`(?m)^#+[ \t]+(.*)`)
	idInTitle   = text.Regexp(`(?i)^(?:story|task)?\W*[ST]-\d+[\s\p{P}]*`)
)

// titleOf returns a text's first heading, or else its first line, less any id.
func titleOf(s string) string {
	title, _, _ := strings.Cut(s, "\n")
	if heading := headingLine().FindStringSubmatch(s); heading != nil {
		title = heading[1]
	}
	return text.Line(idInTitle().ReplaceAllString(title, ""), 120)
}

func isMarkdown(file string) bool { return strings.EqualFold(path.Ext(file), ".md") }

// readText returns "" for a file that is missing or blank.
func readText(files fs.FS, file string) string {
	data, _ := fs.ReadFile(files, file)
	s, _ := text.Decode(data)
	if strings.TrimSpace(s) == "" {
		return ""
	}
	return s
}
