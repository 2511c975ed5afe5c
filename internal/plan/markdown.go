package plan

import (
	"strings"

	"ralph/internal/text"
)

// markdown is the native format: each outermost box is a task.
type markdown struct {
	*outline
}

func (*markdown) name() string { return Native }

func (md *markdown) read(doc *document) {
	for i, it := range md.items {
		e := md.entry(doc, it)
		if i > 0 && e.needsLine == 0 && !doc.opts.Independent {
			e.after = []*entry{doc.entries[i-1]}
		}
		doc.entries = append(doc.entries, e)
		if next := it.end; next < len(md.lines) && isSetting(md.lines[next].text) {
			key, _ := cutSetting(md.lines[next].text)
			doc.warn(next+1, "%s: has no effect here: indent it under its task", key)
		}
	}
	md.groupByHeading(doc)
	md.readRest(doc, `a task is a bullet, then [ ], [x] or [-], then a title, as in "- [ ] Add login"`)
}

func (md *markdown) entry(doc *document, it item) *entry {
	e := md.boxEntry(it)
	e.ID, e.Title = cutID(text.Line(it.title, 0))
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
			doc.warn(i+1, "%s: has no effect here: "+
				"make it a bullet directly under its task, outside any code or HTML", key)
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
