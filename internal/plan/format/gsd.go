package format

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/plan/freeform"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// gsd is a plan of Get Shit Done's: <task> elements among text that is no valid XML. That tool marks no task, and takes
// a plan with a SUMMARY.md beside it for done. So a tick is a status attribute, which it ignores.
type gsd struct {
	from int // where the first task starts
	end  int // where the last one ends
}

var (
	gsdOpening = text.Regexp(`(?i)^[ \t]*<task((?:\s[^<>]*)?)>`)
	gsdClosing = text.Regexp(`(?i)</task>`)
	gsdContent = text.Regexp(`(?i)<(name|action|what-built|decision)>`)
	gsdStatus  = text.Regexp(`(?i)\sstatus\s*=\s*["']([^"']*)["']`)
	gsdPerson  = text.Regexp(`(?i)\stype\s*=\s*["']?(checkpoint|manual)`)
	gsdName    = text.Regexp(`(?is)<(?:name|n|title)>(.*?)</(?:name|n|title)>`)
	gsdOther   = text.Regexp(`(?is)\s(?:name|title)="([^"]+)"|<(?:what-built|decision|action)>(.*?)</`)
	gsdNumber  = text.Regexp(`(?i)^task\s+(\d[\w.]*?)\s*[:.–—-]\s+`)
	gsdOutput  = text.Regexp(`(?is)<output>.*?</output>`)
	gsdOwn     = text.Regexp(`(?is)<execution_context>.*?</execution_context>|</?tasks>`)
)

// firstGSDTask returns where the first <task> starts that is no example and no part of a box, or -1.
func firstGSDTask(doc *graph.Document, o *outline.Outline) int {
	for i, l := range o.Lines {
		if !strings.Contains(l.Text, "<") || o.Places[i] == outline.InExample || !gsdOpening().MatchString(l.Text) {
			continue
		}
		above := outline.StartingIn(o.Outermost, outline.Span{End: i})
		if n := len(above); n > 0 && i < above[n-1].End {
			continue
		}
		if gsdContent().MatchString(doc.Text[l.Start:]) {
			return l.Start
		}
		break
	}
	return -1
}

func (g *gsd) read(doc *graph.Document) {
	var context []string
	marked, n := false, 1
	for _, l := range textfile.SplitLines(doc.Text) {
		tag := gsdOpening().FindStringSubmatchIndex(l.Text)
		if l.Start < max(g.from, g.end) || tag == nil {
			continue
		}
		start := l.Start + tag[1]
		closing := gsdClosing().FindStringIndex(doc.Text[start:])
		if closing == nil {
			doc.Fail(l.Number, "this task is never closed: end it with </task>")
			break
		}
		inner := plainLines(doc.Text[start : start+closing[0]])
		if slices.ContainsFunc(strings.Split(inner, "\n"), gsdOpening().MatchString) {
			doc.Fail(l.Number, "this task is not closed before the next: end it with </task>")
		}
		e := gsdEntry(l, tag[2], tag[3], inner)
		context, g.end = append(context, doc.Text[g.end:l.Start]), start+closing[1]
		if freeform.IsPlaceholder(e.Title) {
			doc.Omit(l.Number, "element", "it is left from a template")
			continue
		}
		if e.ID = cmp.Or(e.ID, strconv.Itoa(n)); !strings.HasPrefix(e.ID, strconv.Itoa(n)+".") { // a part takes no number
			n++
		}
		marked = marked || gsdStatus().MatchString(l.Text[tag[2]:tag[3]])
		doc.Entries = append(doc.Entries, e)
	}
	rest := plainLines(strings.Join(append(context, doc.Text[g.end:]), ""))
	doc.Context = textfile.Paragraphs(strings.Split(gsdOwn().ReplaceAllString(gsdOutput().ReplaceAllString(rest, ""), ""),
		"\n\n")...)
	// The summary says that the whole plan is done, so only the last turn is asked for it.
	for _, e := range slices.Backward(doc.Entries) {
		if e.Gate == "" {
			e.Body = textfile.Paragraphs(e.Body, gsdOutput().FindString(rest))
			break
		}
	}
	doc.Waves = graph.InTurn(doc.Entries)
	// Once a task has a mark, the summary may be an agent's, which proves nothing.
	if doc.Opts.Summarized && !marked {
		whole := &graph.Entry{Task: graph.Task{Title: graph.Whole, Line: 1}, Written: graph.Done, Binds: true}
		for _, e := range doc.Entries {
			whole.Adopt(e)
			e.Written = "" // so that to reopen it is to write that
		}
		doc.Entries = append(doc.Entries, whole)
	}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func plainLines(s string) string { return lineEnds.Replace(s) }

// gsdEntry reads the task whose attributes are l.Text[from:to].
func gsdEntry(l textfile.Line, from, to int, inner string) *graph.Entry {
	e, attributes := &graph.Entry{Written: graph.Open}, l.Text[from:to]
	if m := gsdName().FindStringSubmatch(inner); m != nil {
		e.Title, inner = text.Line(html.UnescapeString(m[1]), 0), strings.Replace(inner, m[0], "", 1)
	} else if m := gsdOther().FindStringSubmatch(attributes + inner); m != nil {
		e.Title = text.Line(html.UnescapeString(m[1]+m[2]), 72)
	}
	if m := gsdNumber().FindStringSubmatch(e.Title); m != nil {
		e.ID, e.Title = m[1], e.Title[len(m[0]):]
	}
	lines := strings.Split(textfile.JoinLines(strings.Split(inner, "\n")), "\n")
	indent := textfile.IndentOf(lines[0])
	for i, s := range lines {
		lines[i] = textfile.Dedent(s, indent)
	}
	e.Line, e.Body = l.Number, textfile.JoinLines(lines)
	e.Asks = new(e.Body)
	if gsdPerson().MatchString(attributes) {
		e.Gate, e.Allow.NoChange, e.Title = "manual", true, cmp.Or(e.Title, "Checkpoint")
	}
	status := gsdStatus().FindStringSubmatchIndex(attributes)
	if status != nil {
		e.Written = cmp.Or(commonStatuses.markOf(attributes[status[2]:status[3]]), graph.Open)
	}
	e.Write = func(m graph.Mark) []textfile.Splice {
		word := commonStatuses[m][0]
		if status != nil {
			return []textfile.Splice{l.Replace(from+status[2], from+status[3], word)}
		}
		return []textfile.Splice{l.Replace(to, to, ` status="`+word+`"`)}
	}
	return e
}

func (g *gsd) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace
	task := "\n\n<task type=\"auto\">\n  <name>Task " + d.ID + ": " + escape(d.Title) + "</name>\n  <action>" +
		escape(cmp.Or(d.Body, d.Title)) + "</action>\n</task>"
	return []textfile.Splice{textfile.Insert(g.end, strings.ReplaceAll(task, "\n", doc.EOL()))}, inOrderOnly(doc, d)
}
