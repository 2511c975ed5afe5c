package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/plan/format"
	"ralph/internal/plan/graph"
	"ralph/internal/text"
)

// unitNouns are what a task is called in each reading: one of them, and several.
var unitNouns = map[string][2]string{
	graph.ByBox:        {"box", "boxes"},
	graph.BySection:    {"section", "sections"},
	graph.ByHeading:    {"heading", "headings"},
	graph.BySubheading: {"subheading", "subheadings"},
	graph.ByItem:       {"item", "items"},
	graph.BySubitem:    {"subitem", "subitems"},
}

// mostCounted is the size of the largest plan that is parsed once more for each other reading.
const mostCounted = 100 << 10

// A reading is the tasks of a plan by one unit.
type reading struct {
	unit  string
	tasks []*graph.Entry
}

// isLike reports whether two readings divide the same work about as finely. Boxes may be other work than headings.
func (r reading) isLike(other reading) bool {
	a, b := len(r.tasks), len(other.tasks)
	return 4*min(a, b) > 3*max(a, b) && (r.unit == graph.ByBox) == (other.unit == graph.ByBox)
}

func (r reading) describe(flag string) string {
	noun := unitNouns[r.unit][min(len(r.tasks)-1, 1)]
	return fmt.Sprintf("%d %s from %q (%s)", len(r.tasks), noun, text.Line(r.tasks[0].Title, 30), flag)
}

// readings says, in a line or none, how a plan's tasks were inferred and what each --by would take instead. It reads
// the plan in each way, so it offers only what works.
func readings(doc *graph.Document) []string {
	in := doc.Inferred
	if doc.Opts.Unit != "" || doc.Opts.BySection || doc.Opts.SkipReadings || len(in.Units) == 0 {
		return nil
	}
	own, flag := cmp.Or(in.Unit, graph.ByBox), "no --by"
	seen := []reading{{own, doc.Tasks}}
	if len(doc.Text) > mostCounted {
		return []string{doc.Errorf(doc.Tasks[0].Line, "this is taken as %s; --by may read it in other ways, "+
			"which are not counted in a plan of over %d KB", seen[0].describe(flag), mostCounted>>10).Error()}
	}
	var others []string
	for _, unit := range graph.Units {
		if !slices.Contains(in.Units, unit) {
			continue
		}
		other := format.Read(doc.Path, []byte(doc.Text), doc.Opts.By(unit))
		switch r := (reading{unit, other.Tasks}); {
		case other.Fault != nil, other.Doubt != nil, len(other.Tasks) == 0, other.Link() != nil:
		case slices.EqualFunc(r.tasks, doc.Tasks, func(a, b *graph.Entry) bool { return a.Line == b.Line }):
			if unit == own {
				flag = "--by " + unit
			}
		case !slices.ContainsFunc(seen, r.isLike):
			seen, others = append(seen, r), append(others, r.describe("--by "+unit))
		}
	}
	line, taken := doc.Tasks[0].Line, seen[0].describe(flag)
	switch {
	case others != nil:
		ways := []string{"two", "three", "four", "five", "six", "seven"}[len(others)-1]
		return []string{doc.Errorf(line, "this can be read in %s ways. It is taken as %s; it could be %s",
			ways, taken, strings.Join(others, ", or ")).Error()}
	case in.IsGuess:
		return []string{doc.Errorf(line, `nothing marks the tasks, so this is taken as %s; `+
			`to choose others, write each as "- [ ] Add login"`, taken).Error()}
	}
	return nil
}
