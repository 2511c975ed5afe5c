package viz

import (
	"fmt"
	"strings"
	"unicode"

	"ralph/internal/core"
	"ralph/internal/status"
	"ralph/internal/text"
)

const captionWidth = 48

// fills are light, for black text.
var fills = map[core.Status]string{
	core.Done: "#d3f0d3", core.Skipped: "#e4e4e4", core.Ready: "#ffffff",
	core.Running: "#cfe8fb", core.Verifying: "#cfe8fb", core.Blocked: "#fdf2cc", core.Failed: "#f9d0d0",
}

// caption is the lines in a task's box, each escaped.
func caption(t status.TaskStatus, escape func(string) string) []string {
	lines := []string{escape(text.Line(t.ID, 0)) + ": " + escape(cut(t.Title, 2*captionWidth)), t.Label()}
	notes := why(t)
	if waitsOnTasks(t) {
		notes = append(notes, cut(t.Reason, longestCause))
	}
	for _, note := range notes {
		for _, line := range wrap(note, captionWidth) {
			lines = append(lines, escape(line))
		}
	}
	return lines
}

// Mermaid returns the whole graph as a Mermaid flowchart.
func Mermaid(s status.Status) string {
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	number := map[string]int{} // an id may be one of Mermaid's own words, such as "end"
	for i, t := range s.Tasks {
		number[t.ID] = i + 1
		fmt.Fprintf(&b, "  n%d[\"%s\"]\n", i+1, strings.Join(caption(t, escapeMermaid), "<br>"))
	}
	for _, t := range s.Tasks {
		for _, need := range t.Needs {
			fmt.Fprintf(&b, "  n%d --> n%d\n", number[need], number[t.ID])
		}
	}
	for i, t := range s.Tasks {
		fmt.Fprintf(&b, "  style n%d fill:%s,color:#000\n", i+1, fills[t.State])
	}
	return b.String()
}

// escapeMermaid writes punctuation as entity codes, since even a quoted label
// is read for HTML, Markdown, icons, maths and directives.
func escapeMermaid(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,-()", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	// Mermaid takes any line that holds "direction TB" for that statement.
	return strings.ReplaceAll(b.String(), "direction ", "direction#32;")
}

// Graphviz reads HTML entities in plain labels too.
var escapeDOT = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace

// DOT returns the whole graph for Graphviz.
func DOT(s status.Status) string {
	name := func(id string) string { return `"` + escapeDOT(text.Line(id, 0)) + `"` }
	var b strings.Builder
	b.WriteString("digraph plan {\n  node [shape=box, style=\"rounded,filled\"];\n")
	for _, t := range s.Tasks {
		fmt.Fprintf(&b, "  %s [label=\"%s\", fillcolor=%q];\n",
			name(t.ID), strings.Join(caption(t, escapeDOT), `\n`), fills[t.State])
	}
	for _, t := range s.Tasks {
		for _, need := range t.Needs {
			fmt.Fprintf(&b, "  %s -> %s;\n", name(need), name(t.ID))
		}
	}
	return b.String() + "}\n"
}
