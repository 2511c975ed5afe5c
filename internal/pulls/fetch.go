package pulls

import (
	"context"
	"fmt"

	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/remote"
)

// fetch reads where the branch and its base are, and brings their commits into this clone.
func (r *Request) fetch(ctx context.Context) error {
	s, p := r.site, r.pull
	heads, err := s.push.List(ctx, git.Heads)
	if err != nil {
		return err
	}
	bases := heads
	if s.base != s.push {
		if bases, err = s.base.List(ctx, git.Heads+p.Base); err != nil {
			return err
		}
	}
	if r.tip, err = s.env.Repo.Tip(p.Branch); err != nil {
		return err
	}
	base, theirs := bases[git.Heads+p.Base], heads[git.Heads+p.Branch]
	if base == "" {
		return final(fmt.Errorf("%s has no branch %s to start from; push it there first", s.repo.Name, p.Base))
	}
	if err := s.fetch(ctx, s.base, "base", p.Base, base, r.tip); err != nil {
		return err
	}
	if err := s.fetch(ctx, s.push, "head", p.Branch, theirs, r.tip); err != nil {
		return err
	}
	r.base, r.theirs = base, theirs
	return nil
}

// fetchedRef names the ref that keeps what was fetched of a base or of a head.
func (s *Site) fetchedRef(role, branch string) string {
	return remote.Published(s.push.Name) + role + "-" + project.SafeName(branch)
}

// fetch brings the tip of a remote's branch into this clone, unless it is the commit that is known to be here.
// The user's tracking branches stay as they are.
func (s *Site) fetch(ctx context.Context, from *remote.Remote, role, branch, tip, here string) error {
	ref := s.fetchedRef(role, branch)
	if tip == "" || s.fetched[ref] == tip {
		return nil
	}
	if tip != here {
		if err := from.Fetch(ctx, git.Heads+branch); err != nil {
			return err
		}
		if !s.env.Repo.Has(tip) {
			return fmt.Errorf("%s was rewritten while it was being fetched", branch)
		}
	}
	s.fetched[ref] = tip
	from.Remember(ref, tip)
	return nil
}

// forget drops what was fetched of a branch whose pull request is over. ralph's own work stays on the local branch.
func (s *Site) forget(branch string) {
	ref := s.fetchedRef("head", branch)
	delete(s.fetched, ref)
	clear(s.ancestors)                                  // or it would grow for as long as the build runs
	_, _ = s.env.Repo.Cmd.Line("update-ref", "-d", ref) // one that stays does no harm
}

// contains saves a poll from starting git for what cannot change.
func (s *Site) contains(tip, commit string) bool {
	pair := [2]string{tip, commit}
	if !s.ancestors[pair] && commit != "" && s.env.Repo.Contains(tip, commit) { // a no may be git's failure
		s.ancestors[pair] = true
	}
	return s.ancestors[pair]
}
