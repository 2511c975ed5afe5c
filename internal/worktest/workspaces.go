package worktest

import (
	"strings"
	"testing"

	"ralph/internal/work"
)

// Workspaces describes a work.Workspaces.
type Workspaces struct {
	Config string
	New    func(*Project) work.Workspaces
}

// Test holds the workspaces to the contract.
func (c Workspaces) Test(t *testing.T) {
	runClauses(t, workspacesContract, func(t *testing.T) workspacesUnderTest {
		p := New(t, c.Config, nil)
		return workspacesUnderTest{c.New(p), p, c}
	})
}

type workspacesUnderTest struct {
	work.Workspaces
	p         *Project
	described Workspaces
}

// open returns a task with this work, whose workspace is open on the tip.
func (s workspacesUnderTest) open(id string, w *work.Work) work.Task {
	s.p.T.Helper()
	a := s.p.Action(work.StepOpen)
	a.Task.ID, a.Task.Work = id, w
	opened, err := s.Open(s.p.T.Context(), a)
	Must(s.p.T, err)
	Equal(s.p.T, "the base", opened.Base, a.Onto)
	a.Task.Workspace = &opened
	return a.Task
}

func (s workspacesUnderTest) collect(t work.Task) work.Snapshot {
	s.p.T.Helper()
	snapshot, err := s.Collect(s.p.T.Context(), t)
	Must(s.p.T, err)
	t.Workspace.Tree = snapshot.Tree
	return snapshot
}

func (s workspacesUnderTest) sh(t work.Task, script string) string {
	s.p.T.Helper()
	return strings.Join(strings.Fields(s.p.ShIn(t.Workspace.Path, script)), " ")
}

var workspacesContract = []clause[workspacesUnderTest]{
	{"a workspace has the base, and no work until something is written", func(t *testing.T, s workspacesUnderTest) {
		task := s.open("T1", nil)
		opened := task.Workspace.Tree
		Equal(t, "its files and commit", s.sh(task, "cat README; git rev-parse HEAD"), "Start "+s.p.Tip())
		snapshot := s.collect(task)
		Equal(t, "the tree", snapshot.Tree, opened)
		Equal(t, "the work", snapshot.Work, nil)
	}},
	{"work is what the folder holds, committed or not, under a ref", func(t *testing.T, s workspacesUnderTest) {
		base, task := s.p.Tip(), s.open("T1", nil)
		s.sh(task, "echo one >one; git add one; git commit -qm Mine; echo two >two; rm README")
		snapshot := s.collect(task)
		if snapshot.Work == nil || !strings.HasPrefix(snapshot.Ref, "refs/ralph/") {
			t.Fatalf("the snapshot is %+v", snapshot)
		}
		Equal(t, "the base and the parent", snapshot.Work.Base+s.p.Sh("git rev-parse "+snapshot.Work.Commit+"^"), base+base)
		for _, saved := range []string{snapshot.Tree, snapshot.Ref, snapshot.Work.Commit} {
			Equal(t, "the changes", s.p.Sh("git diff --name-status "+base+" "+saved), "D\tREADME\nA\tone\nA\ttwo")
		}
	}},
	{"a later run collects what a dead one left", func(t *testing.T, s workspacesUnderTest) {
		task := s.open("T1", nil)
		s.sh(task, "echo one >one")
		s.Workspaces = s.described.New(s.p)
		Equal(t, "the work", s.p.Sh("git show "+s.collect(task).Ref+":one"), "one")
	}},
	{"after a release the work is kept, and is nowhere else", func(t *testing.T, s workspacesUnderTest) {
		checkout, task := s.p.Checkout(), s.open("T1", nil)
		s.sh(task, "echo one >one; git add one; git commit -qm Mine; echo two >README")
		snapshot := s.collect(task)
		Must(t, s.Release(t.Context(), task))
		Equal(t, "the checkout", s.p.Checkout(), checkout)
		Equal(t, "claimed workspaces", s.p.Claimed(), "")
		Equal(t, "the next task's files", s.sh(s.open("T2", nil), "ls; cat README"), "README Start")
		Equal(t, "the work", s.p.Sh("git show "+snapshot.Ref+":one"), "one")
	}},
	{"earlier work is laid out on a newer base", func(t *testing.T, s workspacesUnderTest) {
		w := s.p.Work(s.p.Tip(), "echo one >one")
		s.p.Sh("echo newer >README; git commit -qam Newer")
		task := s.open("T1", w)
		Equal(t, "its files", s.sh(task, "cat one README"), "one newer")
		Equal(t, "conflicts", len(task.Workspace.Conflicts), 0)
	}},
	{"a conflict is named, and so is a marker that stays", func(t *testing.T, s workspacesUnderTest) {
		w := s.p.Work(s.p.Tip(), "echo mine >README")
		s.p.Sh("echo newer >README; git commit -qam Newer")
		task := s.open("T1", w)
		Equal(t, "conflicts", strings.Join(task.Workspace.Conflicts, " "), "README")
		Contains(t, "README", s.sh(task, "echo one >one; cat README"), "<<<<<<<", "newer ======= mine")
		Equal(t, "markers", strings.Join(s.collect(task).Work.Markers, " "), "README")
		s.sh(task, "echo both >README")
		Equal(t, "markers once it is resolved", len(s.collect(task).Work.Markers), 0)
	}},
	{"a workspace is saved before it is laid out again", func(t *testing.T, s workspacesUnderTest) {
		a, saved := s.p.Action(work.StepOpen), work.Snapshot{}
		a.Task, a.Updates = s.open("T1", nil), func(u work.Update) { saved, _ = u.(work.Snapshot) }
		s.sh(a.Task, "echo one >one")
		again, err := s.Open(t.Context(), a)
		Must(t, err)
		Contains(t, "the ref", saved.Ref, "refs/ralph/")
		Equal(t, "the saved work", s.p.Sh("git show "+saved.Ref+":one"), "one")
		Equal(t, "the file", s.p.Read(again.Path+"/one"), "one\n")
	}},
}
