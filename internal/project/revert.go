package project

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/lists"
)

// finishRevert takes a commit's entries out of lists to which others have added since. The union driver
// reports no conflict and keeps the lines, so a file that it leaves unreverted is in conflict. Others are trusted.
func (t Trees) finishRevert(merge git.Merge) (git.Merge, error) {
	bare, err := t.repo.WithoutDrivers(merge)
	for _, file := range bare.Conflicts {
		if s := bare.Sides[file]; err == nil && isPlain(s.Ours) && isPlain(s.Theirs) {
			merge, err = t.revertFile(merge, file, s)
		}
	}
	return merge, err
}

func (t Trees) revertFile(merge git.Merge, file string, s git.Sides) (git.Merge, error) {
	inConflict := slices.Contains(merge.Conflicts, file)
	rule, ruleErr := t.repo.MergeRule(merge, file)
	plain, err := t.repo.Diff3(s)
	if err = cmp.Or(ruleErr, err); err != nil {
		return merge, err
	}
	if plain != nil && (rule == "" && merge.InContents(file) || rule == "union" && !inConflict) {
		if rest, ok := lists.Remove(file, plain, rule == "union"); ok {
			return t.repo.Resolved(merge, file, []byte(rest))
		}
	}
	if inConflict || rule != "union" {
		return merge, nil
	}
	reverted, err := t.isReverted(merge.Tree+":"+file, s)
	if !reverted {
		merge.Conflicts = append(slices.Clip(merge.Conflicts), file)
	}
	return merge, err
}

// isReverted reports whether a merged file has lost each line that their side takes out, and has those it restores.
func (t Trees) isReverted(merged string, s git.Sides) (bool, error) {
	read := blobs{repo: t.repo}
	lines := func(id string) []string { return strings.Split(read.text(id), "\n") } // the last may have no end
	base, ours, theirs, result := lines(s.Base.ID), lines(s.Ours.ID), lines(s.Theirs.ID), lines(merged)
	kept, missing := without(without(base, theirs), without(ours, result)), without(without(theirs, base), result)
	return strings.TrimSpace(strings.Join(slices.Concat(kept, missing), "")) == "", read.err
}
