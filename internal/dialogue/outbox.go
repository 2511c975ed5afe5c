package dialogue

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/text"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// The bounds on what agents can say.
const (
	mostOfAKind = 10 // tasks, and lessons, in one turn
	notesSize   = 8 << 10
)

// Outbox takes in what an action's agent has written: its lessons go to the
// notes and its tasks to the source. It returns the rest.
func (d *Dialogue) Outbox(a work.Action) (box work.Outbox) {
	dir := a.Task.Workspace.Path
	var tasks, lessons, parts []string
	for _, said := range statements(workspace.TakeOutbox(dir)) {
		switch value := said.value; said.key {
		case "question":
			box.Question = text.Head(strings.TrimSpace(box.Question+"\n"+value), work.EvidenceSize)
		case "incomplete":
			box.Incomplete = text.Head(strings.TrimSpace(box.Incomplete+"\n"+value), work.ErrorSize)
		case "already-done":
			box.AlreadyDone = value
		case "keep":
			box.Kept = true
		case "commit":
			box.Subject = text.Line(value, 200)
		case "task":
			tasks = append(tasks, text.Line(value, 200))
		case "split":
			parts = append(parts, text.Line(value, 200))
		case "lesson":
			lessons = append(lessons, text.Line(value, 500))
		}
	}
	if a.Def.Kind != work.BuildKind && a.Def.Kind != work.PlanKind { // any other kind of turn says so in its answer
		box.Incomplete, box.AlreadyDone = "", ""
	}
	if a.Def.Writes != "" {
		hasPlan := d.placePlan(a)
		if !hasPlan && box.AlreadyDone != "" { // only a person can agree that none is needed
			box.Incomplete, box.AlreadyDone = "there is nothing to plan: "+box.AlreadyDone, ""
		}
	}
	if a.Def.Round { // a round's task is the whole project
		leftMarker := os.Remove(filepath.Join(dir, work.CompletionFile)) == nil
		box.Final = leftMarker || box.AlreadyDone != ""
		box.AlreadyDone = ""
	}
	canSplit := a.Def.Kind == work.BuildKind && !a.Def.Round
	waitsForPerson := box.Question != "" || box.Incomplete != ""
	if len(parts) > 0 && canSplit && !waitsForPerson {
		box.Parts, box.Question = d.nameParts(a, parts)
		if box.Parts != nil {
			box.Titles = parts
		}
	}
	if len(lessons) > 0 {
		d.learn(a, lessons[:min(len(lessons), mostOfAKind)])
	}
	for _, title := range tasks[:min(len(tasks), mostOfAKind)] {
		d.suggest(a, title)
	}
	return box
}

type statement struct{ key, value string }

var outboxKeys = []string{"question", "incomplete", "already-done", "keep", "commit", "task", "split", "lesson"}

// statements reads an outbox. A question, or a reason to give up, goes on in the lines below it,
// up to the next that starts with a key and is not indented under it.
func statements(outbox string) (all []statement) {
	open, margin := "", 0
	for line := range strings.Lines(outbox) {
		key, value, colon := strings.Cut(line, ":")
		key = strings.ToLower(strings.TrimSpace(key))
		indent := indentOf(line)
		keyed := colon && slices.Contains(outboxKeys, key)
		switch {
		case open != "" && (!keyed || indent >= margin+2):
			key, value = open, line
		case keyed && (key == "question" || key == "incomplete"):
			open, margin = key, indent
		default:
			open = ""
		}
		if value = text.Line(value, 2000); value != "" {
			all = append(all, statement{key, value})
		}
	}
	return all
}

// indentOf counts a tab as two spaces.
func indentOf(line string) int {
	line = strings.ReplaceAll(line, "\t", "  ")
	return len(line) - len(strings.TrimLeft(line, " "))
}

// learn leaves to a person the lessons of a task from a forge, as its text would reach every later prompt through them.
func (d *Dialogue) learn(a work.Action, lessons []string) {
	if a.Def.Remote {
		d.Env.Notice(a.Task.ID + " suggests for " + project.NotesFile + ": " + strings.Join(lessons, "; "))
		return
	}
	add := func(notes []byte) ([]byte, error) { return addLessons(notes, lessons), nil }
	if err := d.Env.Edit(project.NotesFile, add); err != nil {
		d.Env.Notice(a.Task.ID + "'s lessons could not be saved: " + err.Error())
	}
}

func (d *Dialogue) suggest(a work.Action, title string) {
	by := a.Task.ID
	if d.Propose == nil || a.Def.Remote { // no task of a plan can need one that is not in it
		d.mu.Lock()
		defer d.mu.Unlock()
		d.suggested = append(d.suggested, title)
		d.Env.Notice(by + " suggests a task: " + title)
	} else if id, err := d.Propose(plan.Draft{Title: title, Gate: "manual", Needs: []string{by}}); err != nil {
		d.Env.Notice(by + " suggests a task that could not be added (" + err.Error() + "): " + title)
	} else if id != "" {
		d.Env.Notice(by + " added " + id + " to the plan, for you to start or skip: " + title)
	}
}

// Suggested returns the tasks that there was no plan to add to, once every turn has ended.
func (d *Dialogue) Suggested() []string { return d.suggested }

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
