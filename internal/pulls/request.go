package pulls

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"ralph/internal/forge"
	"ralph/internal/project"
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
	lookAgain         bool   // something is awaited that no change on the forge will tell of
	looked            bool   // there has been a look, in this process
	gathering         gathering

	accepted string // the branch that the remote is known to accept
	span     string // of the commits in logged, which saves an idle poll from starting git
	logged   []ownCommit
}

// Open returns a scope's request.
func (s *Site) Open(scope project.Scope) (*Request, error) {
	pull, err := s.env.Pulls.Load(scope)
	r := &Request{site: s, scope: scope, pull: pull}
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
	issue := r.pull.Issue
	if issue.Number == 0 {
		return r.pull.Branch
	}
	key := fmt.Sprint(project.IssueID(issue.Number), "-", issue.Labelled.Unix())
	if issue.AfterMerge != 0 {
		key += fmt.Sprint("-", issue.AfterMerge)
	}
	return key
}

func (r *Request) head(branch string) forge.Head {
	return forge.Head{Repo: r.site.fork, Branch: branch}
}

// update takes in the pull request as the forge has it.
func (r *Request) update(pr forge.PullRequest) {
	p := &r.pull
	p.Number, p.URL = pr.Number, pr.URL
	p.Base = cmp.Or(pr.Base, p.Base)
	r.theirTitle = pr.Title
	switch {
	case pr.Merged:
		p.Ended = project.Merged
	case pr.Number != 0 && !pr.Open:
		p.Ended = project.Closed
	default:
		p.Ended = ""
	}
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

// callPerson comments on the pull request, unless the token is one that may only open it.
func (r *Request) callPerson(ctx context.Context, key, body string) error {
	if !r.site.knowsWriters || r.pull.Number == 0 {
		return nil
	}
	return r.comment(ctx, r.pull.Number, key, body)
}
