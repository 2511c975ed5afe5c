package pulls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"ralph/internal/config"
	"ralph/internal/forge"
	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/publish"
	"ralph/internal/remote"
	"ralph/internal/status"
	"ralph/internal/wake"
)

// Site is the repository that takes a build's pull requests, as the forge and as git reach it.
type Site struct {
	// Account words how tasks stand, in Markdown.
	Account func(status.Status) string
	// Tell is where notices go.
	Tell     func(string)
	Warnings []string

	env        *project.Env
	forge      forge.Forge
	repo       forge.Repository
	own        forge.Forge // has the branches
	fork       string      // its name, unless it is the repository itself
	push, base *remote.Remote
	orders     bool // the forge says who has write access

	fetching  sync.Mutex
	fetched   map[string]string // by the ref that keeps it, a commit with all its history
	ancestors sync.Map          // two commits → whether the first has the second
}

// Connect finds the forge behind the remote, and fails if the token or git could not do what the flags ask.
func Connect(ctx context.Context, env *project.Env, tell func(string)) (*Site, error) {
	name, err := remote.For(env.Repo, env.Branch)
	if err != nil {
		return nil, err
	}
	s := &Site{Tell: tell, env: env, fetched: map[string]string{}}
	s.push, _ = remote.Named(env.Repo, name)
	address := cmp.Or(remote.URL(env.Repo, name), name)
	named, err := forge.Open(ctx, forge.Options{Config: env.Config.Forge, Remote: address, Environ: os.Environ()})
	if err != nil {
		return nil, err
	}
	return s, s.patiently(ctx, func() error {
		if err := s.locate(ctx, named, address); err != nil {
			return final(err)
		}
		err := s.check(ctx)
		if errors.Is(err, forge.ErrNotFound) { // Gitea may have yet to take in the first push
			return err
		}
		return final(err)
	})
}

// Describe says where pull requests go.
func (s *Site) Describe() string {
	if s.fork != "" {
		return s.repo.URL + ", from " + s.fork
	}
	return s.repo.URL
}

// locate settles which repository has the branches, and which takes the pull requests.
func (s *Site) locate(ctx context.Context, named forge.Forge, address string) (err error) {
	if s.repo, err = named.Repository(ctx); err != nil {
		return err
	}
	s.forge, s.own, s.base, s.fork = named, named, s.push, ""
	own, pushedTo := s.repo, s.repoAt(address)
	switch configured := s.env.Config.Forge.Repo != ""; {
	case configured && pushedTo != "" && !strings.EqualFold(pushedTo, s.repo.Name):
		other, err := named.In(pushedTo).Repository(ctx)
		if err != nil && !errors.Is(err, forge.ErrNotFound) {
			return err
		} else if strings.EqualFold(other.Parent, s.repo.Name) {
			own, s.own = other, named.In(pushedTo)
		}
	// Another repository's labels give no orders, unless the clone shows that its user works on it.
	case !configured && own.Parent != "" && (s.env.Flags.Label == "" || s.remoteOf(own.Parent) != ""):
		s.forge = named.In(own.Parent)
		if s.repo, err = s.forge.Repository(ctx); err != nil {
			return err
		}
	}
	if own.Name != s.repo.Name {
		before, after, _ := strings.Cut(strings.ToLower(address), strings.ToLower(own.Name))
		beside := address[:len(before)] + s.repo.Name + address[len(address)-len(after):]
		s.fork = own.Name
		s.base, _ = remote.Named(s.env.Repo, cmp.Or(s.remoteOf(s.repo.Name), beside))
	}
	if !own.CanPush {
		return fmt.Errorf("the token's user may not push to %s. Ask for write access, or fork it and push there:\n"+
			"git remote add fork URL && git config remote.pushDefault fork", own.Name)
	}
	if s.Warnings = nil; own.NoWorkflows && strings.HasPrefix(address, "http") {
		s.Warnings = []string{"the token cannot push to .github/workflows; to allow that: gh auth refresh -s workflow"}
	}
	return nil
}

func (s *Site) repoAt(address string) string {
	at, _ := config.Forge{}.Locate(address) // it gives the name even where it finds no forge
	return at.Repo
}

// remoteOf returns the name of the clone's remote for a repository, or "".
func (s *Site) remoteOf(repo string) string {
	names, _ := s.env.Repo.Cmd.Line("remote")
	for name := range strings.FieldsSeq(names) {
		if strings.EqualFold(s.repoAt(remote.URL(s.env.Repo, name)), repo) {
			return name
		}
	}
	return ""
}

