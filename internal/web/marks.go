package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"ralph/internal/status"
)

// marks are what a person has read. They are on disk, since a browser's storage lasts only as long as the port.
type marks struct {
	Commits []string `json:"commits"` // oldest first
	// Work has each task's latest reading, after the one before it.
	Work map[string][2]status.Trees `json:"work"`
}

const commitsKept = 10_000

// markFile holds the marks of one repository.
type markFile struct {
	sync.Mutex
	path string
}

// load takes a file that is missing or damaged for one with no marks, which only leaves work unread.
func (f *markFile) load() (m marks) {
	data, _ := os.ReadFile(f.path)
	if json.Unmarshal(data, &m) != nil || m.Work == nil {
		return marks{Commits: []string{}, Work: map[string][2]status.Trees{}}
	}
	return m
}

func (f *markFile) change(edit func(*marks)) error {
	f.Lock()
	defer f.Unlock()
	m := f.load()
	edit(&m)
	data, err := json.Marshal(m)
	draft := fmt.Sprint(f.path, ".", os.Getpid())
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(f.path), 0o700), os.WriteFile(draft, data, 0o600)); err != nil {
		return err
	}
	return os.Rename(draft, f.path)
}

func (t task) markName() string { return string(t.view.Scope) + " " + t.id }

// readBefore returns the last version of a task's work that was read, other than the one that it has now.
func (t task) readBefore(change status.Change) (status.Trees, bool) {
	read := t.marks.load().Work[t.markName()]
	last := read[1]
	if last == change.Trees() {
		last = read[0]
	}
	if last.To == "" || !change.Found() {
		return last, false
	}
	_, err := t.view.Repo.TreeOf(last.To) // no ref holds it, so git may have collected it
	return last, err == nil
}

func (a api) markCommits(_ context.Context, _ *http.Request, o order) (receipt, error) {
	return receipt{Message: "They are marked as read."}, a.marks.change(func(m *marks) {
		for _, commit := range o.Commits {
			if len(commit) <= 64 && !slices.Contains(m.Commits, commit) {
				m.Commits = append(m.Commits, commit)
			}
		}
		m.Commits = m.Commits[max(0, len(m.Commits)-commitsKept):]
	})
}

func (a api) markWork(_ context.Context, r *http.Request, o order) (receipt, error) {
	t, err := a.task(r)
	if err != nil {
		return receipt{}, err
	}
	change, err := t.view.Change(t.id)
	if err != nil {
		return receipt{}, err
	}
	if string(o.Work) != change.Version {
		return receipt{ID: t.id, Message: "It has changed since, and stays unread."}, nil
	}
	name, trees := t.markName(), change.Trees()
	return receipt{ID: t.id, Message: "It is marked as read."}, a.marks.change(func(m *marks) {
		if last := m.Work[name][1]; last != trees {
			m.Work[name] = [2]status.Trees{last, trees}
		}
	})
}
