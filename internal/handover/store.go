package handover

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"ralph/internal/project"
	"ralph/internal/remote"
	"ralph/internal/work"
)

// workRefs has a ref on the remote for each remote.Message, whose note is a work.Handover:
//
//	refs/ralph/work/PLAN/TASK/TITLE'S HASH/TIME
//
// so no clone overwrites another's. The newest counts, and whoever pushes one
// deletes the one that it grew from.
const workRefs = "refs/ralph/work/"

// Store is where a plan's unlanded work is kept on a remote.
type Store struct {
	Remote *remote.Remote

	p      *project.Project
	scope  project.Scope
	branch string
}

// Open returns the store on the remote that a branch is pushed to.
func Open(p *project.Project, s project.Scope, branch string) (*Store, error) {
	name, err := remote.For(p.Repo, branch)
	if err != nil {
		return nil, err
	}
	named, found := remote.Named(p.Repo, name)
	if !found {
		return nil, fmt.Errorf("%s is pushed to an address, and its work needs a remote with a name; "+
			"add one with: git remote add", branch)
	}
	return &Store{named, p, s, branch}, nil
}

// prefix leaves out which of a repository's checkouts the scope is in.
func (s *Store) prefix() string {
	_, name, _ := strings.Cut(string(s.scope), ":")
	return workRefs + project.Scope(project.PlanKind+":"+name).Slug() + "/"
}

// folder has the title in it, since another branch's plan may have a T1 too.
func (s *Store) folder(spec work.Spec) string {
	return fmt.Sprintf("%s%s/%.4x", s.prefix(), spec.ID, sha256.Sum256([]byte(spec.Title)))
}

// Listing has the commits of a plan's messages, by folder and then by ref.
type Listing map[string]map[string]string

// newest returns the message that counts, if a folder has any.
func (s Listing) newest(folder string) (ref, commit string) {
	for other := range s[folder] {
		ref = max(ref, other)
	}
	return ref, s[folder][ref]
}

func (s *Store) list(ctx context.Context) (Listing, error) {
	refs, err := s.Remote.List(ctx, s.prefix())
	all := Listing{}
	for ref, commit := range refs {
		if all[path.Dir(ref)] == nil {
			all[path.Dir(ref)] = map[string]string{}
		}
		all[path.Dir(ref)][ref] = commit
	}
	return all, err
}

// A receipt is a ref in this clone that holds a message which was pushed or
// fetched. Its name says how the task stood, so it is there for just as long as
// the task has nothing that the remote never had.
func (s *Store) receipt(id string, h work.Handover) string {
	data, _ := json.Marshal(h) // plain data
	return fmt.Sprintf("%s%s/parcel-%.6x", s.scope.Refs(), id, sha256.Sum256(data))
}

func (s *Store) has(receipt string) bool {
	commit, _ := s.p.Repo.Resolve(receipt)
	return commit != ""
}

// exchanged returns the messages of a task that this clone has pushed or fetched.
func (s *Store) exchanged(id string) map[string]bool {
	receipts, _ := s.p.Repo.Cmd.Refs(s.scope.Refs() + id + "/parcel-*") // at worst a message stays, or is fetched twice
	commits := map[string]bool{}
	for _, receipt := range receipts {
		commits[receipt.ID] = true
	}
	return commits
}
