package tui

import (
	"net/url"
	"os"
	"path/filepath"
)

// drafts are what was typed for each task of a plan and not sent. They are
// saved at every key, so that they outlive the view however it ends.
type drafts struct {
	dir  string // if it is empty or cannot be written, they last as long as the view
	held map[string]string
}

func newDrafts(dir string) drafts { return drafts{dir, map[string]string{}} }

func (d drafts) file(task string) string { return filepath.Join(d.dir, url.PathEscape(task)+".txt") }

func (d drafts) get(task string) string {
	if words, ok := d.held[task]; ok || d.dir == "" || task == "" {
		return words
	}
	saved, _ := os.ReadFile(d.file(task)) // most tasks have none
	return string(saved)
}

// put with no words drops the draft.
func (d drafts) put(task, words string) {
	if task == "" {
		return
	}
	d.held[task] = words
	switch {
	case d.dir == "":
	case words == "":
		_ = os.Remove(d.file(task))
	case os.MkdirAll(d.dir, 0o700) == nil:
		_ = os.WriteFile(d.file(task), []byte(words), 0o600)
	}
}
