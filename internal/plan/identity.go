package plan

import (
	"slices"

	"ralph/internal/plan/format"
	"ralph/internal/plan/graph"
)

// A Version is the tasks of one version of a plan.
type Version struct {
	doc      *graph.Document
	tasks    []Task
	byID     map[string]*Task
	byDigest map[string]*Task
}

// ReadVersion reads any version of a plan. Of one that has faults, it keeps what it can.
func ReadVersion(path string, data []byte, opts Options) Version {
	doc := format.Read(path, data, opts)
	tasks := doc.List()
	v := Version{doc, tasks, map[string]*Task{}, map[string]*Task{}}
	for i := range slices.Backward(tasks) { // of tasks that share an id, the first counts
		v.byID[tasks[i].ID], v.byDigest[tasks[i].Digest] = &tasks[i], &tasks[i]
	}
	return v
}

// Has reports whether the version has any task with that id.
func (v Version) Has(id string) bool { return v.byID[id] != nil }

// Find returns the version's form of a task from another, or nil. Only its id tells one twin from another. A task with
// no digest is known by its id and title.
func (v Version) Find(task Task) *Task {
	same := v.byID[task.ID]
	if same != nil && same.Title == task.Title && (same.Digest == task.Digest || task.Digest == "") {
		return same
	}
	if moved := v.byDigest[task.Digest]; moved != nil && !moved.Twin && !task.Twin {
		return moved
	}
	return nil
}

// Tick returns data with the task's mark changed, or as it is if it lacks that task. A task that only adds to another's
// description covers that one too.
func Tick(path string, data []byte, opts Options, task Task, m Mark) ([]byte, error) {
	v := ReadVersion(path, data, opts)
	same := v.toTick(task, m)
	if same == nil {
		return data, nil
	}
	return markTask(v.doc, data, same.ID, m)
}

func (v Version) toTick(task Task, m Mark) *Task {
	same := v.Find(task)
	if t := v.byID[task.ID]; same == nil && t != nil && t.Title == task.Title {
		// Reopening the wrong task skips nothing.
		if m == Open || t.Heading == task.Heading && graph.Extends(task.Body, t.Body) {
			return t
		}
	}
	return same
}

// InheritMarks closes the open tasks that another version has closed.
func (p *Plan) InheritMarks(other Version) {
	survivors, closed := map[string]bool{}, map[string]*Task{}
	for _, task := range p.Tasks {
		if same := other.Find(task); same != nil {
			survivors[same.ID] = true
			if task.Mark == Open && same.Mark != Open {
				closed[task.ID] = same
			}
		}
	}
	// "Write the tests" is another task once what it follows has been replaced.
	_ = copyOf(other.doc).Link() // with a fault, fewer needs are known
	needed, isOpen := map[string][]string{}, map[string]bool{}
	for _, e := range other.doc.Tasks {
		needed[e.ID] = e.Needs
	}
	for i := range p.Tasks {
		task := &p.Tasks[i]
		if same := closed[task.ID]; same != nil {
			lostNeed := slices.ContainsFunc(needed[same.ID], func(id string) bool { return !survivors[id] })
			if lostNeed && slices.ContainsFunc(task.Needs, func(id string) bool { return isOpen[id] }) {
				delete(survivors, same.ID)
			} else {
				task.Mark = same.Mark
			}
		}
		isOpen[task.ID] = task.Mark == Open
	}
}
