package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// add offers the body as it is, and then fenced, where nothing has a meaning.
func (md *markdown) add(_ *document, d Draft) []splice {
	fence := longerBackticks(d.Body, 3)
	fenced := d
	fenced.Body = fence + "\n" + d.Body + "\n" + fence
	// A body that repeats one of the draft's settings must not pass for it.
	if slices.ContainsFunc(strings.Split(d.Body, "\n"), isSetting) {
		d = fenced
	}
	return []splice{md.insert(md.render(d)), md.insert(md.render(fenced))}
}

func isSetting(s string) bool {
	key, _ := cutSetting(s)
	return settings[key] != nil
}

// render writes the draft's lines in the style of the last task.
func (md *markdown) render(d Draft) []string {
	style := box{bullet: "-", gap: " "}
	if len(md.items) > 0 {
		style = md.items[len(md.items)-1].box
		style.bullet = md.nextBullet()
	}
	indent, bullet := style.indent+md.childIndent(style), style.bullet
	if len(bullet) > 1 {
		bullet = "-"
	}
	lines := []string{style.indent + style.bullet + style.gap + "[ ] " + d.ID + ": " + d.Title}
	for s := range strings.Lines(d.Body) {
		if s = strings.TrimSuffix(s, "\n"); s != "" {
			s = indent + s
		}
		lines = append(lines, s)
	}
	setting := func(s string) { lines = append(lines, indent+bullet+" "+s) }
	if d.Needs != nil {
		setting("needs: " + cmp.Or(strings.Join(d.Needs, ", "), "none"))
	}
	for _, command := range d.Verify {
		setting("verify: " + codeSpan(command))
	}
	if d.Gate != "" {
		setting("gate: " + d.Gate)
	}
	return lines
}

// nextBullet counts on in a numbered list, unless it repeats one number.
func (md *markdown) nextBullet() string {
	last := len(md.items) - 1
	bullet := md.items[last].bullet
	n, err := strconv.Atoi(bullet[:len(bullet)-1])
	if err != nil || last > 0 && md.items[last-1].bullet == bullet {
		return bullet
	}
	return strconv.Itoa(n+1) + bullet[len(bullet)-1:]
}

// childIndent returns what the plan indents a task's text by: a tab or four
// spaces if it does so anywhere, and else the width of the bullet.
func (md *markdown) childIndent(style box) string {
	width := len(plainSpaces(style.bullet + style.gap))
	for _, it := range slices.Backward(md.items) {
		if it.end == it.first+1 || width > tabStop {
			continue
		}
		space, _ := cutSpace(md.lines[it.first+1].text)
		if own := strings.TrimPrefix(space, it.indent); own == "\t" || own == "    " {
			return own
		}
	}
	return strings.Repeat(" ", width)
}

// insert puts lines after the last task, or else at the end of the file.
func (md *markdown) insert(lines []string) splice {
	if len(md.lines) == 0 {
		return splice{with: strings.Join(lines, "\n") + "\n"}
	}
	next := len(md.lines)
	if n := len(md.items); n > 0 {
		last := md.items[n-1]
		next = last.end
		if spaced := n > 1 && last.first == md.items[n-2].end+1 && isBlank(md.lines[last.first-1].text); spaced {
			lines = slices.Insert(lines, 0, "")
		}
	} else if !isBlank(md.lines[next-1].text) {
		lines = slices.Insert(lines, 0, "")
	}
	// Without a blank line, the text below would run on into the new task.
	if next < len(md.lines) && !isBlank(md.lines[next].text) {
		lines = append(lines, "")
	}
	above := md.lines[next-1]
	if above.eol == "" {
		lines = slices.Insert(lines, 0, "")
	}
	eol := cmp.Or(above.eol, md.lines[0].eol, "\n")
	return splice{from: above.end(), to: above.end(), with: strings.Join(lines, eol) + eol}
}

func codeSpan(s string) string {
	ticks := longerBackticks(s, 1)
	if strings.Trim(s, "` ") != s {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// longerBackticks returns a run of backticks that nothing in s can close.
func longerBackticks(s string, atLeast int) string {
	for _, run := range backtickRuns(s) {
		atLeast = max(atLeast, len(run)+1)
	}
	return strings.Repeat("`", atLeast)
}
