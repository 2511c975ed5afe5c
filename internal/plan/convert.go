package plan

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/text"
)

// Convert returns a plan in the native format, with the same tasks, marks and
// needs, and the warnings of its reading.
func Convert(file string, data []byte, opts Options) (native string, warnings []string, err error) {
	doc := read(file, data, opts)
	p, err := doc.plan()
	if err != nil {
		return "", nil, err
	}
	if p.Format == Native && opts == (Options{}) {
		return doc.text, p.Warnings, nil
	}
	var out strings.Builder
	if context := paragraphs(p.Context, p.pointerToCompanions()); context != "" {
		out.WriteString(inert(text.Clean(context)) + "\n")
	}
	ids := p.nativeIDs()
	var above *entry
	for i, t := range p.Tasks {
		var section *entry
		if e := doc.tasks[i]; e.parent != nil {
			section = e.section()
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

		d := Draft{
			ID: ids[t.ID], Title: t.Title, Body: text.Clean(paragraphs(t.Body, t.Background())),
			Gate: t.Gate, Verify: t.Verify,
		}
		if i == 0 && len(t.Needs) > 0 || i > 0 && !slices.Equal(t.Needs, []string{p.Tasks[i-1].ID}) {
			d.Needs = make([]string, len(t.Needs))
			for n, id := range t.Needs {
				d.Needs[n] = ids[id]
			}
		}
		out.WriteString(d.native(t))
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
		taken[fold(t.ID)] = true
	}
	for _, t := range p.Tasks {
		id := t.ID
		for n := 1; !isID(id) || len(id) > maxIDBytes || id != t.ID && taken[fold(id)]; n++ {
			id = strings.ToValidUTF8(t.ID[:min(len(t.ID), maxIDBytes-10)], "") + "-" + strconv.Itoa(n)
		}
		ids[t.ID], taken[fold(id)] = id, true
	}
	return ids
}

// native writes a task, with its description fenced if it could be read as more than text.
func (d Draft) native(t Task) (s string) {
	settings := append(d.settings(), t.otherSettings()...)
	for _, body := range d.bodies() {
		s = strings.Join((&outline{}).render(d.ID+": "+d.Title, body, settings), "\n") + "\n"
		if body == "" || readsAs(s, 1) {
			break
		}
	}
	return strings.Replace(s, "[ ]", "["+boxMarks[t.Mark]+"]", 1)
}

func (t Task) otherSettings() (lines []string) {
	for _, setting := range []struct {
		applies bool
		line    string
	}{
		{t.ReadOnly, "access: read"},
		{t.Allow.NoChange, "allow: no-change"},
		{t.Allow.Tests, "allow: tests"},
		{t.Allow.Protected, "allow: protected"},
		{t.Agent != "", "agent: " + t.Agent},
		{t.Model != "", "model: " + t.Model},
	} {
		if setting.applies {
			lines = append(lines, setting.line)
		}
	}
	return lines
}

// inert fences text that would otherwise add tasks, or swallow those below it.
func inert(s string) string {
	if readsAs(s+"\n\n", 0) {
		return s
	}
	return fenced(s)
}

// readsAs reports whether s is native text with so many tasks, after which another can follow.
func readsAs(s string, tasks int) bool {
	doc := read("", []byte(s+"- [ ] end-0: End\n"), Options{})
	return doc.fault == nil && doc.native() && len(doc.report()) == 0 && len(doc.tasks) == tasks+1 &&
		doc.tasks[tasks].ID == "end-0"
}
