package plan

import (
	"io"
	"os"
)

// The limits of a plan. Below them, reading takes time in step with the size.
const (
	maxBytes = 50 << 20
	maxTasks = 100_000
	maxDepth = 100
	maxBoxes = 10 * maxTasks // nested ones too
	maxNeeds = 50 * maxTasks // once those of groups are spelt out
)

// ReadFile reads a plan, but only as much of an oversized one as Parse needs to refuse it.
func ReadFile(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxBytes+1))
}

func (doc *document) tooDeep(line int) {
	doc.fail(line, "this is nested over %d deep, which is the limit for a plan: flatten it", maxDepth)
}

func (doc *document) tooMany(line int) {
	doc.fail(line, "the plan has over 100,000 tasks, which is the limit: split it")
}

func (doc *document) tooManyNeeds(line int) error {
	return doc.errorf(line, "the tasks have over 5,000,000 needs in all, which is the limit: split the plan")
}

// fitsParser refuses Markdown that is past the limits before time is spent on parsing it.
func (doc *document) fitsParser(lines []line) bool {
	var indents []int // of the list items that are open
	boxes := 0
	for i, l := range lines {
		_, rest := cutSpace(l.text)
		if bullet, _ := cutBullet(rest); bullet == "" {
			continue
		}
		indent := indentOf(l.text)
		for len(indents) > 0 && indents[len(indents)-1] >= indent {
			indents = indents[:len(indents)-1]
		}
		if indents = append(indents, indent); len(indents) > maxDepth {
			doc.tooDeep(i + 1)
			return false
		}
		if _, ok := parseBox(l.text); ok {
			if boxes++; boxes > maxBoxes {
				doc.fail(i+1, "the plan has over 1,000,000 boxes, and the limit is 100,000 tasks: split it")
				return false
			}
		}
	}
	return true
}
