package pulls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/forge"
	"ralph/internal/project"
	"ralph/internal/remote"
	"ralph/internal/status"
)

// Site is the repository that takes a build's pull requests, as the forge and as git reach it.
// It is not safe for concurrent use.
type Site struct {
	// Account words how tasks stand, in Markdown.
	Account func(status.Status) string
	// Tell is where notices go.
	Tell     func(string)
	Warnings []string

	env          *project.Env
	forge        forge.Forge
	repo         forge.Repository
	own          forge.Forge // has the branches
	fork         string      // its name, unless it is the repository itself
	push, base   *remote.Remote
	knowsWriters bool // the forge says who has write access, so comments can be taken

	fetched   map[string]string  // by the ref that keeps it, a commit with all its history
	ancestors map[[2]string]bool // the pairs of commits of which the first is known to contain the second
}

// Connect finds the forge behind the remote, and fails if the token or git could not do what the flags ask.
func Connect(ctx context.Context, env *project.Env, tell func(string)) (*Site, error) {
	name, err := remote.For(env.Repo, env.Branch)
	if err != nil {
		return nil, err
	}
	s := &Site{Tell: tell, env: env, fetched: map[string]string{}, ancestors: map[[2]string]bool{}}
	s.push, _ = remote.Named(env.Repo, name)
	address := cmp.Or(remote.URL(env.Repo, name), name)
	named, err := s.openForge(ctx, address)
	if err != nil {
		return nil, err
	}
	return s, s.retry(ctx, func() error {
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

// openForge waits for a server of unknown kind only with --follow, which a service may start before the network is
// up. Anyone else is better told at once, as the address may be wrong.
func (s *Site) openForge(ctx context.Context, address string) (opened forge.Forge, err error) {
	open := func() error {
		opened, err = forge.Open(ctx, forge.Options{Config: s.env.Config.Forge, Remote: address, Environ: os.Environ()})
		return err
	}
	if s.env.Flags.Follow {
		err = forge.Persist(ctx, forge.SystemClock{}, s.tellOutage, open)
	} else {
		err = open()
	}
	return opened, err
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
	s.forge, s.own = named, named
	own, pushedTo := s.repo, repoAt(address)
	configured := s.env.Config.Forge.Repo != ""
	switch {
	case configured && pushedTo != "" && !strings.EqualFold(pushedTo, s.repo.Name):
		other, err := named.In(pushedTo).Repository(ctx)
		if err != nil && !errors.Is(err, forge.ErrNotFound) {
			return err
		}
		if strings.EqualFold(other.Parent, s.repo.Name) {
			own, s.own = other, named.In(pushedTo)
		}
	// Another repository's labels give no orders, unless the clone shows that its user works on it.
	case !configured && own.Parent != "" && (s.env.Flags.Label == "" || s.remoteOf(own.Parent) != ""):
		s.forge = named.In(own.Parent)
		if s.repo, err = s.forge.Repository(ctx); err != nil {
			return err
		}
	}
	s.base = s.push
	if own.Name != s.repo.Name {
		s.fork = own.Name
		parent := cmp.Or(s.remoteOf(s.repo.Name), replaceRepo(address, own.Name, s.repo.Name))
		s.base, _ = remote.Named(s.env.Repo, parent)
	}
	if !own.CanPush {
		return fmt.Errorf("the token's user may not push to %s. Ask for write access, or fork it and push there:\n"+
			"git remote add fork URL && git config remote.pushDefault fork", own.Name)
	}
	s.Warnings = nil // those of an earlier try
	if own.NoWorkflows && strings.HasPrefix(address, "http") {
		s.Warnings = []string{"the token cannot push to .github/workflows; to allow that: gh auth refresh -s workflow"}
	}
	return nil
}

// repoAt returns the OWNER/NAME in a remote's address.
func repoAt(address string) string {
	at, _ := config.Forge{}.Locate(address) // it gives the name even where it finds no forge
	return at.Repo
}

// replaceRepo returns the address of another repository on the same host. Names have no case.
func replaceRepo(address, repo, other string) string {
	before, after, _ := strings.Cut(strings.ToLower(address), strings.ToLower(repo))
	return address[:len(before)] + other + address[len(address)-len(after):]
}

// remoteOf returns the name of the clone's remote for a repository, or "".
func (s *Site) remoteOf(repo string) string {
	names, _ := s.env.Repo.Cmd.Line("remote")
	for name := range strings.FieldsSeq(names) {
		if strings.EqualFold(repoAt(remote.URL(s.env.Repo, name)), repo) {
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
	if err != nil {
		return err
	}
	s.knowsWriters = uses.Orders
	err = s.push.TryPush(ctx)
	if err != nil && !remote.IsOutage(err) {
		return fmt.Errorf("git cannot push to %s, for which it needs a key or a credential helper: %w", s.push.Name, err)
	}
	return err
}

// send reports whether the run has taken an intent. One that it refuses is out of date.
func (s *Site) send(ctx context.Context, intent core.Intent) bool {
	return s.env.Journal.Send(ctx, string(s.env.Scope), intent) == nil
}

// nextPoll returns the wait before it.
func (s *Site) nextPoll() time.Duration { return s.forge.Pause(s.env.Config.Forge.Poll) }
