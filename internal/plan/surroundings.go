package plan

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"ralph/internal/text"
)

// Inside returns the plan that a folder holds, or else the path as it is.
func Inside(file string) string {
	if !isFolder(file) {
		return file
	}
	names := []string{"tasks.md", "tasks/tasks.json", "tasks.json", "sprint-status.yaml", "issues.jsonl", "tasks"}
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(file, name)); err == nil {
			return filepath.Join(file, name)
		}
	}
	return file
}

// beside returns the text of a file that a plan's tool keeps near it, or nothing.
func beside(file, name string) []byte {
	data, _ := ReadFile(filepath.Join(file, name)) // each is optional
	s, _ := text.Decode(data)
	return []byte(s)
}

// CurrentTag returns the tag that task-master has switched to, or "" for its default and for any other plan.
func CurrentTag(file string) string {
	var state struct{ CurrentTag string }
	if filepath.Base(file) != "tasks.json" || json.Unmarshal(beside(file, "../../state.json"), &state) != nil ||
		state.CurrentTag == DefaultTag {
		return ""
	}
	return state.CurrentTag
}

// Surround adds to the options what a plan's tool keeps in other files.
func Surround(file string, opts Options) Options {
	if opts.Tag == "" {
		opts.Tag = CurrentTag(file)
	}
	if stem, mayBeGSD := strings.CutSuffix(file, "PLAN.md"); mayBeGSD {
		_, err := os.Stat(stem + "SUMMARY.md")
		opts.Summarized = err == nil
	}
	if isFolder(file) {
		var config struct{ Statuses []string }
		if yaml.Unmarshal(beside(file, "../config.yml"), &config) == nil {
			opts.Statuses = strings.Join(config.Statuses, "\n")
		}
	}
	return opts
}
