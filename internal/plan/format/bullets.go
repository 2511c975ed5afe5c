package format

import (
	"path/filepath"
	"strings"

	"ralph/internal/plan/freeform"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// bullets is a list of things to do that has no boxes: each outermost item is a task.
type bullets struct {
	*outline.Outline
	found []outline.Bullet
}

var todoFile = text.Regexp(`(?i)^(to.?dos?|tasks)(\.\w+)?$`)

// findBullets returns nil unless the file is such a list and can be read in no other way.
func findBullets(doc *graph.Document, o *outline.Outline) *bullets {
	found, otherwise := outline.Bullets(o, todoFile().MatchString(filepath.Base(doc.Path)))
	if otherwise != "" { // no Doubt, so that another plan beside these notes is still found
		doc.Warn(o.Number(found[0].First), "the bullets may be tasks, or %s put [ ] after the bullet of each task",
			otherwise)
	}
	if len(found) == 0 || otherwise != "" {
		return nil
	}
	return &bullets{o, found}
}

func (b *bullets) read(doc *graph.Document) {
	doc.Unmarked = true
	for _, item := range b.found {
		line := b.Lines[item.First]
		if item.Aside {
			doc.Omit(line.Number, "bullet", "its heading or label says that it is done, or is no work")
			continue
		}
		it := outline.Item{Span: item.Span}
		e := &graph.Entry{Written: graph.Open, NoSkip: true}
		e.ID, e.Title = graph.CutID(text.Line(item.Title, 0))
		e.Line, e.Body = line.Number, boxBody(doc, b.Outline, it)
		if item.Done {
			e.Written = graph.Done
		} else if outline.DoneSign().MatchString(item.Title) {
			doc.Warn(line.Number, "this task is taken as open: if it is done, end its line with%s", freeform.DoneSuffix)
		}
		e.Write = func(m graph.Mark) []textfile.Splice {
			_, _, rest := outline.CutBullet(line.Text)
			_, rest = textfile.CutSpace(rest)
			from, end := len(line.Text)-len(rest), len(strings.TrimRight(line.Text, " \t"))
			if m == graph.Open {
				return []textfile.Splice{line.Replace(from, end, item.Title)}
			}
			return []textfile.Splice{line.Replace(end, end, freeform.DoneSuffix)}
		}
		b.Items, doc.Entries = append(b.Items, it), append(doc.Entries, e)
	}
	doc.Waves = graph.InTurn(doc.Entries)
	freeform.WarnOfClaims(doc, b.Outline, doc.Entries)
	b.GroupByHeading(doc)
	b.ReadRest(doc, "here each task is a plain bullet")
}

func (b *bullets) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	indent, bullet := "", "-"
	if n := len(b.Items); n > 0 {
		indent, bullet, _ = outline.CutBullet(b.Lines[b.Items[n-1].First].Text)
	}
	lines := []string{indent + bullet + " " + d.ID + ": " + d.Title}
	if d.Body != "" { // fenced, its boxes and headings stay text
		for s := range strings.SplitSeq(outline.Fenced(d.Body), "\n") {
			lines = append(lines, strings.TrimRight(indent+strings.Repeat(" ", len(bullet)+1)+s, " "))
		}
	}
	return []textfile.Splice{b.Insert(lines)}, inOrderOnly(doc, d)
}
