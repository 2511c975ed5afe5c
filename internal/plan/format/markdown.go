package format

import (
	"slices"
	"strings"

	"ralph/internal/plan/freeform"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// markdown is the native format: each outermost box is a task.
type markdown struct {
	*freeform.File
	isWritten bool // its ids or settings, or the user, say that its boxes are the tasks
}

// findSettings reports whether a box has a setting that no other format would have as prose, and whether one has any.
func findSettings(o *outline.Outline) (isNative, found bool) {
	isProse := func(word string) bool { return word != "none" && !graph.IsID(word) }
	for _, it := range o.Outermost {
		for i := it.First + 1; i < it.End; i++ {
			line := o.Lines[i].Text
			switch key, value := cutSetting(line); {
			case o.Places[i] != outline.InProse, settings[key] == nil, settings[key](&graph.Task{}, value) != nil:
			case key == "gate", key == "needs" && !slices.ContainsFunc(textfile.Words(value), isProse):
				return true, true
			case key != "needs" && !isSentence(line, key, value):
				found = true
			}
		}
	}
	return false, found
}

func (md *markdown) read(doc *graph.Document) {
	md.Items = slices.DeleteFunc(md.Items, md.IsAside)
	for i, it := range md.Items {
		e := md.BoxEntry(it)
		e.ID, e.Title = graph.CutID(text.Line(it.Title, 0))
		e.Body = md.Body(it, func(line int) bool { return !md.readSetting(doc, e, line, it.End) })
		if i > 0 && e.NeedsLine == 0 && !doc.Opts.Independent {
			e.After = []*graph.Entry{doc.Entries[i-1]}
		}
		doc.Entries = append(doc.Entries, e)
		if next := it.End; next < len(md.Lines) && isSetting(md.Lines[next].Text) {
			key, _ := cutSetting(md.Lines[next].Text)
			doc.Warn(md.Number(next), "%s: has no effect here: indent it under its task", key)
		}
	}
	md.Account(doc.Entries, md.isWritten)
	last := slices.Clone(doc.Entries[max(len(doc.Entries)-1, 0):])
	md.GroupByHeading(doc)
	for _, e := range readUnplanned(doc, md.Outline) {
		if !doc.Opts.Independent {
			e.After, last = last, []*graph.Entry{e}
		}
	}
	md.ReadRest(doc, `a task is a bullet, then [ ], [x] or [-], then a title, as in "- [ ] Add login"`)
}

// readUnplanned adds the boxes of an overview that have no section, and returns them, to be built last. They are
// listed first, since a new task must be the last of the list.
func readUnplanned(doc *graph.Document, o *outline.Outline) (added []*graph.Entry) {
	for _, it := range o.Unplanned {
		e := o.BoxEntry(it)
		e.Title, e.Body = text.Line(it.Title, 0), boxBody(doc, o, it)
		added = append(added, e)
	}
	doc.Entries, o.Items = slices.Concat(added, doc.Entries), append(o.Items, o.Unplanned...)
	slices.SortFunc(o.Items, func(a, b outline.Item) int { return a.First - b.First })
	return added
}

// readSetting applies line i to the task if it is a setting. The task ends before line end.
func (md *markdown) readSetting(doc *graph.Document, e *graph.Entry, i, end int) bool {
	key, value := cutSetting(md.Lines[i].Text)
	set, known := settings[key]
	line := md.Number(i)
	switch place := md.Places[i]; {
	case key == "":
		return false
	case !known:
		if near := text.Suggest(key, settingKeys); near != "" && place == outline.InProse {
			doc.Warn(line, "%s: is not a setting, so it is part of the description%s", key, near)
		}
		return false
	case !md.isWritten && place == outline.InProse && isSentence(md.Lines[i].Text, key, value):
		doc.Warn(line, "%s: reads as a sentence here, so it is part of the description; "+
			"for a setting, write the key in lower case", key)
		return false
	case place != outline.InProse:
		if place != outline.InExample && place != outline.InQuote {
			doc.Warn(line, "%s: has no effect here: "+
				"make it a bullet directly under its task, outside any code or HTML", key)
		}
		return false
	}
	if key == "needs" && e.NeedsLine == 0 {
		e.NeedsLine = line
	}
	if value == "" {
		doc.Fail(line, "%s: has no value: put one on the same line", key)
	} else if i+1 < end && wraps(key, value, md.Lines[i].Text, md.Lines[i+1].Text) {
		doc.Fail(line, "%s: runs on to the next line: keep it on one line, or repeat the key", key)
	} else if err := set(&e.Task, value); err != nil {
		doc.Fail(line, "%s: %v", key, err)
	}
	return true
}

// sentence matches what starts with a word that no program is called, or is capitalized and has only words. "Rscript
// test.R" is a command.
var sentence = text.Regexp(`^(?i:the|that|all|an?|no) |^\p{Lu}\p{Ll}+(,? [\pL\d"'(][\pL\d"')%-]*){2,}[.!]?$`)

// isSentence reports whether a line such as "**Verify:** The page loads" is prose that only starts like a setting.
func isSentence(line, key, value string) bool {
	// One word that is no usable value is more likely a slip.
	isUnusable := strings.Contains(value, " ") && settings[key](&graph.Task{}, value) != nil
	return !strings.Contains(line, key) && (value == "" || sentence().MatchString(value) || isUnusable)
}

// wraps reports whether a setting seems to go on in the next line. Taking only its first line would silently run half
// of a command.
func wraps(key, value, this, next string) bool {
	if key != "verify" && key != "needs" || strings.HasSuffix(value, "`") {
		return false
	}
	_, bullet, rest := outline.CutBullet(next)
	return strings.HasSuffix(value, ` \`) ||
		rest != "" && bullet == "" && textfile.IndentOf(next) > textfile.IndentOf(this)
}

// boxBody returns the text under a box, in a format that has no settings.
func boxBody(doc *graph.Document, o *outline.Outline, it outline.Item) string {
	return o.Body(it, func(i int) bool {
		key, value := cutSetting(o.Lines[i].Text)
		if key == "verify" && o.Places[i] == outline.InProse &&
			(strings.HasPrefix(value, "`") || !isSentence(o.Lines[i].Text, key, value)) {
			doc.Warn(o.Number(i), "verify: is only description in a %s plan: pass the command with --verify",
				doc.Format)
		}
		return true
	})
}

