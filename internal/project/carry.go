package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/lists"
)

// carry is a merge of work whose base was sent back. Git shows a task's whole side of a conflict, and a driver
// such as union keeps it, so either would bring along the refused lines around the task's own.
type carry struct {
	git.Merge
	repo      *git.Repo
	own, onto string
}

// withoutBase takes out of a merge the lines that the work has only from its base, and that onto lacks.
func (t Trees) withoutBase(merge git.Merge, base, own, onto string) (git.Merge, error) {
	theirs, theirsErr := t.repo.Changes(base, own)
	ours, err := t.repo.Changes(base, onto)
	if err := cmp.Or(theirsErr, err); err != nil {
		return merge, err
	}
	landed, files := map[string]git.Entry{}, map[string]git.Sides{}
	for _, c := range ours {
		landed[c.Path] = c.New
	}
	for _, c := range theirs {
		if isPlain(landed[c.Path]) {
			files[c.Path] = git.Sides{Base: c.Old, Ours: landed[c.Path], Theirs: c.New}
		}
	}
	for _, file := range merge.Conflicts { // these follow renames
		files[file] = merge.Sides[file]
	}
	c := carry{merge, t.repo, own, onto}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if s := files[file]; err == nil && isPlain(s.Base) && isPlain(s.Theirs) && (isPlain(s.Ours) || s.Ours.ID == "") {
			err = c.mend(file, s)
		}
	}
	return c.Merge, err
}

func isPlain(e git.Entry) bool { return strings.HasPrefix(e.Mode, "100") }

// mend leaves a file with the branch's lines and the task's own. Only in a list are they joined with no agent.
func (c *carry) mend(file string, s git.Sides) (err error) {
	inConflict := slices.Contains(c.Conflicts, file)
	rule, err := c.repo.MergeRule(c.Merge, file)
	if err != nil || !inConflict && rule == "" {
		return err
	}
	plain, err := c.repo.Diff3(s)
	switch {
	case err != nil:
		return err
	case s.Ours.ID == "" && (plain == nil || len(plain.Hunks) == 0 || len(ownSide(plain.Hunks[0])) == 0):
		c.Tree, err = c.repo.Amend(c.Tree, []git.Change{git.Change{Path: file, New: s.Theirs}.Removal()})
		return err
	case plain == nil, len(plain.Hunks) == 0 && (inConflict || rule == "union"):
		return nil
	}
	added, onlyAdds := additions(plain)
	if joined, ok := lists.Join(file, added); ok && onlyAdds && rule == "" && c.InContents(file) {
		c.Merge, err = c.repo.Resolved(c.Merge, file, []byte(joined))
		return err
	}
	lines := plain.Render(c.marked)
	switch {
	case inConflict:
	case rule == "union" && onlyAdds:
		lines = added.Render(func(h git.Hunk) []string { return slices.Concat(h.Ours, h.Theirs) })
	default:
		if leaks, err := c.leaks(file, s.Base, lines); err != nil || !leaks && rule != "union" {
			return err
		}
		c.Conflicts = append(slices.Clip(c.Conflicts), file)
	}
	c.Tree, err = c.repo.ReplaceFile(c.Tree, file, []byte(strings.Join(lines, "")))
	return err
}

// leaks reports whether a driver has kept a line of the base that is not among those allowed.
func (c *carry) leaks(file string, base git.Entry, allowed []string) (bool, error) {
	was, wasErr := c.repo.ReadBlob(base.ID)
	merged, err := c.repo.ReadFile(c.Tree, file)
	extra := without(slices.Collect(strings.Lines(string(merged))), allowed)
	return len(without(extra, slices.Collect(strings.Lines(string(was))))) < len(extra), cmp.Or(wasErr, err)
}

func (c *carry) marked(h git.Hunk) []string {
	return slices.Concat([]string{"<<<<<<< " + c.onto + "\n"}, h.Ours, []string{"=======\n"}, ownSide(h),
		[]string{">>>>>>> " + c.own + "\n"})
}

// ownSide is the task's side of a conflict, less the lines that the branch has dropped.
func ownSide(h git.Hunk) []string { return without(h.Theirs, without(h.Base, h.Ours)) }

// without takes each of the others out of lines once.
func without(lines, others []string) []string {
	count := map[string]int{}
	for _, line := range others {
		count[line]++
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		count[line]--
		return count[line] >= 0
	})
}

// additions gives each conflict no base, and as its second side what the task added to that.
// It reports whether adding is all that the task did.
func additions(c *git.Conflicted) (_ *git.Conflicted, onlyAdds bool) {
	added, onlyAdds := &git.Conflicted{Start: c.Start}, true
	for _, h := range c.Hunks {
		own := git.Hunk{Ours: h.Ours, After: h.After}
		for _, line := range h.Theirs {
			if len(h.Base) > 0 && h.Base[0] == line {
				h.Base = h.Base[1:]
			} else {
				own.Theirs = append(own.Theirs, line)
			}
		}
		added.Hunks, onlyAdds = append(added.Hunks, own), onlyAdds && len(h.Base) == 0
	}
	return added, onlyAdds
}
