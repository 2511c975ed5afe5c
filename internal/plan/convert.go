package plan

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/plan/format"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// Convert returns a plan in the native format, with the same tasks, marks and needs, and the warnings of its reading.
func Convert(file string, data []byte, opts Options) (native string, warnings []string, err error) {
	doc := format.Read(file, data, opts)
	p, err := newPlan(doc, readings)
	if err != nil {
		return "", nil, err
	}
	if p.Format == Native && !opts.Independent && !opts.BySection && opts.Unit == "" {
		return doc.Text, p.Warnings, nil
	}
	var out strings.Builder
	if context := textfile.Paragraphs(p.Context, p.pointerToCompanions()); context != "" {
		out.WriteString(format.NativeContext(text.Clean(context)) + "\n")
	}
	ids := p.nativeIDs()
	var above *graph.Entry
	for i, t := range p.Tasks {
		var section *graph.Entry
		if e := doc.Tasks[i]; e.Group != nil {
			section = e.Section()
		}
		switch {
		case section == above && i > 0:
		case section != nil:
			out.WriteString("\n## " + section.Title + "\n\n")
		case above != nil:
			out.WriteString("\n## " + t.Title + "\n\n")
		default:
			out.WriteString("\n")
		}
		above = section

		needs := t.Needs
		t.ID, t.Body, t.Needs = ids[t.ID], text.Clean(textfile.Paragraphs(t.Body, t.Background())), nil
		if i == 0 && len(needs) > 0 || i > 0 && !slices.Equal(needs, []string{p.Tasks[i-1].ID}) {
			t.Needs = make([]string, len(needs))
			for n, id := range needs {
				t.Needs[n] = ids[id]
			}
		}
		out.WriteString(format.NativeTask(t))
	}
	return strings.TrimLeft(out.String(), "\n"), p.Warnings, nil
}

func (p *Plan) pointerToCompanions() string {
	var files []string
	for _, name := range p.Companions {
		files = append(files, path.Join(path.Dir(p.Path), name))
	}
	if files == nil {
		return ""
	}
	return "For background, read " + text.Or(files...) + ", if present."
}

// nativeIDs gives a digit to each id that has none, since a native id must.
func (p *Plan) nativeIDs() map[string]string {
	ids, taken := make(map[string]string, len(p.Tasks)), make(map[string]bool, len(p.Tasks))
	for _, t := range p.Tasks {
		taken[graph.FoldID(t.ID)] = true
	}
	for _, t := range p.Tasks {
		id := t.ID
		for n := 1; !graph.IsID(id) || len(id) > graph.MaxIDBytes || id != t.ID && taken[graph.FoldID(id)]; n++ {
			id = strings.ToValidUTF8(t.ID[:min(len(t.ID), graph.MaxIDBytes-10)], "") + "-" + strconv.Itoa(n)
		}
		ids[t.ID], taken[graph.FoldID(id)] = id, true
	}
	return ids
}
