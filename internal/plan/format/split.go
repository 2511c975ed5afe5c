package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// Split writes a task's parts where it stands, and has it need the last of them. They have its settings but not its
// checks. It keeps its id, so all that needed it still does. No other format can say that a task is to be checked last.
func Split(path string, data []byte, opts graph.Options, id string, titles []string) ([]byte, []string, error) {
	doc, f := read(path, data, opts)
	md, native := f.(*markdown)
	at := slices.IndexFunc(doc.Tasks, func(e *graph.Entry) bool { return e.ID == id })
	switch {
	case doc.Fault != nil:
		return nil, nil, doc.Fault
	case !native:
		return nil, nil, fmt.Errorf("a %s plan has no place for parts (see ralph convert)", doc.Format)
	case opts.BySection || at < 0:
		return nil, nil, errors.New("the plan is built by section")
	}
	whole, item := doc.Tasks[at], md.Items[at]
	part := graph.Task{
		Needs: whole.Needs, Gate: whole.Gate, Allow: whole.Allow,
		Agent: whole.Agent, Model: whole.Model, BestOf: whole.BestOf,
	}
	var ids, lines []string
	for n := 1; len(ids) < len(titles); n++ {
		partID := fmt.Sprint(id, ".", n)
		if slices.ContainsFunc(doc.Entries, func(e *graph.Entry) bool { return graph.FoldID(e.ID) == graph.FoldID(partID) }) {
			continue
		}
		title := partID + ": " + text.Line(titles[len(ids)], 0)
		lines = append(lines, md.RenderLike(item.Box, title, "", settingLines(part))...)
		ids, part.Needs = append(ids, partID), []string{partID}
	}
	parts := textfile.Insert(md.Lines[item.First].Start, strings.Join(lines, doc.EOL())+doc.EOL())
	for _, needs := range md.waysToNeed(item, part.Needs, doc.EOL()) {
		out := doc.Apply(append(needs, parts)...)
		if after := Read(path, out, opts); gainsParts(doc, after, at, ids) {
			return out, ids, nil
		}
	}
	return nil, nil, errors.New("the plan would not read back with those parts in it")
}

// waysToNeed returns the changes that could give a task other needs, and leave its description as it is.
func (md *markdown) waysToNeed(it outline.Item, needs []string, eol string) (ways [][]textfile.Splice) {
	setting := settingLines(graph.Task{Needs: needs})
	var rewrites []textfile.Splice
	for i := it.First + 1; i < it.End; i++ {
		line := md.Lines[i]
		if key, value := cutSetting(line.Text); key == "needs" && md.Places[i] == outline.InProse {
			from := line.Start + strings.LastIndex(line.Text, value)
			rewrites = append(rewrites, textfile.Splice{From: from, To: from + len(value), With: strings.Join(needs, ", ")})
		}
	}
	if rewrites != nil {
		return append(ways, rewrites)
	}
	added := eol + md.RenderLike(it.Box, "", "", setting)[1]
	for _, line := range []textfile.Line{md.Lines[it.End-1], md.Lines[it.First]} {
		ways = append(ways, []textfile.Splice{textfile.Insert(line.Start+len(line.Text), added)})
	}
	return ways
}

// gainsParts reports whether after is before with parts ahead of one task, and every task still says what it did.
func gainsParts(before, after *graph.Document, at int, ids []string) bool {
	if after.Fault != nil || !after.Native() || len(after.Tasks) != len(before.Tasks)+len(ids) || after.Link() != nil {
		return false
	}
	tasks := after.List()
	same := func(a, b graph.Task) bool {
		return a.ID == b.ID && a.Digest == b.Digest && a.Gate == b.Gate && slices.Equal(a.Verify, b.Verify)
	}
	return slices.EqualFunc(tasks[at:at+len(ids)], ids, func(t graph.Task, id string) bool { return t.ID == id }) &&
		slices.Contains(tasks[at+len(ids)].Needs, ids[len(ids)-1]) &&
		slices.EqualFunc(slices.Concat(tasks[:at], tasks[at+len(ids):]), before.List(), same)
}