func (s *Site) check(ctx context.Context) error {
	flags := s.env.Flags
	uses := forge.Uses{Orders: flags.Follow || flags.Label != "", Issues: flags.Label != ""}
	err := s.forge.Check(ctx, uses)
	if errors.Is(err, forge.ErrAccess) && s.fork != "" && uses.Orders && !uses.Issues {
		s.Warnings = append(s.Warnings, "comments will be left to you, as their authors' access is not known: "+err.Error())
		uses.Orders = false
		err = s.forge.Check(ctx, uses)
	}
	if s.orders = uses.Orders; err != nil {
		return err
	}
	if err := s.push.TryPush(ctx); err != nil {
		if remote.IsOutage(err) {
			return err
		}
		return fmt.Errorf("git cannot push to %s, for which it needs a key or a credential helper: %w", s.push.Name, err)
	}
	return nil
}

func (s *Site) tellOutage(err error) { s.Tell("waiting for the forge: " + err.Error()) }

// finalError is one for which patiently makes no second try, unless it is an outage.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

func final(err error) error {
	if err == nil {
		return nil
	}
	return finalError{err}
}

// patiently waits out any outage. Other failures get a few more tries, as most
// are races: with a person's push, or with a forge that has yet to take in ours.
func (s *Site) patiently(ctx context.Context, try func() error) error {
	const mostTries, longestWait = 5, time.Minute
	for wait, tries, told := 250*time.Millisecond, 1, false; ; wait = min(2*wait, longestWait) {
		err := forge.Persist(ctx, forge.SystemClock{}, s.tellOutage, try)
		_, isFinal := errors.AsType[finalError](err)
		_, byForge := errors.AsType[*forge.Error](err)
		switch {
		case err == nil || ctx.Err() != nil:
			return err
		case !byForge && remote.IsOutage(err):
			if !told {
				s.tellOutage(err)
			}
			told = true
		case isFinal, tries == mostTries, errors.Is(err, forge.ErrAccess), errors.Is(err, publish.ErrRefused),
			errors.Is(err, remote.ErrHook), errors.Is(err, remote.ErrUnpushed):
			return err
		default:
			tries++
		}
		if err := wake.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// keeper names the ref that keeps what was fetched of a base or of a head.
func (s *Site) keeper(role, branch string) string {
	return remote.Published(s.push.Name) + role + "-" + project.SafeName(branch)
}

// fetch brings the tip of a remote's branch into this clone, unless it is the commit that is known to be here.
// The user's tracking branches stay as they are.
func (s *Site) fetch(ctx context.Context, from *remote.Remote, role, branch, tip, here string) error {
	ref := s.keeper(role, branch)
	s.fetching.Lock()
	defer s.fetching.Unlock()
	if tip == "" || s.fetched[ref] == tip {
		return nil
	}
	if tip != here {
		if err := from.Fetch(ctx, git.Heads+branch); err != nil {
			return err
		} else if !s.env.Repo.Has(tip) {
			return fmt.Errorf("%s was rewritten while it was being fetched", branch)
		}
	}
	s.fetched[ref] = tip
	from.Remember(ref, tip)
	return nil
}

// forget drops what was fetched of a branch whose pull request is over. ralph's own work stays on the local branch.
func (s *Site) forget(branch string) {
	ref := s.keeper("head", branch)
	s.fetching.Lock()
	defer s.fetching.Unlock()
	delete(s.fetched, ref)
	_, _ = s.env.Repo.Cmd.Line("update-ref", "-d", ref) // one that stays does no harm
}

// contains saves a poll from starting git for what cannot change.
func (s *Site) contains(tip, commit string) bool {
	if _, known := s.ancestors.Load([2]string{tip, commit}); known {
		return true
	}
	has := commit != "" && s.env.Repo.Contains(tip, commit)
	if has { // a no may be git's failure
		s.ancestors.Store([2]string{tip, commit}, true)
	}
	return has
}

// writers tells who may give orders. It serves one look at the forge, as access can be taken away.
type writers struct {
	site  *Site
	known map[string]bool
}

func (s *Site) writers() writers { return writers{s, map[string]bool{}} }

func (w writers) has(ctx context.Context, user string) (can bool, err error) {
	can, known := w.known[user]
	if !known {
		if can, err = w.site.forge.CanWrite(ctx, user); err == nil {
			w.known[user] = can
		}
	}
	return can, err
}

// wrote reports whether all of a comment's text is a writer's, and not ralph's own.
func (w writers) wrote(ctx context.Context, c forge.Comment) (bool, error) {
	if c.Key != "" || c.Body == "" {
		return false, nil
	}
	can, err := w.has(ctx, c.Author)
	if can && c.Editor != "" {
		return w.has(ctx, c.Editor)
	}
	return can, err
}
