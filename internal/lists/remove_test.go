package lists

import (
	"slices"
	"strings"
	"testing"

	"ralph/internal/git"
)

func TestAnUndoRemovesOnlyItsOwnEntries(t *testing.T) {
	const refused, log = "refused", "CHANGELOG.md"
	for name, c := range map[string]struct{ file, before, ours, own, after, want string }{
		"between others":    {log, "# Log\n\n", "- c\n- a\n- b\n", "- a\n", "", "# Log\n\n- c\n- b\n"},
		"its blank line":    {log, "## 2\n\n", "- b\n- a\n\n", "- a\n\n", "## 1\n", "## 2\n\n- b\n\n## 1\n"},
		"a paragraph":       {"NEWS", "", "A.\n\nB.\n\n", "A.\n\n", "Old.\n", "B.\n\nOld.\n"},
		"the last one":      {"NEWS", "Old.\n", "\nB.\n\nA.\n", "\nA.\n", "", "Old.\n\nB.\n"},
		"a shared heading":  {log, "", "## 2\n\n- b\n- a\n\n", "## 2\n\n- a\n\n", "## 1\n", "## 2\n\n- b\n\n## 1\n"},
		"an underlined one": {"NEWS.rst", "", "2\n===\n- a\n- b\n", "2\n===\n- a\n", "", "2\n===\n- b\n"},
		"a heading of its own": {
			log, "", "## 2\n\n### A\n\n- a\n\n### B\n\n- b\n\n", "## 2\n\n### A\n\n- a\n\n", "## 1\n",
			"## 2\n\n### B\n\n- b\n\n## 1\n",
		},
		"a comment in its code": {log, "", "- a\n```\n# x\n```\n- b\n", "- a\n```\n# x\n```\n", "", "- b\n"},
		"a repeated line":       {log, "", "- b\n  more\n- a\n  more\n", "- a\n  more\n", "", "- b\n  more\n"},
		"a release":             {log, "## Next\n", "- b\n## 2\n", "## 2\n", "- old\n", "## Next\n- b\n- old\n"},
		"a release, added to":   {log, "## Next\n", "## 2\n- b\n", "## 2\n", "", refused},
		"another's line in it":  {log, "", "- a\n  - b\n", "- a\n", "", refused},
		"another's line after":  {log, "", "- a\nand more\n", "- a\n", "", refused},
		"a shared label":        {"NEWS", "", "Version 2\n\n* a\n* b\n", "Version 2\n\n* a\n", "", refused},
		"a label of its own":    {"NEWS", "", "New\n* a\n\nFixed\n* b\n", "New\n* a\n\n", "", "Fixed\n* b\n"},
		"a row":                 {"x.md", "|n|\n|-|\n", "|a|\n|b|\n", "|a|\n", "", "|n|\n|-|\n|b|\n"},
		"a table's head":        {"x.md", "", "|n|\n|-|\n|a|\n|b|\n", "|n|\n|-|\n|a|\n", "", refused},
		"reworded":              {log, "", "- A\n- b\n", "- a\n", "", refused},
		"there twice":           {log, "", "- a\n## 2\n- a\n", "- a\n", "", refused},
		"a package":             {"requirements.txt", "old\n", "a\nb\n", "a\n", "", "old\nb\n"},
		"prose":                 {"README.md", "", "Use a.\nThen b.\n", "Use a.\n", "", refused},
		"code":                  {"a.py", "", "- a\n- b\n", "- a\n", "", refused},
	} {
		lines := func(s string) []string { return slices.Collect(strings.Lines(s)) }
		hunk := git.Hunk{Ours: lines(c.ours), Base: lines(c.own), After: lines(c.after)}
		got, ok := Remove(c.file, &git.Conflicted{Start: lines(c.before), Hunks: []git.Hunk{hunk}}, false)
		if !ok {
			got = refused
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
