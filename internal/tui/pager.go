package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	scrollSize = 512 << 10
	lineWeight = 32 // so that empty lines count too
)

// scroll keeps the latest lines that fit in scrollSize.
type scroll struct {
	lines []string
	size  int
	cut   bool // some have been dropped
}

// add reports whether old lines were dropped to make room.
func (s *scroll) add(lines []string) (dropped bool) {
	s.lines = append(s.lines, lines...)
	for _, line := range lines {
		s.size += len(line) + lineWeight
	}
	if s.size <= scrollSize {
		return false
	}
	n := 0
	for ; s.size > scrollSize*3/4 && n < len(s.lines)-1; n++ {
		s.size -= len(s.lines[n]) + lineWeight
	}
	s.lines, s.cut = slices.Clone(s.lines[n:]), true
	return true
}

// pager is a window on lines, folded to its width.
type pager struct {
	scroll
	rows   []string
	folded int // how many of the lines are in rows
	frame
	verbatim bool // its lines are folded at the edge, and keep every space
	top      int
	atEnd    bool // it stays there as lines come
}

// frame is a pager's room on the screen.
type frame struct {
	width, height int
	method        ansi.Method
}

func (p *pager) extend(more scroll) {
	p.cut = p.cut || more.cut
	if more.cut { // what it has no longer leads up to these
		p.replace(nil)
	}
	before := p.lines
	if dropped := p.add(more.lines); dropped {
		gone := before[:min(len(before), len(before)+len(more.lines)-len(p.lines))]
		for _, line := range gone {
			p.top -= len(p.fold(line))
		}
		p.rows, p.folded = nil, 0
	}
}

func (p *pager) replace(lines []string) { p.lines, p.size, p.rows, p.folded = lines, 0, nil, 0 }

// window returns the rows that show in f.
func (p *pager) window(f frame) []string {
	if f.width != p.width || f.method != p.method {
		p.rows, p.folded = nil, 0
	}
	p.frame = f
	for ; p.folded < len(p.lines); p.folded++ {
		p.rows = append(p.rows, p.fold(p.lines[p.folded])...)
	}
	p.top = max(0, min(p.top, p.lastTop()))
	if p.atEnd {
		p.top = p.lastTop()
	}
	return p.rows[p.top:min(len(p.rows), p.top+p.height)]
}

func (p *pager) lastTop() int { return max(0, len(p.rows)-p.height) }

// move scrolls by rows, and reports whether that reached the end.
func (p *pager) move(rows int) (atEnd bool) {
	p.top = max(0, min(p.top+rows, p.lastTop()))
	return p.top == p.lastTop()
}

func (p *pager) fold(line string) []string {
	if len(line) <= p.width {
		return []string{line}
	}
	width := max(2, p.width)
	if !p.verbatim {
		line = p.method.Wrap(line, width, "")
	}
	return splitStyled(p.method.Hardwrap(line, width, true))
}

// splitStyled splits painted text into lines that each stand alone.
func splitStyled(painted string) (lines []string) {
	const reset = "\x1b[0m"
	open := ""
	for line := range strings.Lines(painted) {
		line = open + strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")
		open = ""
		if i := strings.LastIndex(line, "\x1b["); i >= 0 && !strings.HasPrefix(line[i:], reset) {
			open = line[i : i+strings.IndexByte(line[i:], 'm')+1]
			line += reset
		}
		lines = append(lines, line)
	}
	return lines
}
