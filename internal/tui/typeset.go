package tui

import (
	"fmt"
	"slices"
	"strings"

	"ralph/internal/render"
	"ralph/internal/text"
)

// rule is a line across, with words let into each end.
func (m *model) rule(left, right string, width int) string {
	line := func(n int) string { return m.Out.Paint(render.Dim, strings.Repeat("─", max(0, n))) }
	if right != "" {
		right = " " + right + " " + line(1)
	}
	if left != "" {
		left = line(1) + " " + m.cut(left, max(1, width-m.method.StringWidth(right)-4)) + " "
	}
	return left + line(width-m.method.StringWidth(left+right)) + right
}

// spread puts right at the end of the line, and cuts left to make room.
func (m *model) spread(left, right string, width int) string {
	return m.fit(left, width-m.method.StringWidth(right)-1) + " " + right
}

// cut shortens a line to a width.
func (m *model) cut(line string, width int) string {
	if m.method.StringWidth(line) <= width {
		return line
	}
	// Truncate would otherwise leave alone what fits when emoji are joined, whatever its method.
	return m.method.Truncate(line+strings.Repeat(" ", width+1), width, "…")
}

// fit cuts or pads a line to a width.
func (m *model) fit(line string, width int) string {
	if width <= 0 {
		return ""
	}
	line = m.cut(line, width)
	return line + strings.Repeat(" ", max(0, width-m.method.StringWidth(line)))
}

// paragraph folds untrusted words into at most so many lines, with a margin.
func (m *model) paragraph(st render.Style, words string, width, most int) (lines []string) {
	room := max(2, width-3)
	for _, line := range splitStyled(text.Clean(text.Head(words, 4<<10))) {
		for _, piece := range render.Fold(line, room) {
			lines = append(lines, strings.Split(m.method.Hardwrap(piece, room, true), "\n")...)
		}
	}
	if len(lines) > most {
		lines = append(lines[:most-1], lines[most-1]+"…")
	}
	for i, line := range lines {
		lines[i] = " " + m.Out.Paint(st, line)
	}
	return lines
}

// dots joins the parts that are not empty.
func (m *model) dots(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), m.Out.Paint(render.Dim, " · "))
}

// count formats n, or nothing for none.
func (m *model) count(st render.Style, format string, n int) string {
	if n == 0 {
		return ""
	}
	return m.Out.Paint(st, fmt.Sprintf(format, n))
}

func fill(lines []string, height int) []string {
	return append(lines, make([]string, max(0, height-len(lines)))...)[:height]
}
