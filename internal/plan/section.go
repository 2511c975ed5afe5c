package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/text"
)

// asSection returns a group as one task, with its steps in its description and their settings.
func (e *entry) asSection() Task {
	t := e.Task
	t.ReadOnly, t.Allow.NoChange, t.Checkpoint = true, true, true
	parts := []string{e.Body, "Do every open step below. They are checked together, and land as one commit."}
	verified, above := map[string]bool{}, e
	for _, step := range e.steps {
		if step.parent != above && step.parent != e {
			parts = append(parts, step.parent.heading(), step.parent.Body)
		}
		above = step.parent
		if step.Mark != Open {
			parts = append(parts, fmt.Sprintf("Step %s (%s)", step.heading(), step.Mark))
			continue
		}
		parts = append(parts, strings.TrimSpace("Step "+step.heading()+"\n"+step.Body))
	}
	for _, step := range e.steps {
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
		t.Agent, t.Model = cmp.Or(t.Agent, step.Agent), cmp.Or(t.Model, step.Model)
		t.ReadOnly, t.Checkpoint = t.ReadOnly && step.ReadOnly, t.Checkpoint && step.Checkpoint
		t.Allow.NoChange = t.Allow.NoChange && step.Allow.NoChange
		t.Allow.Tests, t.Allow.Protected = t.Allow.Tests || step.Allow.Tests, t.Allow.Protected || step.Allow.Protected
	}
	t.Body = paragraphs(parts...)
	return t
}

func (e *entry) heading() string {
	if e.derived {
		return e.Title
	}
	return e.ID + ": " + e.Title
}

const manySteps = 50

var failsFirst = text.Regexp(`(?i)\b(write|add|create)\b.*\bfailing\b.*\btests?\b|\btests?\b.*\b(they|must) fail\b`)

// advice says why the plan would be better built by section, if it would.
func (doc *document) advice() string {
	const wayOut = "to make each phase or parent one task with one commit, build with --by section"
	var steps []*entry
	for _, e := range doc.tasks {
		if e.Mark == Open && e.parent != nil && len(e.section().steps) > 1 {
			steps = append(steps, e)
		}
	}
	saysSo := func(s string) bool {
		return strings.Contains(strings.ToLower(s), "fail") && failsFirst().MatchString(s)
	}
	const failing = "the plan adds failing tests first, and those cannot land alone: "
	switch i := slices.IndexFunc(steps, func(e *entry) bool { return saysSo(e.Title) }); {
	case i >= 0:
		return doc.errorf(steps[i].Line, failing+wayOut).Error()
	case len(steps) > 0 && saysSo(doc.context):
		return doc.path + ": " + failing + wayOut
	case len(steps) >= manySteps && steps[0].section() != steps[len(steps)-1].section():
		return fmt.Sprintf("%s: its %d open steps would take a turn each: %s", doc.path, len(steps), wayOut)
	}
	return ""
}