func (md *markdown) add(_ *graph.Document, d Draft) ([]textfile.Splice, error) {
	settings := settingLines(graph.Task{Needs: d.Needs, Verify: d.Verify, Gate: d.Gate})
	return addBox(md.Outline, d.ID+": "+d.Title, d.Body, settings...), nil
}

// NativeTask writes a task in the native format, with its description fenced if it could be read as more than text.
func NativeTask(t graph.Task) (s string) {
	for _, body := range bodies(t.Body) {
		s = strings.Join((&outline.Outline{}).Render(t.ID+": "+t.Title, body, settingLines(t)), "\n") + "\n"
		if body == "" || readsAs(s, 1) {
			break
		}
	}
	return strings.Replace(s, "[ ]", "["+outline.Signs[t.Mark]+"]", 1)
}

// NativeContext fences text that would otherwise add tasks, or swallow those below it.
func NativeContext(s string) string {
	if readsAs(s+"\n\n", 0) {
		return s
	}
	return outline.Fenced(s)
}

// readsAs reports whether s is native text with so many tasks, after which another can follow.
func readsAs(s string, tasks int) bool {
	doc := Read("", []byte(s+"- [ ] end-0: End\n"), graph.Options{})
	return doc.Fault == nil && doc.Native() && len(doc.Report()) == 0 && len(doc.Tasks) == tasks+1 &&
		doc.Tasks[tasks].ID == "end-0"
}
