package engine

import (
	"cmp"
	"slices"

	"ralph/internal/git"
	"ralph/internal/guard"
	"ralph/internal/text"
)

// secretsAmong returns the changes that make a file look like a secret. One that
// did so before, or was only moved, is in the repository already.
func (p *Project) secretsAmong(changes []git.Change) (secrets []git.Change, err error) {
	sizes, err := p.Repo.Sizes(changes)
	isSecret := func(path string, e git.Entry) bool {
		var contents []byte
		if size := sizes[e.ID]; size > 0 && size <= guard.MaxSize {
			var readErr error
			contents, readErr = p.Repo.ReadBlob(e.ID)
			err = cmp.Or(err, readErr)
		}
		return !e.Absent() && guard.IsSecret(path, string(contents))
	}
	for _, c := range changes {
		isSource := func(other git.Change) bool { return other.New.Absent() && other.Old.ID == c.New.ID }
		if isSecret(c.Path, c.New) && !isSecret(c.Path, c.Old) && !slices.ContainsFunc(changes, isSource) {
			secrets = append(secrets, c)
		}
	}
	return secrets, err
}

// withholdSecrets returns a tree less the secrets that it adds to another, and their paths.
func (p *Project) withholdSecrets(from, tree string) (_ string, paths []string, err error) {
	changes, err := p.Repo.Changes(from, tree)
	if err != nil {
		return "", nil, err
	}
	secrets, err := p.secretsAmong(changes)
	if err != nil {
		return "", nil, err
	}
	for i, c := range secrets {
		secrets[i], paths = c.Undone(), append(paths, c.Path)
	}
	tree, err = p.Repo.Amend(tree, secrets)
	return tree, paths, err
}

// cleanKept is how many commits unpublishedSecrets remembers. The branch and the
// landing queue have only a few tips between them.
const cleanKept = 8

// unpublishedSecrets finds the secrets that would be pushed along with a commit.
func (r *Run) unpublishedSecrets(commit string) (secrets []git.Change, err error) {
	l := &r.link
	l.mu.Lock()
	clean := slices.Clone(l.clean)
	l.mu.Unlock()
	if slices.Contains(clean, commit) {
		return nil, nil
	}
	changes, err := r.Repo.Unpublished(commit, l.depot.Remote, clean)
	if err == nil {
		secrets, err = r.secretsAmong(changes)
	}
	if err == nil && secrets == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.clean = append(l.clean[max(0, len(l.clean)-cleanKept+1):], commit)
	}
	return secrets, err
}

// fitToSend returns a turn's base and files as they may be pushed. The secrets
// that it leaves out stay in the desk, since only changes come back.
func (r *Run) fitToSend(j job, base, files string) (_, _ string, err error) {
	files, own, err := r.withholdSecrets(base, files)
	if err != nil {
		return "", "", err
	}
	if own != nil {
		r.observer.Notice(j.Task + "'s worker does not get what looks like a secret, which stays in the work here: " + fileList(own))
	}
	secrets, err := r.unpublishedSecrets(base)
	if err != nil || secrets == nil {
		return base, files, err
	}
	r.warnOnce("history", text.Line(secrets[0].Path, 200)+" looks like a secret, and is in a commit that "+r.link.depot.Remote+" lacks. "+
		"Workers get neither it nor the branch's history. If it may be shared, push the branch.")
	strip := func(tree string) (string, error) {
		var removals []git.Change
		for _, c := range secrets {
			if data, err := r.Repo.ReadFile(tree, c.Path); err != nil || guard.IsSecret(c.Path, string(data)) {
				removals = append(removals, c.Removal())
			}
		}
		return r.Repo.Amend(tree, removals)
	}
	tree, err := r.Repo.TreeOf(base)
	if err == nil {
		tree, err = strip(tree)
	}
	if err == nil {
		base, err = r.Repo.Orphan(tree)
	}
	if err == nil {
		files, err = strip(files)
	}
	return base, files, err
}
