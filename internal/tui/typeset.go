package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ralph/internal/render"
	"ralph/internal/text"
)

// typesetter fits painted text to the screen.
type typesetter struct {
	out    *render.Stream
	method ansi.Method // how the terminal measures text
}

// rule is a line across, with words let into each end.
func (ts *typesetter) rule(left, right string, width int) string {
	line := func(n int) string { return ts.out.Paint(render.Dim, strings.Repeat("─", max(0, n))) }
	if right != "" {
		right = " " + right + " " + line(1)
	}
	if left != "" {
		left = line(1) + " " + ts.cut(left, max(1, width-ts.method.StringWidth(right)-4)) + " "
	}
	return left + line(width-ts.method.StringWidth(left+right)) + right
}

// spread puts right at the end of the line, and cuts left to make room.
func (ts *typesetter) spread(left, right string, width int) string {
	return ts.fit(left, width-ts.method.StringWidth(right)-1) + " " + right
}

// cut shortens a line to a width.
func (ts *typesetter) cut(line string, width int) string {
	if ts.method.StringWidth(line) <= width {
		return line
	}
	// Truncate would otherwise leave alone what fits when emoji are joined, whatever its method.
	return ts.method.Truncate(line+strings.Repeat(" ", width+1), width, "…")
}

// fit cuts or pads a line to a width.
func (ts *typesetter) fit(line string, width int) string {
	if width <= 0 {
		return ""
	}
	line = ts.cut(line, width)
	return line + strings.Repeat(" ", max(0, width-ts.method.StringWidth(line)))
}

// paragraph folds untrusted words into at most so many lines, with a margin.
func (ts *typesetter) paragraph(st render.Style, words string, width, most int) (lines []string) {
	room := max(2, width-3)
	for _, line := range splitStyled(text.Clean(text.Head(words, 4<<10))) {
		for _, piece := range render.Fold(line, room) {
			lines = append(lines, strings.Split(ts.method.Hardwrap(piece, room, true), "\n")...)
		}
	}
	if len(lines) > most {
		lines = append(lines[:most-1], lines[most-1]+"…")
	}
	for i, line := range lines {
		lines[i] = " " + ts.out.Paint(st, line)
	}
	return lines
}

// dots joins the parts that are not empty.
func (ts *typesetter) dots(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, ts.out.Paint(render.Dim, " · "))
}

// count formats n, or nothing for none.
func (ts *typesetter) count(st render.Style, format string, n int) string {
	if n == 0 {
		return ""
	}
	return ts.out.Paint(st, fmt.Sprintf(format, n))
}

func fill(lines []string, height int) []string {
	return append(lines, make([]string, max(0, height-len(lines)))...)[:height]
}

// hints sets keys, each followed by what it does.
func (ts *typesetter) hints(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		parts = append(parts, ts.out.Paint(render.Bold, pair[0])+" "+ts.out.Paint(render.Dim, pair[1]))
	}
	return strings.Join(parts, "  ")
}
