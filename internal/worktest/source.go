package worktest

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ralph/internal/prompt"
	"ralph/internal/work"
)

// Source describes a work.Source whose first task is open.
type Source struct {
	Files Files
	New   func(*Project) work.Source

	// These are scripts, for a source that keeps its tasks in File, where the user may edit them.
	File  string
	Tick  string // marks the first task done
	Add   string // adds a task
	Break string // makes it unreadable
}

// Test holds the source to the contract.
func (s Source) Test(t *testing.T) {
	clauses := sourceContract
	if s.File != "" {
		clauses = slices.Concat(clauses, editedSourceContract)
	}
	runClauses(t, clauses, func(t *testing.T) sourceUnderTest {
		p := New(t, "", s.Files)
		return sourceUnderTest{s, p, Follow(p, s.New(p))}
	})
}

// Follower keeps a source's history, as a run does.
type Follower struct {
	work.History
	Source work.Source
	Defs   []work.Definition // its last answer
}

// Follow takes a first look at a source.
func Follow(p *Project, source work.Source) *Follower {
	p.T.Helper()
	f := &Follower{Source: source, History: work.History{Tip: p.Tip(), Tasks: map[string]*work.Task{}}}
	_, err := f.Look()
	Must(p.T, err)
	return f
}

// Look asks for the tasks. Like a run, it takes them in only at first, or if they are said to have changed.
func (f *Follower) Look() (changed bool, err error) {
	if f.Defs, changed, err = f.Source.Tasks(f.History); !changed && f.Order != nil {
		return changed, err
	}
	before := f.Tasks
	f.Order, f.Tasks = []string{}, map[string]*work.Task{}
	for _, def := range f.Defs {
		t := before[def.ID]
		if t == nil {
			t = &work.Task{Spec: work.Spec{Mark: work.Open}, Progress: work.Progress{Phase: work.Writing{}}}
		}
		if def.Mark == "" {
			def.Mark = t.Mark
		}
		t.Spec, f.Order, f.Tasks[def.ID] = def.Spec, append(f.Order, def.ID), t
	}
	return changed, err
}

// Land notes that a task has landed as the tip.
func (f *Follower) Land(id string) {
	f.Tasks[id].Mark, f.Tasks[id].Phase = work.Done, work.Landed{Commit: f.Tip}
}

// Marks lists the tasks, such as "T1=done T2=open".
func (f *Follower) Marks() string {
	var marks []string
	for _, id := range f.Order {
		marks = append(marks, id+"="+string(f.Tasks[id].Mark))
	}
	return strings.Join(marks, " ")
}

func (f *Follower) specs() (specs []work.Spec) {
	for _, def := range f.Defs {
		specs = append(specs, def.Spec)
	}
	return specs
}

type sourceUnderTest struct {
	Source
	p *Project
	f *Follower
}

func (s sourceUnderTest) look() (changed bool) {
	s.p.T.Helper()
	changed, err := s.f.Look()
	Must(s.p.T, err)
	return changed
}

var sourceContract = []clause[sourceUnderTest]{
	{"its kind can name a scope", func(t *testing.T, s sourceUnderTest) {
		if kind := s.f.Source.Kind(); kind == "" || strings.ContainsAny(kind, ":@") {
			t.Errorf("the kind is %q", kind)
		}
		Equal(t, "the kind in another run", s.New(s.p).Kind(), s.f.Source.Kind())
	}},
	{"each task has its own id, and all that a prompt needs", func(t *testing.T, s sourceUnderTest) {
		Equal(t, "distinct ids", len(s.f.Tasks), max(1, len(s.f.Defs)))
		for _, def := range s.f.Defs {
			if def.ID == "" || def.Title == "" || def.Kind == "" || def.Brief == nil || def.Instructions == nil {
				t.Fatalf("something is missing from %+v", def)
			}
			for _, need := range def.Needs {
				Equal(t, def.ID+" needs another task of the source", s.f.Tasks[need] != nil && need != def.ID, true)
			}
			var c prompt.Context
			def.Brief(&c, nil)
			instructions, err := def.Instructions()
			Must(t, err)
			Equal(t, "it has a brief and instructions", c.Then("") != "" && instructions != "", true)
		}
	}},
	{"with nothing new it gives the same tasks, as unchanged", func(t *testing.T, s sourceUnderTest) {
		before := s.f.specs()
		Equal(t, "changed", s.look(), false)
		Equal(t, "the same tasks", slices.EqualFunc(s.f.specs(), before, work.Spec.Equal), true)
	}},
	{"a later run finds the same tasks", func(t *testing.T, s sourceUnderTest) {
		before := s.f.specs()
		s.f.Source = s.New(s.p)
		s.look()
		Equal(t, "the same tasks", slices.EqualFunc(s.f.specs(), before, work.Spec.Equal), true)
	}},
	{"it leaves the history and the checkout alone", func(t *testing.T, s sourceUnderTest) {
		history, checkout := s.f.History, s.p.Checkout()
		history.Order, history.Tasks = slices.Clone(history.Order), maps.Clone(history.Tasks)
		for id, task := range history.Tasks {
			history.Tasks[id] = new(task.Clone())
		}
		_, _, err := s.New(s.p).Tasks(s.f.History)
		Must(t, err)
		Equal(t, "the same history", reflect.DeepEqual(s.f.History, history), true)
		Equal(t, "the checkout", s.p.Checkout(), checkout)
	}},
	{"a task that has landed is not opened again", func(t *testing.T, s sourceUnderTest) {
		id := s.f.Order[0]
		s.f.Land(id)
		s.p.Sh(s.Tick)
		s.look()
		Contains(t, "the marks", s.f.Marks(), id+"=done")
	}},
	{"it watches only folders that exist", func(t *testing.T, s sourceUnderTest) {
		for _, dir := range s.f.Source.Watched() {
			if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
				t.Errorf("%s is not the whole path of a folder", dir)
			}
		}
	}},
}

var editedSourceContract = []clause[sourceUnderTest]{
	{"an edit is watched for, and reported once", func(t *testing.T, s sourceUnderTest) {
		before := len(s.f.Defs)
		s.p.Sh(s.Add)
		Equal(t, "watched", slices.Contains(s.f.Source.Watched(), filepath.Dir(s.p.path(s.File))), true)
		Equal(t, "changed", s.look(), true)
		Equal(t, "tasks", len(s.f.Defs), before+1)
		Equal(t, "changed again", s.look(), false)
	}},
	{"an error names the file, and comes with the tasks as they were", func(t *testing.T, s sourceUnderTest) {
		before := s.f.specs()
		s.p.Sh(s.Break)
		_, err := s.f.Look()
		Fails(t, err, s.File)
		Equal(t, "the same tasks", slices.EqualFunc(s.f.specs(), before, work.Spec.Equal), true)
	}},
}
