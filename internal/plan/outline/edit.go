package outline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
)

// SetMark returns the change that gives a box a mark.
func (o *Outline) SetMark(it Item, m graph.Mark) textfile.Splice {
	at := o.Lines[it.First].Start + len(it.Indent) + len(it.bullet) + len(it.gap) + len("[")
	return textfile.Splice{From: at, To: at + len(it.sign), With: Signs[m]}
}

// Render writes an open box in the style of the last task.
func (o *Outline) Render(title, body string, settings []string) []string {
	style := Box{bullet: "-", gap: " "}
	if len(o.Items) > 0 {
		style = o.Items[len(o.Items)-1].Box
		style.bullet = o.nextBullet()
	}
	return o.RenderLike(style, title, body, settings)
}

// RenderLike writes an open box in the style of another.
func (o *Outline) RenderLike(style Box, title, body string, settings []string) []string {
	indent, bullet := style.Indent+o.childIndent(style), style.bullet
	if len(bullet) != 1 {
		bullet = "-"
	}
	lines := []string{style.Indent + style.bullet + style.gap + "[ ] " + title}
	for s := range strings.Lines(body) {
		if s = strings.TrimSuffix(s, "\n"); s != "" {
			s = indent + s
		}
		lines = append(lines, s)
	}
	for _, s := range settings {
		lines = append(lines, indent+bullet+" "+s)
	}
	return lines
}

// nextBullet counts on in a numbered list, unless it repeats one number.
func (o *Outline) nextBullet() string {
	last := len(o.Items) - 1
	bullet := o.Items[last].bullet
	n, err := strconv.Atoi(strings.TrimRight(bullet, ".)"))
	if err != nil || last > 0 && o.Items[last-1].bullet == bullet {
		return bullet
	}
	return strconv.Itoa(n+1) + bullet[len(bullet)-1:]
}

// childIndent returns what the plan indents a task's text by: a tab or four spaces if it does so anywhere, and else the
// width of the bullet.
func (o *Outline) childIndent(style Box) string {
	width := max(len(textfile.PlainSpaces(style.bullet+style.gap)), len("- "))
	for _, it := range slices.Backward(o.Items) {
		if it.End == it.First+1 || width > textfile.TabStop {
			continue
		}
		space, _ := textfile.CutSpace(o.Lines[it.First+1].Text)
		if own := strings.TrimPrefix(space, it.Indent); own == "\t" || own == "    " {
			return own
		}
	}
	return strings.Repeat(" ", width)
}

// Insert puts lines after the last task, or else at the end of the file.
func (o *Outline) Insert(lines []string) textfile.Splice {
	if len(o.Lines) == 0 {
		return textfile.Insert(0, strings.Join(lines, "\n")+"\n")
	}
	next := len(o.Lines)
	if n := len(o.Items); n > 0 {
		last := o.Items[n-1]
		next = last.End
		if spaced := n > 1 && last.First == o.Items[n-2].End+1 && textfile.IsBlank(o.Lines[last.First-1].Text); spaced {
			lines = slices.Insert(lines, 0, "")
		}
	} else if !textfile.IsBlank(o.Lines[next-1].Text) {
		lines = slices.Insert(lines, 0, "")
	}
	// Without a blank line, the text below would run on into the new task.
	if next < len(o.Lines) && !textfile.IsBlank(o.Lines[next].Text) {
		lines = append(lines, "")
	}
	above := o.Lines[next-1]
	if above.EOL == "" {
		lines = slices.Insert(lines, 0, "")
	}
	eol := cmp.Or(above.EOL, o.Lines[0].EOL, "\n")
	return textfile.Insert(above.End(), strings.Join(lines, eol)+eol)
}

// Fenced puts s in a code fence that it cannot close.
func Fenced(s string) string {
	fence := longerBackticks(s, 3)
	return fence + "\n" + s + "\n" + fence
}

// CodeSpan puts s between backticks that it cannot close.
func CodeSpan(s string) string {
	ticks := longerBackticks(s, 1)
	if strings.Trim(s, "` ") != s {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// longerBackticks returns a run of backticks that nothing in s can close.
func longerBackticks(s string, atLeast int) string {
	for _, run := range BacktickRuns(s) {
		atLeast = max(atLeast, len(run)+1)
	}
	return strings.Repeat("`", atLeast)
}

// BacktickRuns returns each run of backticks in s.
func BacktickRuns(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r != '`' })
}
