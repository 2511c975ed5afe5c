package plan

import (
	"fmt"
	"slices"

	"ralph/internal/text"
)

const maxWarnings = 20

func (doc *document) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", doc.path, line, fmt.Sprintf(format, args...))
}

func (doc *document) fail(line int, format string, args ...any) {
	if doc.fault == nil {
		doc.fault = doc.errorf(line, format, args...)
	}
}

func (doc *document) warn(line int, format string, args ...any) {
	doc.warnings = append(doc.warnings, doc.errorf(line, format, args...).Error())
}

// An omission counts the boxes or entries that are no tasks for one reason.
type omission struct {
	line, count  int
	noun, reason string
}

func (doc *document) omit(line int, noun, reason string) {
	for _, o := range doc.omissions {
		if o.reason == reason {
			o.count++
			return
		}
	}
	doc.omissions = append(doc.omissions, &omission{line, 1, noun, reason})
}

// report returns every omission, and as many warnings as a person would read.
func (doc *document) report() (lines []string) {
	for _, o := range doc.omissions {
		others := ""
		if o.count > 1 {
			others = " (and " + text.Count(o.count-1, "other") + " like it)"
		}
		lines = append(lines, doc.errorf(o.line, "this %s%s is not taken as a task: %s",
			o.noun, others, o.reason).Error())
	}
	if hidden := len(doc.warnings) - maxWarnings; hidden > 1 {
		return slices.Concat(lines, doc.warnings[:maxWarnings],
			[]string{fmt.Sprintf("%s: and %d more warnings", doc.path, hidden)})
	}
	return append(lines, doc.warnings...)
}

// shown makes a piece of the plan fit for a message.
func shown(s string) string {
	return text.Line(s, 80)
}
