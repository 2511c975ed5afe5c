// Package format reads each kind of plan and adds tasks to it. A new format is one file, and one case in detect.
package format

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
	"ralph/internal/text"
)

// A format reads and extends one kind of plan file. It works on decoded text.
type format interface {
	// read fills in the document's entries, order and context. It reports faults to the document and carries on, so
	// that a faulty plan can still be ticked.
	read(doc *graph.Document)
	// add returns ways to write the draft, best first, or why the format cannot hold it.
	add(doc *graph.Document, d Draft) ([]textfile.Splice, error)
}

// Read reads as much of a plan as it can, in whichever format it is.
func Read(path string, data []byte, opts graph.Options) *graph.Document {
	doc, _ := read(path, data, opts)
	return doc
}

func read(path string, data []byte, opts graph.Options) (doc *graph.Document, f format) {
	doc = &graph.Document{Opts: opts}
	if parts, isFolder := textfile.SplitFolder(data); isFolder && len(data) <= textfile.MaxBytes {
		doc.File, doc.Format, f = &textfile.File{Path: path, Text: string(data)}, "backlog", &backlog{parts: parts}
	} else {
		var ok bool
		if doc.File, ok = textfile.Decode(path, data); ok {
			doc.Format, f = detect(doc)
		}
	}
	if f != nil {
		f.read(doc)
		doc.AssignIDs()
		readParts(doc, f)
		doc.FindTasks()
	}
	return doc, f
}

var (
	jsonStart   = text.Regexp(`^\s*(\{\s*["}]|\[\s*\{)`)
	yamlTasks   = text.Regexp(`(?i)^\s*["']?tasks["']?\s*:(\s|$)`)
	escapedLine = text.Regexp(`\\n\s*([*+-]|#+|\d+\.) `)
	yamlEntry   = text.Regexp(`^\s*-(\s*$|\s+([{&*]|["']?[\w<-]+["']?\s*:))`)
)

// detect tells the format from the content. The file's name only decides whose error to give for a file that is in
// none.
func detect(doc *graph.Document) (name string, f format) {
	file := doc.File
	if jsonStart().MatchString(file.Text) {
		return detectJSON(file)
	}
	lines := textfile.SplitLines(file.Text)
	if len(lines) > textfile.MaxLines {
		file.Fail(lines[textfile.MaxLines].Number, "the plan has over 2,000,000 lines, which is the limit: split it")
		return "", nil
	}
	// No YAML plan has a box at the margin.
	atMargin := func(l textfile.Line) bool { b, ok := outline.ParseBox(l.Text); return ok && b.Indent == "" }
	if !slices.ContainsFunc(lines, atMargin) {
		switch ending := strings.ToLower(path.Ext(file.Path)); {
		case ending != ".md" && slices.ContainsFunc(lines, func(l textfile.Line) bool {
			return strings.Contains(l.Text, "_") && sprintStatus().MatchString(l.Text)
		}):
			return "bmad", bmadSprint{}
		case listsYAMLTasks(lines), ending == ".yaml", ending == ".yml":
			return "ralphy", &ralphy{}
		case textfile.IsBlank(file.Text) && strings.HasPrefix(ending, ".json"):
			file.Fault = fmt.Errorf("%s: %w: the file is empty", file.Path, graph.ErrNoTasks)
			return "", nil
		case ending == ".json", ending == ".jsonl":
			return detectJSON(file)
		}
	}
	if len(lines) <= 2 && doc.Opts.Unit == "" && len(escapedLine().FindAllString(file.Text, 2)) == 2 {
		doc.Doubt = file.Errorf(1, `the plan is one line with \n written in place of its line breaks: `+
			"replace each with a real one, or pass --by box to take it as it is")
	}
	if o := outline.Parse(file, lines); o != nil {
		return detectMarkdown(doc, o)
	}
	return "", nil
}

func listsYAMLTasks(lines []textfile.Line) bool {
	below := false
	for _, l := range lines {
		switch s := strings.TrimSpace(l.Text); {
		case s == "" || s[0] == '#':
		case below && yamlEntry().MatchString(s):
			return true
		default:
			below = len(s) >= len("tasks:") && strings.ContainsAny(s[:2], "tT") && yamlTasks().MatchString(s)
			if below && strings.Contains(s, "[{") {
				return true
			}
		}
	}
	return false
}

// isOtherTools reports whether JSON has the tasks of task-master or ralphy, or the issues of beads.
func isOtherTools(root *value.Value) bool {
	return (root.Has("tasks") && !root.Get("tasks").First().Has("passes") || len(tagsOf(root)) > 0 ||
		root.First().Has("issue_type")) && !root.Has("features")
}

func detectJSON(file *textfile.File) (name string, f format) {
	values := value.ParseJSON(file, 0, len(file.Text), 1)
	if values == nil {
		return "", nil
	}
	root := values[0]
	name = strings.ToLower(path.Base(file.Path))
	first, isFeatures := root.First(), strings.Contains(name, "feature")
	switch {
	case root.Has("userStories"):
		return "prd", &prd{root, root.Get("userStories")}
	case first.Has("passes") && !isFeatures && (first.Has("acceptanceCriteria") || first.Has("title") &&
		!first.Has("steps")):
		return "prd", &prd{stories: root}
	}
	if len(values) == 1 && !root.Has("subtasks") && !root.Has("issue_type") && (isFeatures || !isOtherTools(root)) {
		if list := findFeatures(root, name); list != nil {
			return "features", list
		}
	}
	if tasks := root.Get("tasks"); len(values) == 1 && !root.Has("issue_type") && !root.Has("subtasks") &&
		(tasks == nil || tasks.Kind == value.Object) && len(tagsOf(root)) == 0 {
		if lists := findLists(root); lists != nil {
			return formatOf(root, lists)
		}
	}
	switch {
	case root.Has("id") && root.Has("title") && !root.Has("subtasks") && !root.Has("tasks") && len(tagsOf(root)) == 0,
		root.Has("issue_type"), len(values) > 1:
		return "beads", &beads{issues: values}
	case first.Has("issue_type"):
		return "beads", &beads{issues: root.Items, list: root}
	case root.Get("tasks").First().Has("done") && !root.Get("tasks").First().Has("status"):
		return "subtasks", &subtasks{root, root.Get("tasks")}
	case root.Has("tasks") && isRalphy(root.Get("tasks")):
		return "ralphy", &ralphy{root, []*value.Value{root.Get("tasks")}}
	case root.Has("tasks"), len(tagsOf(root)) > 0:
		return Taskmaster, &taskmaster{root: root}
	case root.Has("subtasks"):
		return "subtasks", &subtasks{root, root.Get("subtasks")}
	case first.Has("done"):
		return "subtasks", &subtasks{list: root}
	}
	file.Fault = fmt.Errorf("%s:%d: %w: this JSON has no userStories, tasks or subtasks, and is no export of beads",
		file.Path, root.Line, graph.ErrNoTasks)
	return "", nil
}
