// Package demo makes the sample project that `ralph demo` builds.
package demo

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"ralph/internal/git"
)

//go:embed all:sample
var sample embed.FS

// Create makes the sample repository in an empty folder. Its agent pauses after each thing that it says.
func Create(dir string, pause time.Duration) error {
	files, err := fs.Sub(sample, "sample")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, ".ralph", "pause"), fmt.Appendln(nil, pause.Seconds()), 0o644); err != nil {
		return err
	}
	return git.Init(dir, "ralph demo", "demo@localhost", "Start a small text library")
}
