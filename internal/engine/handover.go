package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"ralph/internal/core"
	"ralph/internal/remote"
)

// Work that has not landed goes from one clone to another as a parcel, whose
// note is a core.Handover. Each parcel has a ref of its own on the remote,
//
//	refs/ralph/work/PLAN/TASK/TITLE'S HASH/TIME
//
// so no clone overwrites another's. The newest counts, and whoever pushes one
// deletes the one that it grew from.
const workRefs = "refs/ralph/work/"

// shelf is where a plan's unlanded work is kept on a remote.
type shelf struct {
	*Project
	depot *remote.Remote
	scope scope
}

func (p *Project) shelfOf(s scope, branch string) (*shelf, error) {
	name, err := remote.For(p.Repo, branch)
	if err != nil {
		return nil, err
	}
	depot, found := remote.Named(p.Repo, name)
	if !found {
		return nil, fmt.Errorf("%s is pushed to an address, and its work needs a remote with a name; add one with: git remote add", branch)
	}
	return &shelf{p, depot, s}, nil
}

// prefix leaves out which of a repository's checkouts the scope is in.
func (s *shelf) prefix() string {
	_, name, _ := strings.Cut(string(s.scope), ":")
	return workRefs + scope(planKind+":"+name).slug() + "/"
}

// folder has the title in it, since another branch's plan may have a T1 too.
func (s *shelf) folder(spec core.Spec) string {
	return fmt.Sprintf("%s%s/%.4x", s.prefix(), spec.ID, sha256.Sum256([]byte(spec.Title)))
}

// shelved has the commits of a plan's parcels, by folder and then by ref.
type shelved map[string]map[string]string

// newest returns the parcel that counts, if a folder has any.
func (s shelved) newest(folder string) (ref, commit string) {
	for other := range s[folder] {
		ref = max(ref, other)
	}
	return ref, s[folder][ref]
}

func (s *shelf) list(ctx context.Context) (shelved, error) {
	refs, err := s.depot.List(ctx, s.prefix())
	all := shelved{}
	for ref, commit := range refs {
		if all[path.Dir(ref)] == nil {
			all[path.Dir(ref)] = map[string]string{}
		}
		all[path.Dir(ref)][ref] = commit
	}
	return all, err
}

// A receipt is a ref in this clone that holds a parcel which was pushed or
// fetched. Its name says how the task stood, so it is there for just as long as
// the task has nothing that the remote never had.
func (s *shelf) receipt(id string, h core.Handover) string {
	data, _ := json.Marshal(h) // plain data
	return fmt.Sprintf("%s%s/parcel-%.6x", s.scope.refs(), id, sha256.Sum256(data))
}

func (s *shelf) has(receipt string) bool {
	commit, _ := s.Repo.Resolve(receipt)
	return commit != ""
}

// exchanged returns the parcels of a task that this clone has pushed or fetched.
func (s *shelf) exchanged(id string) map[string]bool {
	receipts, _ := s.Repo.Refs(s.scope.refs() + id + "/parcel-*") // at worst a parcel stays, or is fetched twice
	commits := map[string]bool{}
	for _, receipt := range receipts {
		commit, _ := s.Repo.Resolve(receipt)
		commits[commit] = true
	}
	return commits
}
