package viz

import (
	"slices"
	"strings"

	"ralph/internal/status"
)

// The marks of a task.
const (
	solid  = '●'
	last   = '■' // nothing needs it; a ● would seem to lead to the task right below
	hollow = '○' // no lane was free, so the tasks that need it say so in words
)

// A lane is a vertical line. Every task that has fed it is needed by every task
// that it has yet to reach, which lets a wide fan-in share one.
type lane struct {
	targets []int // rows, ascending; none if the lane is free
	tapped  bool  // a task of this layer has branched off it
}

func (l lane) live() bool { return len(l.targets) > 0 }

// lanes is the left of the picture, drawn from the top down. Lane i is in column 2i.
type lanes []lane

// sketch is the drawing beside one task.
type sketch struct {
	*node
	lead    string   // a line above the first task of a layer
	row     string   // the task's own line
	tail    string   // any more lines of its text
	undrawn []string // needs that no line shows
}

// route draws the edges between nodes, in at most the given number of lanes.
func route(nodes []*node, most int) []sketch {
	rowOf, dependants := map[string]int{}, make([][]int, len(nodes))
	for row, n := range nodes {
		for _, need := range n.Needs {
			if from, ok := rowOf[need]; ok {
				dependants[from] = append(dependants[from], row)
			}
		}
		rowOf[n.ID] = row
	}

	ls, drawn := make(lanes, most), map[string]bool{}
	sketches := make([]sketch, len(nodes))
	for row, n := range nodes {
		undrawn := slices.DeleteFunc(slices.Clone(n.Needs), func(id string) bool { return drawn[id] })
		s := sketch{node: n, undrawn: undrawn}
		if row > 0 && nodes[row-1].layer != n.layer {
			s.lead = ls.tidy()
		}
		twin := false
		for next := row + 1; !twin && next < len(nodes) && nodes[next].layer == n.layer; next++ {
			twin = slices.Equal(dependants[next], dependants[row])
		}
		s.row = ls.place(row, dependants[row], twin)
		s.tail, drawn[n.ID] = ls.straight().String(), !strings.ContainsRune(s.row, hollow)
		sketches[row] = s
	}
	return sketches
}

// place draws a task's row: it takes in the lanes that lead to it, and feeds one
// that leads to its targets. Twin says that a later task will want the same.
func (ls lanes) place(row int, targets []int, twin bool) string {
	line := ls.straight()
	var inputs []int
	for i := range ls {
		if ls[i].live() && ls[i].targets[0] == row {
			inputs, ls[i].targets = append(inputs, i), ls[i].targets[1:]
		}
	}
	at, out := ls.spot(inputs, targets, twin)
	for _, i := range inputs {
		line.connect(i, at, true, ls[i].live())
		ls[i].tapped = true
	}
	for _, i := range inputs {
		if i < at {
			line[2*at-1] = '>'
		} else if i > at {
			line[2*at+1] = '<'
		}
	}
	switch {
	case len(targets) == 0:
		line[2*at] = last
	case !ls[out].live() && ls.free() == 1: // the next task needs somewhere to stand
		line[2*at] = hollow
	default:
		line[2*at] = solid
		line.connect(out, at, ls[out].live(), true)
		ls[out] = lane{targets: targets}
	}
	return line.String()
}

// spot chooses where a task stands and the lane that it feeds: its own, or a
// shared one to the right of it and of all its inputs.
func (ls lanes) spot(inputs, targets []int, twin bool) (at, out int) {
	right := 0
	if len(inputs) > 0 {
		right = inputs[len(inputs)-1] + 1
	}
	at = ls.firstFree(right)
	if at >= 0 && len(targets) > 0 {
		if i := slices.IndexFunc(ls[at:], func(l lane) bool { return slices.Equal(l.targets, targets) }); i > 0 {
			return at, at + i
		}
		if out = ls.firstFree(at + 1); twin && out >= 0 {
			return at, out
		}
	}
	// A task ends the lane that leads only to it, but the last of a fan-out stands with the others.
	for _, i := range inputs {
		if !ls[i].live() && (!ls[i].tapped || len(inputs) > 1 || at < 0) {
			return i, i
		}
	}
	if at < 0 {
		at = ls.firstFree(0)
	}
	return at, at
}

func (ls lanes) firstFree(from int) int {
	for i := from; i < len(ls); i++ {
		if !ls[i].live() {
			return i
		}
	}
	return -1
}

func (ls lanes) free() (n int) {
	for _, l := range ls {
		if !l.live() {
			n++
		}
	}
	return n
}

// tidy draws the line between two layers, on which lanes move left into free
// room, so that the picture does not drift to the right.
func (ls lanes) tidy() string {
	line, to := ls.straight(), 0
	for i, l := range ls {
		if !l.live() {
			continue
		}
		ls[i] = lane{}
		ls[to] = lane{targets: l.targets}
		line.connect(i, to, true, false)
		line.connect(to, i, false, true)
		to = i + 1
	}
	return line.String()
}

func (ls lanes) straight() strokes {
	line := strokes(strings.Repeat(" ", 2*len(ls)))
	for i, l := range ls {
		if l.live() {
			line[2*i] = '│'
		}
	}
	return line
}

// strokes is one line of the drawing.
type strokes []rune

func (s strokes) String() string { return strings.TrimRight(string(s), " ") }

// joint is the sides by which lines leave a cell.
type joint struct{ up, down, left, right bool }

var joints = map[joint]rune{
	{up: true, right: true}:                         '╰',
	{up: true, left: true}:                          '╯',
	{up: true, left: true, right: true}:             '┴',
	{down: true, right: true}:                       '╭',
	{down: true, left: true}:                        '╮',
	{up: true, down: true, right: true}:             '├',
	{up: true, down: true, left: true}:              '┤',
	{up: true, down: true, left: true, right: true}: '┼',
}

// connect runs a line from one lane, which goes up or down or both, as far as
// another. It passes behind the lanes between. Calls must go from left to right.
func (s strokes) connect(from, to int, up, down bool) {
	if from == to {
		return
	}
	for x := 2*min(from, to) + 1; x < 2*max(from, to); x++ {
		switch s[x] {
		case ' ':
			s[x] = '─'
		case '╯': // an earlier joint that the line now passes through
			s[x] = '┴'
		case '┤':
			s[x] = '┼'
		}
	}
	x := 2 * from
	s[x] = joints[joint{up, down, from > to || x > 0 && s[x-1] == '─', from < to}]
}

// Row is one line of the drawing alone, for a face that sets its own words beside it.
type Row struct {
	Task string // "" on a line where lanes only move over
	// The strokes to the left of the task's mark, the mark, and those to its right.
	Left, Mark, Right string
}

// Rows draws the graph as closely as it can be set, in at most so many lanes.
func Rows(s status.Status, lanes int) (rows []Row) {
	for _, s := range route(arrange(s.Tasks), max(2, lanes)) {
		if strings.Trim(s.lead, "│ ") != "" {
			rows = append(rows, Row{Left: s.lead})
		}
		for _, mark := range []rune{solid, last, hollow} {
			if left, right, found := strings.Cut(s.row, string(mark)); found {
				rows = append(rows, Row{s.ID, left, string(mark), right})
			}
		}
	}
	return rows
}
