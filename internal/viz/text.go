package viz

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/core"
	"ralph/internal/status"
	"ralph/internal/text"
)

// DefaultWidth is the width of a picture that is given none.
const DefaultWidth = 80

const (
	leastWidth = 32
	largePlan  = 30 // with more tasks than this, finished ones fold away
)

// Options shape the text picture. The zero value is plain, and 80 columns wide.
type Options struct {
	Width  int  // at least 32
	Height int  // the most lines; 0 is no limit
	All    bool // fold nothing

	// Paint may colour a task's state.
	Paint func(task status.TaskStatus, label string) string
}

// Text draws a row for each task, layer by layer, with the edges to its left.
func Text(s status.Status, o Options) string {
	o.Width = max(cmp.Or(o.Width, DefaultWidth), leastWidth)
	if o.Paint == nil {
		o.Paint = func(_ status.TaskStatus, label string) string { return label }
	}
	nodes := arrange(s.Tasks)
	var p picture
	if o.All || len(nodes) <= largePlan {
		p = draw(s, nodes, o)
	}
	if !o.All && (len(nodes) > largePlan || !p.fits(o.Height)) {
		p = draw(s, withoutFinished(nodes), o)
	}
	lines := p.lines()
	if !p.fits(o.Height) {
		lines = p.crop(o)
	}
	return strings.Join(lines, "\n") + "\n"
}

// picture is kept in parts, so that it can be cropped between tasks.
type picture struct {
	head, key []string
	blocks    []block
}

// block is the lines of one task.
type block struct {
	*node
	lines []string
}

func draw(s status.Status, nodes []*node, o Options) picture {
	p := picture{head: []string{heading(s, o.Width)}}
	if folded := len(s.Tasks) - len(nodes); folded > 0 {
		p.head = append(p.head,
			wrap(text.Count(folded, "finished task")+" folded away (--all shows everything)", o.Width)...)
	}
	if len(nodes) == 0 {
		return p
	}
	p.head = append(p.head, "")

	sketches := route(nodes, max(2, (o.Width-40)/4))
	gutter, drawing := len(strconv.Itoa(nodes[len(nodes)-1].layer)), 0
	for _, s := range sketches {
		drawing = max(drawing, columns(s.row))
	}
	words := newTable(sketches, o.Width-gutter-drawing-3, o.Paint)
	for i, s := range sketches {
		b, layer, strokes := block{node: s.node}, "", s.row
		add := func(layer, strokes, words string) {
			b.lines = append(b.lines,
				strings.TrimRight(fmt.Sprintf("%*s %-*s  %s", gutter, layer, drawing, strokes, words), " "))
		}
		if i == 0 || sketches[i-1].layer != s.layer {
			if layer = strconv.Itoa(s.layer); i > 0 {
				add("", s.lead, "")
			}
		}
		for _, line := range words.lines(s) {
			add(layer, strokes, line)
			layer, strokes = "", s.tail
		}
		p.blocks = append(p.blocks, b)
	}
	p.key = append([]string{""}, key(sketches, o.Width)...)
	return p
}

func heading(s status.Status, width int) string {
	counts := fmt.Sprintf(": %d of %d done", s.Counts.Done, s.Counts.Total)
	if s.Counts.Skipped > 0 {
		counts += fmt.Sprintf(", %d skipped", s.Counts.Skipped)
	}
	if s.Counts.Failed > 0 {
		counts += fmt.Sprintf(", %d failed", s.Counts.Failed)
	}
	if s.Running {
		counts += ", a build is running"
	}
	return cut(cut(s.Plan, max(12, width-len(counts)))+counts, width)
}

// key explains the marks that the picture uses.
func key(sketches []sketch, width int) []string {
	uses := func(marks ...string) bool {
		return slices.ContainsFunc(sketches, func(s sketch) bool {
			return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(s.row, mark) })
		})
	}
	lines := wrap("Numbers are layers. Lines lead down to what needs a task; nothing needs a ■.", width)
	var more string
	if uses("─│", "│─", "<│") {
		more = "─│─ only crosses."
	}
	if uses(string(hollow)) {
		more += " ○ had no room for a line: what needs it names it."
	}
	return append(lines, wrap(more, width)...)
}

func (p picture) lines() []string { return slices.Concat(p.head, linesOf(p.blocks), p.key) }

func (p picture) fits(height int) bool { return height <= 0 || len(p.lines()) <= height }

func linesOf(blocks []block) (lines []string) {
	for _, b := range blocks {
		lines = append(lines, b.lines...)
	}
	return lines
}

// crop keeps the tasks that fit the height, moving down as far as it takes to
// show the first one that matters most, and counts those that it leaves out.
func (p picture) crop(o Options) []string {
	focus := 0
	for i, b := range p.blocks {
		if urgency(b.TaskStatus) > urgency(p.blocks[focus].TaskStatus) {
			focus = i
		}
	}
	// The head's blank line is the room for the count of tasks above.
	head := slices.DeleteFunc(slices.Clone(p.head), func(line string) bool { return line == "" })
	end := func(start int) int {
		for room := o.Height - len(head) - 2; start < len(p.blocks); start++ {
			if room -= len(p.blocks[start].lines); room < 0 {
				break
			}
		}
		return start
	}
	start := 0
	if end(0) <= focus {
		for start = focus; start > 0 && end(start-1) == len(p.blocks); {
			start--
		}
	}
	stop := end(start)
	lines := slices.Concat(head, []string{cut(tally("above", p.blocks[:start]), o.Width)},
		linesOf(p.blocks[start:stop]), []string{cut(tally("below", p.blocks[stop:]), o.Width)})
	return lines[:min(len(lines), o.Height)]
}

func urgency(t status.TaskStatus) int {
	switch {
	case t.State == core.Running, t.State == core.Verifying:
		return 3
	case t.State == core.Failed, t.Blocked != nil && !waitsOnTasks(t):
		return 2
	case t.State == core.Ready:
		return 1
	}
	return 0
}

// tally counts tasks by state, the most urgent first.
func tally(where string, blocks []block) string {
	if len(blocks) == 0 {
		return ""
	}
	blocks = slices.Clone(blocks)
	slices.SortStableFunc(blocks, func(a, b block) int { return urgency(b.TaskStatus) - urgency(a.TaskStatus) })
	counts := map[string]int{}
	var labels []string
	for _, b := range blocks {
		if counts[b.Label()]++; counts[b.Label()] == 1 {
			labels = append(labels, b.Label())
		}
	}
	for i, label := range labels {
		labels[i] = fmt.Sprint(counts[label], " ", label)
	}
	return fmt.Sprintf("… %d more %s: %s", len(blocks), where, strings.Join(labels, ", "))
}
