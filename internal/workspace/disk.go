package workspace

import (
	"os"
	"path/filepath"
	"strconv"

	"ralph/internal/git"
)

// disk is what the pool's file system can do. Git's config says that only of the user's.
type disk struct{ modes, links, ignoresCase bool }

func probeDisk(dir string) disk {
	dir, err := os.MkdirTemp(dir, "probe-")
	if err != nil {
		return disk{modes: true, links: true}
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "file")
	_ = os.WriteFile(file, nil, 0o600)
	before, _ := os.Stat(file)
	_ = os.Chmod(file, 0o700)
	after, err := os.Stat(file)
	return disk{
		modes:       err == nil && before.Mode() != after.Mode(),
		links:       os.Symlink("file", filepath.Join(dir, "link")) == nil,
		ignoresCase: git.Exists(filepath.Join(dir, "FILE")),
	}
}

func (d disk) settings() git.Config {
	return git.Config{
		{Key: "core.filemode", Value: strconv.FormatBool(d.modes)},
		{Key: "core.symlinks", Value: strconv.FormatBool(d.links)},
		{Key: "core.ignorecase", Value: strconv.FormatBool(d.ignoresCase)},
	}
}
