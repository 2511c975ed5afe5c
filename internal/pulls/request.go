package pulls

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"ralph/internal/core"
	"ralph/internal/forge"
	"ralph/internal/project"
	"ralph/internal/work"
)

// Request is a plan's or an issue's pull request, which may be yet to open. Only Pull is safe for concurrent use.
//
// All that it posts has a key, and all its tasks have ids that come from the
// forge, so whatever a crash cuts short can simply be done again.
type Request struct {
	site  *Site
	scope project.Scope
	pull  project.Pull
	saved atomic.Pointer[project.Pull]

	// As of the last look.
	tip, theirs, base string // the branch here, the branch there, and the base
	theirTitle        string
	ci                string // the results for the tip, in short
	soon              bool   // something is awaited that no change on the forge will tell of
	looked            bool   // there has been a look, in this process
	gathering         gathering

	tried  string // the branch that the remote is known to accept
	span   string // of the commits in logged, which saves an idle poll from starting git
	logged []ownCommit
}

// Open returns a scope's.
func (s *Site) Open(scope project.Scope) (r *Request, err error) {
	r = &Request{site: s, scope: scope}
	r.pull, err = s.env.Pulls.Load(scope)
	r.saved.Store(r.copy())
	return r, err
}

// Pull returns the request as it was last saved.
func (r *Request) Pull() project.Pull { return *r.saved.Load() }

func (r *Request) copy() *project.Pull {
	p := r.pull
	p.Tasks, p.Posted = slices.Clone(p.Tasks), maps.Clone(p.Posted)
	return &p
}

func (r *Request) save() error {
	if reflect.DeepEqual(&r.pull, r.saved.Load()) {
		return nil
	}
	err := r.site.env.Pulls.Save(r.scope, r.pull)
	if err == nil {
		r.saved.Store(r.copy())
	}
	return err
}

// key is hidden in the pull request. That of an issue changes with each new label, and with a follow-up after a merge.
func (r *Request) key() string {
	if issue := r.pull.Issue; issue.AfterMerge != 0 {
		return fmt.Sprint(project.IssueID(issue.Number), "-", issue.Labelled.Unix(), "-", issue.AfterMerge)
	} else if issue.Number != 0 {
		return fmt.Sprint(project.IssueID(issue.Number), "-", issue.Labelled.Unix())
	}
	return r.pull.Branch
}

func (r *Request) head(branch string) forge.Head {
	return forge.Head{Repo: r.site.fork, Branch: branch}
}

// Choose settles the branch, and returns it with the commit that work would start from. It saves nothing.
func (r *Request) Choose(ctx context.Context, stem string) (branch, start string, err error) {
	err = r.site.patiently(ctx, func() error {
		if err := r.choose(ctx, stem); err != nil {
			return err
		}
		if err := r.fetch(ctx); err != nil || r.tip == "" {
			return err
		}
		return r.outgoing(r.tip).RefuseUsersCommits(ctx)
	})
	return r.pull.Branch, cmp.Or(r.tip, r.theirs, r.base), err
}

// choose takes the first branch of a series whose pull request is open, or yet to be opened.
func (r *Request) choose(ctx context.Context, stem string) error {
	s, nth := r.site, 1
	base, err := r.usualBase(ctx)
	if err != nil {
		return err
	}
	if r.pull.Stem == stem {
		nth = r.pull.Nth
	}
	for branch := stem; ; nth++ {
		if nth > 1 {
			branch = fmt.Sprint(stem, "-", nth)
		}
		var pr forge.PullRequest
		switch known := branch == r.pull.Branch; {
		case known && r.pull.Number != 0:
			pr, err = s.forge.PullRequest(ctx, r.pull.Number)
		case known:
			pr, err = s.forge.FindPullRequest(ctx, r.head(branch), r.pull.Base)
		default:
			pr, err = s.forge.FindPullRequest(ctx, r.head(branch), base)
		}
		if err != nil && !errors.Is(err, forge.ErrNotFound) {
			return err
		}
		// An issue gets one pull request for each time that it is labelled.
		over := pr.Number != 0 && !pr.Open
		if over && (r.pull.Issue.Number == 0 || pr.Key != r.key()) {
			continue
		}
		if branch == base {
			return final(fmt.Errorf("--pr needs a branch other than %s, which is its base; leave out --branch", base))
		}
		if protected, err := s.own.Protected(ctx, branch); err != nil || protected && !over {
			return cmp.Or(err, final(fmt.Errorf("the branch %s is protected, so ralph could not push to it. "+
				"Let the token's user push there, or with --pr, name another: --branch NAME", branch)))
		}
		if branch != r.pull.Branch {
			r.moveOn(project.Pull{Stem: stem, Nth: nth, Branch: branch, Base: base})
		}
		r.take(pr)
		return nil
	}
}

// usualBase is the branch that the user is on, if the remote has it. Only a merge into the default one closes an issue.
func (r *Request) usualBase(ctx context.Context) (string, error) {
	s, home := r.site, r.site.env.Flags.Home
	if home == "" || home == s.repo.DefaultBranch || r.pull.Issue.Number != 0 {
		return s.repo.DefaultBranch, nil
	}
	if tip, err := s.base.Tip(ctx, home); err != nil || tip == "" {
		return s.repo.DefaultBranch, err
	}
	return home, nil
}

