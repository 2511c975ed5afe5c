package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// A task is known by what it says. Its id is not enough, since people number
// their next plan from T1 again, and renumber the one that they have.

var anyBox = strings.NewReplacer("[x]", "[ ]", "[X]", "[ ]", "[-]", "[ ]")

// unwrapped is a description, however it is wrapped and ticked.
func unwrapped(body string) string { return strings.Join(strings.Fields(anyBox.Replace(body)), " ") }

func extends(body, earlier string) bool {
	return unwrapped(earlier) == "" || strings.HasPrefix(unwrapped(body), unwrapped(earlier)+" ")
}

func (e *entry) digest() string {
	sum := sha256.New()
	for _, part := range append([]*entry{e}, e.steps...) {
		body := part.Body
		if part.asks != nil {
			body = *part.asks
		}
		fmt.Fprintf(sum, "%s\n%s\n", part.Title, unwrapped(body))
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// list returns the document's tasks, even if it has faults.
func (doc *document) list() []Task {
	tasks, count := make([]Task, len(doc.tasks)), make(map[string]int, len(doc.tasks))
	for i, e := range doc.tasks {
		if tasks[i] = e.Task; e.group {
			tasks[i] = e.asSection()
		}
		tasks[i].Digest = e.digest()
		count[tasks[i].Digest]++
	}
	for i := range tasks {
		tasks[i].Twin = count[tasks[i].Digest] > 1
	}
	return tasks
}

// A Version is the tasks of one version of a plan.
type Version struct {
	doc      *document
	byID     map[string]*Task
	byDigest map[string]*Task
}

// ReadVersion reads any version of a plan. Of one that has faults, it keeps what it can.
func ReadVersion(path string, data []byte, opts Options) Version {
	v := Version{read(path, data, opts), map[string]*Task{}, map[string]*Task{}}
	tasks := v.doc.list()
	for i := range slices.Backward(tasks) { // of tasks that share an id, the first counts
		v.byID[tasks[i].ID], v.byDigest[tasks[i].Digest] = &tasks[i], &tasks[i]
	}
	return v
}

// Has reports whether the version has any task with that id.
func (v Version) Has(id string) bool { return v.byID[id] != nil }

// Find returns the version's form of a task from another, or nil. Only its id
// tells one twin from another. A task with no digest is known by its id and title.
func (v Version) Find(task Task) *Task {
	if same := v.byID[task.ID]; same != nil && same.Title == task.Title && (same.Digest == task.Digest || task.Digest == "") {
		return same
	}
	if moved := v.byDigest[task.Digest]; moved != nil && !moved.Twin && !task.Twin {
		return moved
	}
	return nil
}

// Tick returns data with the task's mark changed, or as it is if it lacks that
// task. A task that only adds to another's description covers that one too.
func Tick(path string, data []byte, opts Options, task Task, m Mark) ([]byte, error) {
	v := ReadVersion(path, data, opts)
	same := v.Find(task)
	if t := v.byID[task.ID]; same == nil && t != nil && t.Title == task.Title {
		if m == Open || extends(task.Body, t.Body) { // reopening the wrong task skips nothing
			same = t
		}
	}
	if same == nil {
		return data, nil
	}
	return v.doc.mark(data, same.ID, m)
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
	_ = other.doc.link() // with a fault, fewer needs are known
	needed, isOpen := map[string][]string{}, map[string]bool{}
	for _, e := range other.doc.tasks {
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
