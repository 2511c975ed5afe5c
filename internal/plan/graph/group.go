package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// Adopt makes e a group, with child in it.
func (e *Entry) Adopt(child *Entry) { e.IsGroup, child.Group = true, e }

func (e *Entry) within(group *Entry) bool {
	for ; e != nil; e = e.Group {
		if e == group {
			return true
		}
	}
	return false
}

// Section returns the outermost group that e is in, or e.
func (e *Entry) Section() *Entry {
	for e.Group != nil {
		e = e.Group
	}
	return e
}

func isOpen(e *Entry) bool { return e.Mark == Open }

func markOfAll(steps []*Entry) Mark {
	switch {
	case slices.ContainsFunc(steps, isOpen):
		return Open
	case slices.ContainsFunc(steps, func(e *Entry) bool { return e.Mark == Done }):
		return Done
	}
	return Skipped
}

// SetMark returns the changes that give a task a mark, and keep its parents in step.
func (doc *Document) SetMark(task *Entry, m Mark) (splices []textfile.Splice, err error) {
	write := func(e *Entry, m Mark) {
		if e.Write != nil && e.Written != m {
			splices, e.Written = append(splices, e.Write(m)...), m
		}
	}
	var parents []*Entry
	seen := map[*Entry]bool{}
	was := task.Mark
	for _, step := range task.steps {
		if step.Mark != was {
			continue
		}
		if m == Skipped && step.NoSkip {
			return nil, doc.Errorf(task.Line, "a %s plan has no way to say that a task is skipped.\n"+
				"To go on without it: ralph task done %s; or make a native plan: ralph convert %s",
				doc.Format, task.ID, doc.Path)
		}
		step.Mark = m
		write(step, m)
		for p := step.Group; p != nil && !seen[p]; p = p.Group {
			parents, seen[p] = append(parents, p), true
		}
	}
	for _, p := range parents {
		now := markOfAll(p.steps)
		if now == p.Written || now == Open && m != Open {
			continue
		}
		for _, step := range p.steps { // some may have had their mark from the parent
			write(step, step.Mark)
		}
		write(p, now)
	}
	return splices, nil
}

// omitGroups counts the unfinished groups that look like tasks, and may have work that none of their steps names.
func (doc *Document) omitGroups() {
	if doc.GroupNoun == "" {
		return
	}
	isLast := func(step *Entry) bool { return step.IsLast }
	for _, e := range doc.Entries {
		if e.IsGroup && len(e.steps) == 0 && e.Written == Open {
			doc.Omit(e.Line, doc.GroupNoun, "it has no tasks under it: add some to have it built")
		} else if e.IsGroup && markOfAll(e.steps) == Open && !doc.Opts.BySection &&
			slices.ContainsFunc(e.steps, isLast) {
			doc.Omit(e.Line, doc.GroupNoun, "it groups other tasks, and the last of them does the rest of its work")
		}
	}
}

// asSection returns a group as one task, with its steps in its description and their settings.
func (e *Entry) asSection() Task {
	t := e.Task
	t.ReadOnly, t.Allow.NoChange, t.Checkpoint = true, true, true
	parts := []string{e.Body, "Do every open step below. They are checked together, and land as one commit."}
	verified, above := map[string]bool{}, e
	for _, step := range e.steps {
		if step.Group != above && step.Group != e {
			parts = append(parts, step.Group.heading(), step.Group.Body)
		}
		above = step.Group
		if step.Mark == Open {
			parts = append(parts, strings.TrimSpace("Step "+step.heading()+"\n"+step.Body))
		} else {
			parts = append(parts, fmt.Sprintf("Step %s (%s)", step.heading(), step.Mark))
		}
		if step.Mark != e.Mark {
			continue
		}
		for _, command := range step.Verify {
			if !verified[command] {
				t.Verify, verified[command] = append(t.Verify, command), true
			}
		}
		if t.Gate != "manual" {
			t.Gate = cmp.Or(step.Gate, t.Gate)
		}
		t.Documents = append(t.Documents, step.Documents...)
		t.Agent, t.Model = cmp.Or(t.Agent, step.Agent), cmp.Or(t.Model, step.Model)
		t.BestOf = max(t.BestOf, step.BestOf)
		t.ReadOnly, t.Checkpoint = t.ReadOnly && step.ReadOnly, t.Checkpoint && step.Checkpoint
		t.Allow.NoChange = t.Allow.NoChange && step.Allow.NoChange
		t.Allow.Tests, t.Allow.Protected = t.Allow.Tests || step.Allow.Tests, t.Allow.Protected || step.Allow.Protected
	}
	t.Body = textfile.Paragraphs(parts...)
	return t
}

func (e *Entry) heading() string {
	if e.derived {
		return e.Title
	}
	return e.ID + ": " + e.Title
}

const manySteps = 50

var failsFirst = text.Regexp(`(?i)\b(write|add|create)\b.*\bfailing\b.*\btests?\b|\btests?\b.*\b(they|must) fail\b`)

// Advice says why the plan would be better built by section, if it would.
func (doc *Document) Advice() string {
	const wayOut = "to make each phase or parent one task with one commit, build with --by section"
	var steps []*Entry
	for _, e := range doc.Tasks {
		if e.Mark == Open && e.Group != nil && len(e.Section().steps) > 1 {
			steps = append(steps, e)
		}
	}
	saysSo := func(s string) bool {
		return strings.Contains(strings.ToLower(s), "fail") && failsFirst().MatchString(s)
	}
	const failing = "the plan adds failing tests first, and those cannot land alone: "
	switch i := slices.IndexFunc(steps, func(e *Entry) bool { return saysSo(e.Title) }); {
	case i >= 0:
		return doc.Errorf(steps[i].Line, failing+wayOut).Error()
	case len(steps) > 0 && saysSo(doc.Context):
		return doc.Path + ": " + failing + wayOut
	case len(steps) >= manySteps && steps[0].Section() != steps[len(steps)-1].Section():
		return fmt.Sprintf("%s: its %d open steps would take a turn each: %s", doc.Path, len(steps), wayOut)
	}
	return ""
}
