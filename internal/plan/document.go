package plan

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"ralph/internal/text"
)

// A format reads and changes one kind of plan file. It works on decoded text.
type format interface {
	name() string
	// read fills in the document's entries and context. It reports faults to
	// the document and carries on, so that a faulty plan can still be ticked.
	read(doc *document)
	mark(e *entry, m Mark) splice
	// add returns ways to write the draft, best first. Add keeps the first
	// that reads back as it was meant.
	add(doc *document, d Draft) []splice
}

// A document is a plan as written, before its graph is checked.
type document struct {
	path     string
	data     []byte
	encoding text.Encoding
	text     string
	format   format

	entries  []*entry
	context  string
	warnings []string
	fault    error // the first one
}

// An entry is a task as written. Its ID is empty until name has run, if the file gives none.
type entry struct {
	Task
	derived   bool // the id comes from the title
	needsLine int  // 0 if the task does not say what it needs
	markAt    int  // offset in the document's text
}

// A splice replaces text[from:to].
type splice struct {
	from, to int
	with     string
}

func read(path string, data []byte) *document {
	doc := &document{path: path, data: data, format: &markdown{}}
	doc.text, doc.encoding = text.Decode(data)
	doc.checkText()
	doc.format.read(doc)
	doc.name()
	return doc
}

func (doc *document) checkText() {
	if utf8.ValidString(doc.text) && !strings.Contains(doc.text, "\x00") {
		return
	}
	for i, l := range splitLines(doc.text) {
		switch {
		case !utf8.ValidString(l.text):
			doc.fail(i+1, "this is not UTF-8 or UTF-16 text: save the plan as UTF-8")
		case strings.Contains(l.text, "\x00"):
			doc.fail(i+1, "this line holds a NUL character: remove it, or save the plan as UTF-8")
		}
	}
}

// apply returns the file's bytes with the splice made and all others as they were.
func (doc *document) apply(s splice) []byte {
	from := doc.encoding.Offset(doc.text[:s.from])
	to := from + len(doc.encoding.Encode(doc.text[s.from:s.to]))
	return slices.Concat(doc.data[:from], doc.encoding.Encode(s.with), doc.data[to:])
}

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

// shown makes a piece of the plan fit for a message.
func shown(s string) string {
	return text.Line(s, 80)
}
