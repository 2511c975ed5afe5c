// Package demo makes the sample project that `ralph demo` builds.
package demo

import (
	"embed"
	"io/fs"
	"os"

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
