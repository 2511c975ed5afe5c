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
		"headings on both":     {"CHANGES.md", "- old\n", "- a\n## A\n", "", "- b\n## B\n", "", refused},
		"an edit":              {"CHANGELOG.md", "", "- a\n", "- old\n", "- b\n", "", refused},
		"items in a document":  {"README.md", "- old\n", "- a\n  more\n", "", "- b\n", "", "- old\n- a\n  more\n- b\n"},
		"prose":                {"README.md", "", "Use a.\n", "", "Use b.\n", "", refused},
		"a fenced block":       {"README.md", "```yaml\n", "- a\n", "", "- b\n", "```\n", refused},
		"code":                 {"history.py", "", "- a\n", "", "- b\n", "", refused},
		"a script":             {"bin/changelog", "#!/bin/sh\n", "a\n", "", "b\n", "", refused},
		"ignore rules":         {".gitignore", "old\n", "a\n", "", "b\n", "", "old\na\nb\n"},
		"an exception":         {".gitignore", "old\n", "*.a\n", "", "!b.a\n", "", refused},
		"two packages":         {"requirements.txt", "old\n", "a==1\n", "", "b\n", "", "old\na==1\nb\n"},
		"two versions":         {"requirements.txt", "old\n", "a==1\n", "", "A==2\n", "", refused},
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
