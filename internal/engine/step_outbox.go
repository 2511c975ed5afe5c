package engine

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"ralph/internal/plan"
	"ralph/internal/text"
	"ralph/internal/workspace"
)

// The bounds on what one turn can say.
const (
	outboxSize = 64 << 10
	outboxMost = 10 // tasks, and lessons
	notesSize  = 8 << 10
)

const notesFile = ".ralph/notes.md"

// outbox is what an agent said back.
type outbox struct {
	question, subject string
	kept              bool
	tasks, lessons    []string
}

func outboxIn(dir string) string { return filepath.Join(dir, workspace.Outbox) }

// takeOutboxText reads and removes a workspace's outbox.
func takeOutboxText(workspace string) string {
	path := outboxIn(workspace)
	defer func() { _ = os.Remove(path) }()
	// An agent could leave a link or a FIFO here.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, outboxSize))
	said, _ := text.Decode(data)
	return said
}

func takeOutbox(workspace string) (box outbox) {
	for line := range strings.Lines(takeOutboxText(workspace)) {
		key, value, _ := strings.Cut(line, ":")
		if value = text.Line(value, 2000); value == "" {
			continue
		}
		switch strings.ToLower(strings.TrimSpace(key)) {
		case "question":
			box.question = strings.TrimSpace(box.question + "\n" + value)
		case "keep":
			box.kept = true
		case "commit":
			box.subject = text.Line(value, 200)
		case "task":
			box.tasks = append(box.tasks, text.Line(value, 200))
		case "lesson":
			box.lessons = append(box.lessons, text.Line(value, 500))
		}
	}
	box.tasks, box.lessons = box.tasks[:min(len(box.tasks), outboxMost)], box.lessons[:min(len(box.lessons), outboxMost)]
	return box
}

// heed adds an outbox's lessons to the notes, and its tasks to the plan.
func (r *Run) heed(task string, box outbox) {
	if len(box.lessons) > 0 {
		err := r.edit(notesFile, func(notes []byte) ([]byte, error) { return addLessons(notes, box.lessons), nil })
		if err != nil {
			r.observer.Notice(task + "'s lessons could not be saved: " + err.Error())
		}
	}
	for _, title := range box.tasks {
		if r.planFile == nil {
			r.suggested.add(title)
			r.observer.Notice(task + " suggests a task: " + title)
			continue
		}
		id, err := r.planFile.propose(plan.Draft{Title: title, Gate: "manual", Needs: []string{task}})
		if err != nil {
			r.observer.Notice(task + " suggests a task that could not be added (" + err.Error() + "): " + title)
		} else if id != "" {
			r.observer.Notice(task + " added " + id + " to the plan, for you to start or skip: " + title)
		}
	}
}

// suggestions collects tasks from turns that run at the same time.
type suggestions struct {
	mu     sync.Mutex
	titles []string
}

func (s *suggestions) add(title string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.titles = append(s.titles, title)
}

// all is for when every turn has ended.
func (s *suggestions) all() []string { return s.titles }

// addLessons appends what is new. To stay within the cap it drops the oldest
// bullets, and leaves the user's other text alone.
func addLessons(notes []byte, lessons []string) []byte {
	lines := slices.Collect(strings.Lines(string(notes)))
	if len(lines) > 0 && !strings.HasSuffix(lines[len(lines)-1], "\n") {
		lines[len(lines)-1] += "\n"
	}
	for _, lesson := range lessons {
		if line := "- " + lesson + "\n"; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	excess := len(strings.Join(lines, "")) - notesSize
	return []byte(strings.Join(slices.DeleteFunc(lines, func(line string) bool {
		drop := excess > 0 && strings.HasPrefix(line, "- ")
		if drop {
			excess -= len(line)
		}
		return drop
	}), ""))
}

// edit changes a file in the checkout, in turn with every other ralph.
func (p *Project) edit(name string, change func([]byte) ([]byte, error)) error {
	return p.pool.Shared.Steady(func() error {
		return plan.Edit(p.livePath(name), filepath.Join(p.Repo.StateDir(), "edit.lock"), change)
	})
}
