package project

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/lists"
)

// carry is a merge of work whose base was sent back. Git shows a task's whole side of a conflict, and a driver
// such as union keeps it, so either would bring along the refused lines around the task's own.
type carry struct {
	git.Merge
	repo            *git.Repo
	base, own, onto string
}

// withoutBase takes out of a merge the lines that the work has only from its base, and that onto lacks.
func (t Trees) withoutBase(merge git.Merge, base, own, onto string) (git.Merge, error) {
	bare, err := t.repo.WithoutDrivers(merge)
	c := carry{merge, t.repo, base, own, onto}
	for _, file := range bare.Conflicts {
		s := bare.Sides[file]
		if err == nil && isPlain(s.Base) && isPlain(s.Theirs) && (isPlain(s.Ours) || s.Ours.ID == "") {
			err = c.mend(file, s)
		}
	}
	for _, r := range bare.Renames {
		if err == nil {
			err = c.mendRename(r, bare.Sides)
		}
	}
	return c.Merge, err
}

func isPlain(e git.Entry) bool { return strings.HasPrefix(e.Mode, "100") }

// mend leaves a file with the branch's lines and the task's own. Only in a list are they joined with no agent.
func (c *carry) mend(file string, s git.Sides) (err error) {
	inConflict := slices.Contains(c.Conflicts, file)
	rule, ruleErr := c.repo.MergeRule(c.Merge, file)
	plain, err := c.repo.Diff3(s)
	switch err = cmp.Or(ruleErr, err); {
	case err != nil:
		return err
	case s.Ours.ID == "" && (plain == nil || len(plain.Hunks) == 0 || len(ownSide(plain.Hunks[0])) == 0):
		c.Tree, err = c.repo.Amend(c.Tree, []git.Change{git.Change{Path: file, New: s.Theirs}.Removal()})
		return err
	case plain == nil && !inConflict: // nothing tells what a driver has kept of a binary file
		c.addConflict(file)
		c.Tree, err = c.repo.Amend(c.Tree, []git.Change{{Path: file, New: s.Ours}})
		return err
	case plain == nil:
		return nil
	}
	added, onlyAdds := additions(plain)
	if joined, ok := lists.Join(file, added); ok && onlyAdds && rule == "" && c.InContents(file) {
		c.Merge, err = c.repo.Resolved(c.Merge, file, []byte(joined))
		return err
	}
	lines := plain.Render(c.marked)
	switch {
	case inConflict && len(plain.Hunks) > 0:
	case !inConflict && rule == "union" && onlyAdds:
		lines = added.Render(func(h git.Hunk) []string { return slices.Concat(h.Ours, h.Theirs) })
	default:
		if leaks, err := c.leaks(file, s.Base, plain.Text(lines)); err != nil || !leaks && (inConflict || rule != "union") {
			return err
		}
		c.addConflict(file)
	}
	c.Tree, err = c.repo.ReplaceFile(c.Tree, file, []byte(plain.Text(lines)))
	return err
}

func (c *carry) addConflict(file string) {
	if !slices.Contains(c.Conflicts, file) {
		c.Conflicts = append(slices.Clip(c.Conflicts), file)
	}
}

// mendRename leaves a file whose rename is in conflict under each new name, beside any other file of that name.
func (c *carry) mendRename(r git.Rename, sides map[string]git.Sides) (err error) {
	find := func(tree, file string) git.Entry {
		id, findErr := c.repo.Resolve(tree + ":" + file)
		if err = cmp.Or(err, findErr); c.repo.IsFolder(tree, file) {
			id = ""
		}
		return git.Entry{ID: id}
	}
	ours, theirs := find(c.onto, r.From), find(c.own, r.From) // only a side that kept the old name has one
	s := git.Sides{Base: find(c.base, r.From)}
	s.Ours, s.Theirs = cmp.Or(ours, find(c.onto, r.Ours)), cmp.Or(theirs, find(c.own, r.Theirs))
	if err != nil || s.Ours == s.Base || s.Ours.ID == "" || s.Theirs.ID == "" || !isPlain(sides[r.Theirs].Theirs) {
		return err
	}
	plain, err := c.repo.Diff3(s)
	read := blobs{repo: c.repo, err: err}
	lines := read.lines(s.Ours.ID)
	if plain != nil {
		lines = []string{plain.Text(plain.Render(c.marked))}
	}
	if both := sides[r.Ours]; r.Ours == r.Theirs && ours != theirs && read.err == nil {
		renamed := &both.Ours
		if ours.ID != "" {
			renamed = &both.Theirs
		}
		renamed.ID, read.err = c.repo.WriteBlob([]byte(strings.Join(lines, "")))
		sides[r.Ours] = both // the other file may be a rename to mend too
		lines = c.marked(git.Hunk{Ours: read.lines(both.Ours.ID), Theirs: read.lines(both.Theirs.ID)})
	}
	err = read.err
	for _, file := range []string{r.Ours, r.Theirs} {
		if c.addConflict(file); err == nil {
			c.Tree, err = c.repo.ReplaceFile(c.Tree, file, []byte(strings.Join(lines, "")))
		}
	}
	return err
}

// leaks reports whether a driver has kept a line of the base that is not among those allowed.
func (c *carry) leaks(file string, base git.Entry, allowed string) (bool, error) {
	read := blobs{repo: c.repo}
	was, merged := read.lines(base.ID), read.lines(c.Tree+":"+file)
	extra := without(merged, slices.Collect(strings.Lines(allowed)))
	return len(without(extra, was)) < len(extra), read.err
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
	added, onlyAdds := *c, true
	added.Hunks = nil
	for _, h := range c.Hunks {
		own, adds := lists.Added(h.Base, h.Theirs)
		added.Hunks, onlyAdds = append(added.Hunks, git.Hunk{Ours: h.Ours, Theirs: own, After: h.After}), onlyAdds && adds
	}
	return &added, onlyAdds
}
