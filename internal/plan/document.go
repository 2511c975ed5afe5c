package plan

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/text"
)

// A format reads and extends one kind of plan file. It works on decoded text.
type format interface {
	name() string
	// read fills in the document's entries, order and context. It reports faults
	// to the document and carries on, so that a faulty plan can still be ticked.
	read(doc *document)
	// add returns ways to write the draft, best first, or why the format cannot
	// hold it. Add keeps the first that reads back as it was meant.
	add(doc *document, d Draft) ([]splice, error)
}

// A document is a plan as written, before its graph is checked.
type document struct {
	path     string
	opts     Options
	encoding text.Encoding
	text     string
	format   format // nil if the file cannot be read at all

	entries    []*entry
	waves      [][]*entry // the format's own order: each wave follows the one before
	context    string
	companions []string
	tasks      []*entry // the entries that an agent is given

	omissions []*omission
	warnings  []string
	fault     error // the first one
}

// An entry is a task as written, or a group of them: a phase, a parent or an
// epic. Its ID is empty until name has run, if the file gives none.
type entry struct {
	Task
	asks      *string  // if only part of Body says what to do: a tracker keeps notes there too
	derived   bool     // the id comes from the title
	needsLine int      // 0 if the task does not say what it needs
	after     []*entry // what it needs, where the reader knows that with no id

	written Mark                // its own mark, whatever its parent or its steps say
	write   func(Mark) []splice // nil if it has no mark of its own
	noSkip  bool                // write has no way to say Skipped

	parent *entry
	group  bool
	binds  bool     // once it is done, so are its open steps
	steps  []*entry // all below it that are no groups, or else itself
}

// A splice replaces text[from:to].
type splice struct {
	from, to int
	with     string
}

func read(path string, data []byte, opts Options) *document {
	doc := &document{path: path, opts: opts}
	if len(data) > maxBytes {
		doc.fault = fmt.Errorf("%s: the file is over %d MB, which is the limit for a plan: split it",
			path, maxBytes>>20)
		return doc
	}
	doc.text, doc.encoding = text.Decode(data)
	if !bytes.Equal(doc.encoding.Encode(doc.text), data) { // an edit would change more than it means to
		doc.fault = fmt.Errorf("%s: the file is marked as UTF-16, but part of it is not: save it as UTF-8", path)
		return doc
	}
	doc.fault = text.Check(path, doc.text)
	if doc.format = detect(doc); doc.format == nil {
		return doc
	}
	doc.format.read(doc)
	doc.name()
	doc.gather()
	return doc
}

func (doc *document) native() bool { return doc.format.name() == Native }

// apply returns the file's bytes with the splices made and all others as they were.
func (doc *document) apply(splices ...splice) []byte {
	slices.SortStableFunc(splices, func(a, b splice) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for _, s := range splices {
		out.WriteString(doc.text[done:s.from] + s.with)
		done = s.to
	}
	return doc.encoding.Encode(out.String() + doc.text[done:])
}

// eol returns the line end that the file uses.
func (doc *document) eol() string {
	switch i := strings.IndexAny(doc.text, "\r\n"); {
	case i < 0:
		return "\n"
	case strings.HasPrefix(doc.text[i:], "\r\n"):
		return "\r\n"
	default:
		return doc.text[i : i+1]
	}
}
