package project

import (
	"cmp"
	"path"
	"slices"

	"ralph/internal/git"
	"ralph/internal/lists"
	"ralph/internal/manifest"
	"ralph/internal/text"
	"ralph/internal/toolchain"
	"ralph/internal/work"
)

// joinLists settles the conflicts that are two additions to a list or to a manifest's dependencies,
// unless the repository has its own rule for the file.
func (t Trees) joinLists(merge git.Merge, err error) (git.Merge, error) {
	for _, file := range merge.Conflicts {
		if err != nil || !merge.InContents(file) || !lists.MayHold(file) && !manifest.Is(file) {
			continue
		}
		rule, ruleErr := t.repo.MergeRule(merge, file)
		conflicted, mergeErr := t.repo.Diff3(merge.Sides[file])
		if err = cmp.Or(ruleErr, mergeErr); err != nil || rule != "" || conflicted == nil {
			continue
		}
		joined, ok, joinErr := t.joinFile(file, merge.Sides[file], conflicted)
		if err = joinErr; ok && err == nil {
			merge, err = t.repo.Resolved(merge, file, []byte(joined))
		}
	}
	return merge, err
}

func (t Trees) joinFile(file string, s git.Sides, c *git.Conflicted) (joined string, ok bool, err error) {
	read := blobs{repo: t.repo}
	switch {
	case !manifest.Is(file):
		joined, ok = lists.Join(file, c)
	case isPlain(s.Base):
		joined, ok = manifest.Join(file, read.text(s.Base.ID), read.text(s.Ours.ID), read.text(s.Theirs.ID), c)
	}
	return joined, ok, read.err
}

// foldHeadings has once a heading that both sides have added to a changelog, at places that do not conflict.
func (t Trees) foldHeadings(merge git.Merge, ours, theirs string) (git.Merge, error) {
	changes, err := t.repo.Changes(ours, merge.Tree)
	for _, c := range changes {
		if err != nil || !isPlain(c.New) || !lists.IsChangelog(c.Path) || slices.Contains(merge.Conflicts, c.Path) {
			continue
		}
		read := blobs{repo: t.repo}
		merged := read.text(c.New.ID)
		folded := lists.Fold(c.Path, merged, read.text(ours+":"+c.Path), read.text(theirs+":"+c.Path))
		if err = read.err; err != nil || folded == merged {
			continue
		}
		var rule string
		if rule, err = t.repo.MergeRule(merge, c.Path); err == nil && rule == "" {
			merge.Tree, err = t.repo.ReplaceFile(merge.Tree, c.Path, []byte(folded))
		}
	}
	return merge, err
}

// A Relocker runs commands on a tree's files, and returns what the given files
// then hold, or nil if a command fails. Onto is the commit that the tree is based on.
type Relocker func(onto, tree string, commands, files []string) ([][]byte, error)

// relockOnce gives the same lock files each time that a candidate is built, so that its checks stand.
func (e *Env) relockOnce(merge git.Merge, ours string, theirs work.Work) (git.Merge, error) {
	tree, err := e.Repo.TreeOf(ours)
	if err != nil || e.Relock == nil {
		return merge, err
	}
	if known, ok := e.relocked.Load(tree + theirs.Commit); ok {
		return known.(git.Merge), nil
	}
	if merge, err = e.relock(merge, ours, theirs); err == nil && len(merge.Conflicts) == 0 {
		e.relocked.Store(tree+theirs.Commit, merge)
	}
	return merge, err
}

// relock has their tools write the lock files again, if nothing else is in conflict.
func (e *Env) relock(merge git.Merge, ours string, theirs work.Work) (_ git.Merge, err error) {
	start, commands := merge.Tree, []string{}
	for _, file := range merge.Conflicts {
		tool, known := toolchain.LockerOf(e.Repo.Files(merge.Tree), file)
		if !known || !merge.InContents(file) {
			return merge, nil
		}
		commands = append(commands, "cd "+text.Quote("./"+path.Dir(file))+" && { "+tool.Command+"; }")
		data, err := e.Repo.ReadFile(merge.Tree, file)
		if err != nil {
			return merge, err
		}
		// Carried work is no longer whole on its side, and a merge of both sides would keep what a revert takes back.
		if tool.ReadsMarkers && git.HasMarkers(data) && !theirs.Carried && !theirs.Reverts {
			continue
		}
		// The tool starts from our side, and learns of theirs only through the manifests.
		changes, err := e.Repo.Changes(theirs.Base, theirs.Commit)
		isManifest := func(c git.Change) bool { return path.Base(c.Path) == tool.Manifest }
		if err != nil || !slices.ContainsFunc(changes, isManifest) {
			return merge, err
		}
		if data, err = e.Repo.ReadBlob(merge.Sides[file].Ours.ID); err == nil {
			start, err = e.Repo.ReplaceFile(start, file, data)
		}
		if err != nil {
			return merge, err
		}
	}
	written, err := e.Relock(ours, start, commands, merge.Conflicts)
	if err != nil || written == nil || slices.ContainsFunc(written, git.HasMarkers) {
		return merge, err
	}
	for i, file := range merge.Conflicts {
		if merge, err = e.Repo.Resolved(merge, file, written[i]); err != nil {
			break
		}
	}
	return merge, err
}
