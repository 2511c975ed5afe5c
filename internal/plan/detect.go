package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ralph/internal/text"
)

// Places are where plans usually are, as globs from the top of a repository.
var Places = []string{
	"PLAN.md", "PRD.md", "TODO.md", "IMPLEMENTATION_PLAN.md", ".ralph/fix_plan.md",
	"prd.json", "tasks/prd.json", "scripts/ralph/prd.json",
	"specs/*/tasks.md", ".kiro/specs/*/tasks.md", "docs/plans/*.md",
	".taskmaster/tasks/tasks.json", "tasks/tasks.json",
	"tasks.yaml", ".ralphy/tasks.yaml", BeadsExport, "docs/planning/milestones/*/subtasks.json",
}

var (
	jsonStart = text.Regexp(`^\s*(\{\s*["}]|\[\s*\{)`)
	yamlTasks = text.Regexp(`(?i)^\s*["']?tasks["']?\s*:(\s|$)`)
	yamlEntry = text.Regexp(`^\s*-(\s*$|\s+([{&*]|["']?[\w<-]+["']?\s*:))`)
)

// detect tells the format from the content. The file's name only decides whose
// error to give for a file that is in none.
func detect(doc *document) format {
	if jsonStart().MatchString(doc.text) {
		return detectJSON(doc)
	}
	lines := splitLines(doc.text)
	// No YAML plan has a box at the margin.
	if !slices.ContainsFunc(lines, func(l line) bool { b, ok := parseBox(l.text); return ok && b.indent == "" }) {
		switch ending := strings.ToLower(path.Ext(doc.path)); {
		case listsYAMLTasks(lines), ending == ".yaml", ending == ".yml":
			return &ralphy{}
		case isBlank(doc.text) && strings.HasPrefix(ending, ".json"):
			doc.fault = fmt.Errorf("%s: %w: the file is empty", doc.path, ErrNoTasks)
			return nil
		case ending == ".json", ending == ".jsonl":
			return detectJSON(doc)
		}
	}
	if !doc.fitsParser(lines) {
		return nil
	}
	return detectMarkdown(newOutline(lines))
}

func listsYAMLTasks(lines []line) bool {
	below := false
	for _, l := range lines {
		switch s := strings.TrimSpace(l.text); {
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

func detectJSON(doc *document) format {
	values := doc.parseJSON(0, len(doc.text), 1)
	if values == nil {
		return nil
	}
	root := values[0]
	switch first := root.first(); {
	case root.has("userStories"):
		return &prd{root, root.get("userStories")}
	case first.has("passes"):
		return &prd{stories: root}
	case root.has("id") && root.has("title") && !root.has("subtasks") && !root.has("tasks"),
		root.has("issue_type"), len(values) > 1:
		return &beads{issues: values}
	case first.has("issue_type"):
		return &beads{issues: root.items, list: root}
	case root.has("tasks") && isRalphy(root.get("tasks")):
		return &ralphy{root: root}
	case root.has("tasks"), len(tagsOf(root)) > 0:
		return &taskmaster{root: root}
	case root.has("subtasks"):
		return &subtasks{root, root.get("subtasks")}
	case first.has("done"):
		return &subtasks{list: root}
	}
	doc.fault = fmt.Errorf("%s:%d: %w: this JSON has no userStories, tasks or subtasks, and is no export of beads",
		doc.path, root.line, ErrNoTasks)
	return nil
}

func detectMarkdown(o *outline) format {
	most := func(matches func(title string) bool) bool {
		n := 0
		for _, it := range o.outermost {
			if matches(it.title) {
				n++
			}
		}
		return 2*n > len(o.outermost)
	}
	switch {
	case most(func(title string) bool { id, _ := cutID(title); return id != "" }), o.hasNativeSettings():
	case most(specKitTitle().MatchString):
		return &specKit{o}
	case o.hasTaskSections():
		return &ralphex{outline: o}
	case most(func(title string) bool {
		return kiroTitle().MatchString(title) && strings.Contains(strings.Fields(title)[0], ".")
	}):
		return &kiro{o}
	}
	return &markdown{o}
}

// hasNativeSettings looks for the settings that no other format would have as prose.
func (o *outline) hasNativeSettings() bool {
	isProse := func(word string) bool { return word != "none" && !isID(word) }
	for _, it := range o.outermost {
		for i := it.first + 1; i < it.end; i++ {
			key, value := cutSetting(o.lines[i].text)
			switch {
			case o.places[i] != inProse:
			case key == "gate" && setGate(&Task{}, value) == nil,
				key == "needs" && !slices.ContainsFunc(words(value), isProse):
				return true
			}
		}
	}
	return false
}
