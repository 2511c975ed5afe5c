package git

import (
	"os"
	"path"
	"slices"
	"strings"

	"ralph/internal/glob"
)

// IsAttributes reports whether a change is to a file that gives others their attributes.
func IsAttributes(c Change) bool { return path.Base(c.Path) == ".gitattributes" }

// MergeRule returns the merge attribute that a file had in a merge, or "" if it had none.
func (o *Objects) MergeRule(m Merge, path string) (rule string, err error) {
	err = o.withMergeRules(m.ours, func() ([]string, error) { return []string{path}, nil }, func(c Cmd) error {
		rules, err := mergeRules(c, []string{path})
		rule = rules[path]
		return err
	})
	return rule, err
}

// withMergeRules calls use with a Cmd that knows the merge attributes that a commit gives to some
// files. Git takes attributes from the checkout, which may be behind, sparse or on another branch.
// Where both have a rule for a file, the checkout's wins.
func (o *Objects) withMergeRules(commit string, files func() ([]string, error), use func(Cmd) error) error {
	changes, err := o.Changes("HEAD", commit)
	if err == nil && !slices.ContainsFunc(changes, IsAttributes) && !o.isSparse() {
		return use(o.cmd)
	}
	paths, err := files()
	if err != nil {
		return err
	}
	return o.cmd.WithConfig("core.sparseCheckout=false").WithScratchIndex(func(c Cmd, index string) error {
		if err := c.Run("read-tree", commit); err != nil {
			return err
		}
		rules, err := mergeRules(c, paths, "--cached")
		if err != nil {
			return err
		}
		var lines strings.Builder
		for path, rule := range rules {
			attribute := "merge=" + rule
			switch rule {
			case "set":
				attribute = "merge"
			case "unset":
				attribute = "-merge"
			}
			lines.WriteString(quote(glob.Literal([]string{path})[0]) + " " + attribute + "\n")
		}
		file := index + ".attributes"
		if err := os.WriteFile(file, []byte(lines.String()), 0o600); err != nil {
			return err
		}
		return use(o.cmd.WithConfig("core.attributesFile=" + file))
	})
}

// mergeRules returns the merge attribute of each of the files that has one.
func mergeRules(c Cmd, paths []string, flags ...string) (map[string]string, error) {
	fields, err := c.WithFields(paths).Fields(append([]string{"check-attr", "-z", "--stdin", "merge"}, flags...)...)
	rules := map[string]string{}
	for answer := range slices.Chunk(fields, 3) {
		if len(answer) == 3 && answer[2] != "unspecified" {
			rules[answer[0]] = answer[2]
		}
	}
	return rules, err
}
