// Package demo makes the sample project that `ralph demo` builds.
package demo

import (
	"embed"
	"io/fs"
	"os"

	"ralph/internal/config"
	"ralph/internal/git"
)

//go:embed all:sample
var sample embed.FS

// Create makes the sample repository in an empty folder.
func Create(dir string) error {
	files, err := fs.Sub(sample, "sample")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	return git.Init(dir, "ralph demo", "demo@localhost", "Start a small text library")
}

// Settings outrank the user's own config and environment, which could
// otherwise point the demo at a paid agent or a remote.
func Settings() config.Overrides {
	return config.Overrides{
		"agent": "scripted", "model": "", "plan": "PLAN.md", "branch": "main", "verify": []string{"sh test.sh"},
		"setup": []string{}, "copy": []string{}, "max_parallel_turns": 3, "max_attempts": 3,
		"workspace": "worktree", "runner": "process", "approval": "never", "push": false,
	}
}
