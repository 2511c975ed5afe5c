package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

func (md *markdown) add(_ *document, d Draft) (ways []splice, _ error) {
	for _, body := range d.bodies() {
		ways = append(ways, md.insert(md.render(d.ID+": "+d.Title, body, d.settings())))
	}
	return ways, nil
}

// bodies offers the body as it is, and then fenced, where nothing has a meaning.
func (d Draft) bodies() []string {
	// A body that repeats one of the draft's settings must not pass for it.
	if slices.ContainsFunc(strings.Split(d.Body, "\n"), isSetting) {
		return []string{fenced(d.Body)}
	}
	return []string{d.Body, fenced(d.Body)}
}

func fenced(s string) string {
	fence := longerBackticks(s, 3)
	return fence + "\n" + s + "\n" + fence
}

func (d Draft) settings() (lines []string) {
	if d.Needs != nil {
		lines = append(lines, "needs: "+cmp.Or(strings.Join(d.Needs, ", "), "none"))
	}
	for _, command := range d.Verify {
		lines = append(lines, "verify: "+codeSpan(command))
	}
	if d.Gate != "" {
		lines = append(lines, "gate: "+d.Gate)
	}
	return lines
}

// addBox writes a box in a format that has no settings.
func (o *outline) addBox(title string, d Draft) (ways []splice) {
	for _, body := range d.bodies() {
		ways = append(ways, o.insert(o.render(title, body, nil)))
	}
	return ways
}

func isSetting(s string) bool {
	key, _ := cutSetting(s)
	return settings[key] != nil
}

// render writes an open box in the style of the last task.
func (o *outline) render(title, body string, settings []string) []string {
	style := box{bullet: "-", gap: " "}
	if len(o.items) > 0 {
		style = o.items[len(o.items)-1].box
		style.bullet = o.nextBullet()
	}
	indent, bullet := style.indent+o.childIndent(style), style.bullet
	if len(bullet) > 1 {
		bullet = "-"
	}
	lines := []string{style.indent + style.bullet + style.gap + "[ ] " + title}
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
func (o *outline) nextBullet() string {
	last := len(o.items) - 1
	bullet := o.items[last].bullet
	n, err := strconv.Atoi(bullet[:len(bullet)-1])
	if err != nil || last > 0 && o.items[last-1].bullet == bullet {
		return bullet
	}
	return strconv.Itoa(n+1) + bullet[len(bullet)-1:]
}

// childIndent returns what the plan indents a task's text by: a tab or four
// spaces if it does so anywhere, and else the width of the bullet.
func (o *outline) childIndent(style box) string {
	width := len(plainSpaces(style.bullet + style.gap))
	for _, it := range slices.Backward(o.items) {
		if it.end == it.first+1 || width > tabStop {
			continue
		}
		space, _ := cutSpace(o.lines[it.first+1].text)
		if own := strings.TrimPrefix(space, it.indent); own == "\t" || own == "    " {
			return own
		}
	}
	return strings.Repeat(" ", width)
}

// insert puts lines after the last task, or else at the end of the file.
func (o *outline) insert(lines []string) splice {
	if len(o.lines) == 0 {
		return splice{with: strings.Join(lines, "\n") + "\n"}
	}
	next := len(o.lines)
	if n := len(o.items); n > 0 {
		last := o.items[n-1]
		next = last.end
		if spaced := n > 1 && last.first == o.items[n-2].end+1 && isBlank(o.lines[last.first-1].text); spaced {
			lines = slices.Insert(lines, 0, "")
		}
	} else if !isBlank(o.lines[next-1].text) {
		lines = slices.Insert(lines, 0, "")
	}
	// Without a blank line, the text below would run on into the new task.
	if next < len(o.lines) && !isBlank(o.lines[next].text) {
		lines = append(lines, "")
	}
	above := o.lines[next-1]
	if above.eol == "" {
		lines = slices.Insert(lines, 0, "")
	}
	eol := cmp.Or(above.eol, o.lines[0].eol, "\n")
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
