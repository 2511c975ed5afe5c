package lists

import (
	"slices"
	"strings"
	"testing"

	"ralph/internal/git"
)

func TestOnlyAdditionsToAListAreJoined(t *testing.T) {
	const refused = "refused"
	for name, c := range map[string]struct{ file, before, ours, base, theirs, after, want string }{
		"at the top": {"CHANGELOG.md", "# Log\n\n", "- a\n", "", "- b\n", "- old\n", "# Log\n\n- b\n- a\n- old\n"},
		"at the end": {"docs/NEWS", "old\n", "a\n", "", "b\n", "", "old\na\nb\n"},
		"the same new heading": {
			"CHANGES.md", "", "## Next\n- a\n\n", "", "## Next\n- b\n\n", "## 1\n", "## Next\n- b\n- a\n\n## 1\n",
		},
		"beside a new heading": {"CHANGES.md", "- old\n", "## Fixed\n- a\n", "", "- b\n", "", "- old\n- b\n## Fixed\n- a\n"},
		"headings on both":     {"CHANGES.md", "- old\n", "- a\n## A\n", "", "- b\n## B\n", "- older\n", refused},
		"the same headings": {
			"CHANGELOG.md", "## Next\n\n", "### A\n\n- a\n\n### B\n\n- x\n\n", "", "### B\n\n- y\n\n### A\n\n- b\n\n",
			"## 1\n", "## Next\n\n### B\n\n- y\n- x\n\n### A\n\n- b\n- a\n\n## 1\n",
		},
		"other headings below the same": {
			"CHANGELOG.md", "", "## Next\n\n### A\n- a\n\n", "", "## Next\n\n### B\n- b\n\n", "## 1\n",
			"## Next\n\n### B\n- b\n\n### A\n- a\n\n## 1\n",
		},
		"other headings at the end": {
			"CHANGELOG.md", "## Next\n", "\n### A\n- a\n", "", "\n### B\n- b\n", "", "## Next\n\n### A\n- a\n\n### B\n- b\n",
		},
		"a release meanwhile": {
			"CHANGELOG.md", "## Next\n\n", "## 2\n\n", "", "- b\n", "- old\n", "## Next\n\n- b\n\n## 2\n\n- old\n",
		},
		"a section beside a release": {
			"CHANGELOG.md", "## Next\n", "## 2\n### A\n- a\n", "", "### A\n- b\n", "",
			"## Next\n### A\n- b\n## 2\n### A\n- a\n",
		},
		"underlined headings": {
			"CHANGES.rst", "", "2\n===\n\nA\n~~~\n- a\n\n", "", "2\n===\n\nB\n~~~\n- b\n\nA\n~~~\n- c\n\n", "1\n===\n",
			"2\n===\n\nB\n~~~\n- b\n\nA\n~~~\n- c\n- a\n\n1\n===\n",
		},
		"a comment in an entry's code": {
			"CHANGES.md", "- old\n", "- a\n```\n# x\n```\n", "", "- b\n```\n# x\n```\n", "",
			"- old\n- a\n```\n# x\n```\n- b\n```\n# x\n```\n",
		},
		"paragraphs":            {"NEWS", "Old.\n", "\nA.\n", "", "\nB.\n", "", "Old.\n\nA.\n\nB.\n"},
		"a new list":            {"README.md", "# Uses\n", "\n- a\n", "", "\n- b\n", "", "# Uses\n\n- a\n- b\n"},
		"a nested list":         {"README.md", "- x\n", "    - a\n", "", "    - b\n", "", "- x\n    - a\n    - b\n"},
		"an indented block":     {"README.md", "Use:\n\n    steps:\n", "    - a\n", "", "    - b\n", "", refused},
		"a directive":           {"use.rst", ".. code-block:: yaml\n\n  steps:\n", "  - a\n", "", "  - b\n", "", refused},
		"a literal block":       {"use.rst", "Use::\n\n", "  - a\n", "", "  - b\n", "", refused},
		"a listing":             {"use.adoc", "[source]\n----\n", "- a\n", "", "- b\n", "----\n", refused},
		"a fence in a fence":    {"README.md", "````\n```\n", "- a\n", "", "- b\n", "", refused},
		"two spellings":         {"requirements.txt", "old\n", "a_b==1\n", "", "a-b==2\n", "", refused},
		"a folder of them":      {"requirements/dev.txt", "old\n", "a\n", "", "b\n", "", "old\na\nb\n"},
		"an edit":               {"CHANGELOG.md", "", "- a\n", "- old\n", "- b\n", "", refused},
		"items in a document":   {"README.md", "- old\n", "- a\n  more\n", "", "- b\n", "", "- old\n- a\n  more\n- b\n"},
		"prose":                 {"README.md", "", "Use a.\n", "", "Use b.\n", "", refused},
		"a fenced block":        {"README.md", "```yaml\n", "- a\n", "", "- b\n", "```\n", refused},
		"code":                  {"history.py", "", "- a\n", "", "- b\n", "", refused},
		"a script":              {"bin/changelog", "#!/bin/sh\n", "a\n", "", "b\n", "", refused},
		"a script with a BOM":   {"bin/Changes", "\ufeff#!/bin/sh\n", "a\n", "", "b\n", "", refused},
		"two new scripts":       {"bin/Changes", "", "#!/bin/sh\na\n", "", "#!/bin/sh\nb\n", "", refused},
		"a script with no mark": {"bin/release-notes", "set -e\n", "a\n", "", "b\n", "", refused},
		"data":                  {"tests/history.txt", "1\n", "2\n", "", "3\n", "", refused},
		"a fixture":             {"a/testdata/CHANGELOG.md", "", "- a\n", "", "- b\n", "", refused},
		"items in lower case":   {"changes.txt", "- old\n", "- a\n", "", "- b\n", "", "- old\n- a\n- b\n"},
		"Debian's":              {"debian/changelog", "old\n", "p (2)\n", "", "p (3)\n", "", "old\np (2)\np (3)\n"},
		"front matter":          {"a.md", "---\nsteps:\n", "  - a\n", "", "  - b\n", "---\n", refused},
		"after front matter": {
			"a.md", "---\na: b\n---\n- x\n", "- a\n", "", "- b\n", "", "---\na: b\n---\n- x\n- a\n- b\n",
		},
		"one version's":     {"CHANGELOG-1.x.md", "", "## A\n- a\n", "", "## A\n- b\n", "", "## A\n- a\n- b\n"},
		"one language's":    {"NEWS.pt-BR.md", "", "A.\n", "", "B.\n", "", "A.\nB.\n"},
		"a page on history": {"history-api.md", "", "A.\n", "", "B.\n", "", refused},
		"MDX":               {"CHANGELOG.mdx", "", "## A\n- a\n", "", "## A\n- b\n", "", "## A\n- a\n- b\n"},
		"code in MDX":       {"CHANGELOG.mdx", "export const x = {\n", "  a: 1,\n", "", "  a: 2,\n", "}\n", refused},
		"Org": {
			"CHANGES.org", "", "* 2\n** A\n- a\n", "", "* 2\n** B\n- b\n", "* 1\n", "* 2\n** B\n- b\n** A\n- a\n* 1\n",
		},
		"code in Org":  {"CHANGES.org", "#+begin_src sh\n", "a\n", "", "b\n", "#+end_src\n", refused},
		"ignore rules": {".gitignore", "old\n", "a\n", "", "b\n", "", "old\na\nb\n"},
		"an exception": {".gitignore", "old\n", "*.a\n", "", "!b.a\n", "", refused},
		"two packages": {"requirements.txt", "old\n", "a==1\n", "", "b\n", "", "old\na==1\nb\n"},
		"two versions": {"requirements.txt", "old\n", "a==1\n", "", "A==2\n", "", refused},
	} {
		lines := func(s string) []string { return slices.Collect(strings.Lines(s)) }
		hunk := git.Hunk{Ours: lines(c.ours), Base: lines(c.base), Theirs: lines(c.theirs), After: lines(c.after)}
		got, ok := Join(c.file, &git.Conflicted{Start: lines(c.before), Hunks: []git.Hunk{hunk}})
		if !ok {
			got = refused
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
