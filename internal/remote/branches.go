package remote

import (
	"context"
	"fmt"

	"ralph/internal/git"
)

// Tip returns the commit that a branch is at there, or "" if there is no such branch.
func (r *Remote) Tip(ctx context.Context, branch string) (string, error) {
	refs, err := r.List(ctx, git.Heads+branch)
	return refs[git.Heads+branch], err
}

const fetchedRefs = "refs/ralph/fetched/"

// Published starts the refs of commits that came from a forge, and so are nobody's to keep from one of its remotes.
func Published(name string) string { return fmt.Sprintf("%s%x/", fetchedRefs, name) }

// Swap points one of ralph's own refs at a commit, but only if it is still at another. An empty one means no ref.
func (r *Remote) Swap(ctx context.Context, ref, from, to string) error {
	return push(ctx, r.repo, r.Name, append([]string{"--force-with-lease=" + ref + ":" + from}, ownRefFlags...),
		to+":"+ref)
}

// TryPush fails if git may not push there at all. It sends nothing.
func (r *Remote) TryPush(ctx context.Context) error {
	return push(ctx, r.repo, r.Name, append([]string{"--dry-run", "--no-verify"}, ownRefFlags...), "HEAD:refs/ralph/try")
}

// TryBranch fails if any rule covers a branch that is yet to be made, even one that allows
// pushes. It deletes the branch on condition that there is none, so it changes nothing.
func (r *Remote) TryBranch(ctx context.Context, branch string) error {
	return r.Swap(ctx, git.Heads+branch, "", "")
}