// moveOn leaves a branch for another. An issue is then to do again, unless only its follow-ups are.
func (r *Request) moveOn(next project.Pull) {
	last := r.pull
	next.Issue = last.Issue
	if r.pull = next; last.Branch == "" {
		r.pull.Tasks = last.Tasks
		return
	}
	if r.site.forget(last.Branch); next.Issue.AfterMerge != 0 {
		r.pull.Tasks = slices.DeleteFunc(last.Tasks, func(t project.PullTask) bool { return !t.Cause.IsAsked() })
	} else if next.Issue.Number != 0 {
		r.addIssueTask()
	}
}

func (r *Request) take(pr forge.PullRequest) {
	p := &r.pull
	p.Number, p.URL, p.Base, p.Ended, r.theirTitle = pr.Number, pr.URL, cmp.Or(pr.Base, p.Base), "", pr.Title
	if pr.Merged {
		p.Ended = "merged"
	} else if pr.Number != 0 && !pr.Open {
		p.Ended = "closed"
	}
}

// Begin makes the branch that Choose has chosen, or brings it up to date. The scope must be this process's.
func (r *Request) Begin(ctx context.Context, hasWork bool) error {
	if hasWork {
		if err := r.site.patiently(ctx, func() error { return r.tryBranch(ctx) }); err != nil {
			return err
		}
	}
	if err := r.align(ctx); err != nil {
		return err
	}
	return r.save()
}

// look is one pass over all that the forge, the remote and the journal say.
type look struct {
	*Request
	state   *core.State
	last    bool // the run is over, so no work is sought
	writers writers
}

// run posts what is owed, and adds the tasks that are due.
func (l *look) run(ctx context.Context) (err error) {
	defer func() { err = errors.Join(err, l.save()) }()
	l.soon, l.writers = false, l.site.writers()
	if p := l.pull; p.Number != 0 && p.Ended == "" {
		pr, err := l.site.forge.PullRequest(ctx, p.Number)
		if err != nil {
			return err
		}
		if l.take(pr); l.pull.Ended != "" {
			l.site.forget(p.Branch)
			l.site.Tell("the pull request was " + l.pull.Ended + ": " + p.URL)
		}
	}
	steps := []func(context.Context) error{
		l.fetch, l.tryIssuesBranch, l.align, l.push, l.propose, l.retryIfLabelled, l.ask, l.reply, l.seekWork,
	}
	for _, step := range steps {
		if l.pull.Ended != "" || l.pull.Issue.Halt() != "" {
			break
		}
		if err := step(ctx); err != nil {
			return err
		}
	}
	l.looked = true
	return l.showProgress(ctx)
}

// hand reports whether the run has taken an intent. One that it refuses is out of date.
func (l *look) hand(ctx context.Context, intent core.Intent) bool {
	return !l.last && l.site.hand(ctx, intent)
}

func (s *Site) hand(ctx context.Context, intent core.Intent) bool {
	return s.env.Journal.Send(ctx, string(s.env.Scope), intent) == nil
}

// moving reports whether a task goes on with no word from a person.
func moving(state *core.State, t *work.Task) bool {
	standing := state.Standing(t).Status
	return t.Step != nil || standing == core.Running || standing == core.Verifying ||
		standing == core.Ready && state.Selected(t)
}

// rests reports whether a task is open, and nothing but a person will move it.
func rests(state *core.State, t *work.Task) bool {
	return t != nil && t.Step == nil && state.Standing(t).Rests()
}

// settled reports whether the run has seen all its tasks, and has nothing left to do by itself.
func (r *Request) settled(state *core.State) bool {
	unseen := func(t project.PullTask) bool { return state.Tasks[t.ID] == nil }
	return !slices.ContainsFunc(r.pull.Tasks, unseen) &&
		!slices.ContainsFunc(state.Order, func(id string) bool { return moving(state, state.Tasks[id]) })
}

// post calls put unless that is what it last posted under the key.
func (r *Request) post(key, content string, put func() error) error {
	digest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(content)))
	if r.pull.Posted[key] == digest {
		return nil
	}
	if err := put(); err != nil {
		return err
	}
	if r.pull.Posted == nil {
		r.pull.Posted = map[string]string{}
	}
	r.pull.Posted[key] = digest
	return nil
}

func (r *Request) comment(ctx context.Context, number int, key, body string) error {
	return r.post(key, body, func() error {
		_, err := r.site.forge.PutComment(ctx, number, key, body)
		return err
	})
}

// add gives a task an id that no other of the scope has had.
func (l *look) add(t project.PullTask, name string) {
	stem := string(t.Cause) + "-" + name
	if issue := l.pull.Issue.Number; issue != 0 {
		stem = project.IssueID(issue) + "-" + stem
	}
	taken := func(other project.PullTask) bool { return other.ID == t.ID }
	t.ID, t.Gate = stem, l.site.env.Gate()
	for n := 2; l.state.Tasks[t.ID] != nil || slices.ContainsFunc(l.pull.Tasks, taken); n++ {
		t.ID = fmt.Sprint(stem, "-", n)
	}
	l.pull.Tasks = append(l.pull.Tasks, t)
}

// isOpen reports whether a task is yet to land, and still wanted.
func (l *look) isOpen(t project.PullTask) bool {
	known := l.state.Tasks[t.ID]
	return t.Mark == "" && (known == nil || known.Commit() == "")
}
