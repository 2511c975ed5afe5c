package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/git"
)

// A Message is what one clone sends another: files, with a note in JSON. It
// travels as a commit, which brings its parent's history along.
type Message struct {
	Parent string
	Files  string // a tree
	Note   []byte
	Log    []byte
}

// Store writes a message, and returns its commit.
func (m Message) Store(repo *git.Repo) (string, error) {
	blobs := map[string][]byte{"note.json": m.Note, "log": m.Log}
	return repo.CommitBlobs("040000 tree "+m.Files+"\tfiles\n", blobs, m.Parent, "Work sent by ralph")
}

// StoreWith is Store with a note.
func (m Message) StoreWith(repo *git.Repo, note any) (_ string, err error) {
	if m.Note, err = json.Marshal(note); err != nil {
		return "", err
	}
	return m.Store(repo)
}

// Read reads a message that has been fetched, and decodes its note.
func Read(repo *git.Repo, commit string, note any) (m Message, err error) {
	var errs [4]error
	m.Parent, errs[0] = repo.Resolve(commit + "^")
	m.Files, errs[1] = repo.Resolve(commit + ":files")
	m.Note, errs[2] = repo.ReadFile(commit, "note.json")
	m.Log, errs[3] = repo.ReadFile(commit, "log")
	if err = errors.Join(errs[:]...); err != nil {
		return m, err
	}
	if m.Files == "" || m.Note == nil {
		return m, fmt.Errorf("%q is not work that ralph sent to this repository", commit)
	}
	return m, json.Unmarshal(m.Note, note)
}

// Lack is what a push would give one repository.
type Lack struct {
	Changes  []git.Change // of all the commits that it lacks
	Versions []git.Change // those to contents that it lacks too
	Bases    []string     // the parents of those commits that it has
}

// Unpublished says what pushing a commit would give each repository that the push goes
// to, as they were when last fetched from. The known commits count as there too.
func (r *Remote) Unpublished(commit string, known []string) (lacks []Lack, err error) {
	all, err := destinations(r.repo, r.Name)
	for _, to := range all {
		lack, err := r.lack(commit, slices.Concat(to.had(), known))
		if err != nil {
			return nil, err
		}
		lacks = append(lacks, lack)
	}
	return lacks, err
}

func (r *Remote) lack(commit string, had []string) (l Lack, err error) {
	cmd := r.repo.Cmd
	out, err := cmd.Line(slices.Concat([]string{"rev-list", "--objects-edge", commit, "--not"}, had, []string{"--"})...)
	var commits []byte
	lacking := map[string]bool{}
	for line := range strings.Lines(out) {
		id, _, named := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		lacking[id] = true
		if base, isEdge := strings.CutPrefix(id, "-"); isEdge {
			l.Bases = append(l.Bases, base)
		} else if !named {
			commits = append(commits, id+"\n"...)
		}
	}
	if err != nil || commits == nil {
		return l, err
	}
	l.Changes, err = cmd.WithStdin(commits).
		Changes("diff-tree", "--stdin", "--no-commit-id", "--root", "-m", "-r", "-z", "--no-renames")
	l.Versions = slices.DeleteFunc(slices.Clone(l.Changes), func(c git.Change) bool { return !lacking[c.New.ID] })
	return l, err
}
