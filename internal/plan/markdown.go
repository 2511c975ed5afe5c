package plan

import (
	"math"
	"strings"
	"unicode/utf8"

	"ralph/internal/text"
)

// markdown is the native format: each outermost box is a task.
type markdown struct {
	*outline
}

func (*markdown) name() string { return "markdown" }

func (md *markdown) read(doc *document) {
	md.outline = newOutline(doc.text)
	for _, it := range md.items {
		doc.entries = append(doc.entries, md.entry(doc, it))
	}
	gaps := md.gaps()
	doc.context = md.context(doc, gaps)
	md.warnOfStrays(doc, gaps)
}

func (md *markdown) entry(doc *document, it item) *entry {
	e := &entry{markAt: md.lines[it.first].start + len(it.indent+it.bullet+it.gap+"[")}
	e.Line, e.Mark = it.first+1, it.mark
	e.ID, e.Title = cutID(text.Line(it.title, 0))
	if e.Title == "" {
		doc.fail(e.Line, "this task has no title: say what is to be done")
	}
	var body []string
	for i := it.first + 1; i < it.end; i++ {
		if !md.readSetting(doc, e, i, it.end) {
			body = append(body, md.lines[i].text)
		}
	}
	e.Body = dedentBody(body, indentOf(it.indent))
	return e
}

// readSetting applies line i to the task if it is a setting. The task ends before line end.
func (md *markdown) readSetting(doc *document, e *entry, i, end int) bool {
	key, value := cutSetting(md.lines[i].text)
	set, known := settings[key]
	switch place := md.places[i]; {
	case key == "":
		return false
	case !known:
		if near := text.Suggest(key, settingKeys); near != "" && place == inProse {
			doc.warn(i+1, "%s: is not a setting, so it is part of the description%s", key, near)
		}
		return false
	case place != inProse:
		if place != inExample && place != inQuote {
			doc.warn(i+1, "%s: has no effect here: make it a bullet directly under its task, outside any code or HTML", key)
		}
		return false
	}
	if key == "needs" && e.needsLine == 0 {
		e.needsLine = i + 1
	}
	if value == "" {
		doc.fail(i+1, "%s: has no value: put one on the same line", key)
	} else if i+1 < end && wraps(key, value, md.lines[i].text, md.lines[i+1].text) {
		doc.fail(i+1, "%s: runs on to the next line: keep it on one line, or repeat the key", key)
	} else if err := set(&e.Task, value); err != nil {
		doc.fail(i+1, "%s: %v", key, err)
	}
	return true
}

// wraps reports whether a setting seems to go on in the next line. Taking only
// its first line would silently run half of a command.
func wraps(key, value, this, next string) bool {
	if key != "verify" && key != "needs" || strings.HasSuffix(value, "`") {
		return false
	}
	_, rest := cutSpace(next)
	bullet, _ := cutBullet(rest)
	return strings.HasSuffix(value, ` \`) || rest != "" && bullet == "" && indentOf(next) > indentOf(this)
}

// dedentBody removes the indentation common to the lines that are indented
// beyond the task's bullet.
func dedentBody(lines []string, bulletColumn int) string {
	width := math.MaxInt
	for _, s := range lines {
		if indent := indentOf(s); indent > bulletColumn && !isBlank(s) {
			width = min(width, indent)
		}
	}
	for i, s := range lines {
		lines[i] = dedent(s, width)
	}
	return joinLines(lines)
}

// context joins the text between the tasks, with one blank line wherever tasks stood.
func (md *markdown) context(doc *document, gaps []span) string {
	var pieces []string
	for n, gap := range gaps {
		var lines []string
		for i := gap.first; i < gap.end; i++ {
			if md.places[i] != inFrontMatter {
				lines = append(lines, strings.TrimRight(md.lines[i].text, " \t"))
			}
		}
		piece := joinLines(lines)
		if piece == "" {
			continue
		}
		pieces = append(pieces, piece)
		if key, _ := cutSetting(lines[0]); n > 0 && settings[key] != nil {
			doc.warn(gap.first+1, "%s: has no effect here: indent it under its task", key)
		}
	}
	return strings.Join(pieces, "\n\n")
}

var boxMarks = map[Mark]string{Open: " ", Done: "x", Skipped: "-"}

func (md *markdown) mark(e *entry, m Mark) splice {
	l := md.lines[e.Line-1]
	_, size := utf8.DecodeRuneInString(l.text[e.markAt-l.start:])
	return splice{from: e.markAt, to: e.markAt + size, with: boxMarks[m]}
}
