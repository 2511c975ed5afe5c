package git

import (
	"path/filepath"
	"slices"
)

// hidden lists files whose edits git has been told to overlook, under the name
// of the index flag that tells it so.
type hidden map[string][]string

// hiddenFiles leaves out the files that a sparse checkout lacks, if it may be one.
func (s shell) hiddenFiles(sparse bool) (hidden, error) {
	entries, err := s.fields("ls-files", "-z", "-v")
	h := hidden{}
	for _, entry := range entries {
		tag, path := entry[0], entry[2:]
		if tag == 'h' || tag == 's' {
			h["assume-unchanged"] = append(h["assume-unchanged"], path)
		}
		if (tag == 'S' || tag == 's') && (!sparse || exists(filepath.Join(s.dir, path))) {
			h["skip-worktree"] = append(h["skip-worktree"], path)
		}
	}
	return h, err
}

func (h hidden) has(path string) bool {
	return slices.Contains(h["assume-unchanged"], path) || slices.Contains(h["skip-worktree"], path)
}

func (h hidden) only(keep func(path string) bool) hidden {
	kept := hidden{}
	for flag, paths := range h {
		if paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !keep(path) }); len(paths) > 0 {
			kept[flag] = paths
		}
	}
	return kept
}

func (s shell) hide(h hidden) error   { return s.setFlags("--", h) }
func (s shell) reveal(h hidden) error { return s.setFlags("--no-", h) }

func (s shell) setFlags(prefix string, h hidden) error {
	for flag, paths := range h {
		if err := s.withStdin(nulJoined(paths)).run("update-index", prefix+flag, "-z", "--stdin"); err != nil {
			return err
		}
	}
	return nil
}

// revealAll makes git see every edit, so that none is left out of a snapshot or
// outlasts a reset.
func (s shell) revealAll(sparse bool) error {
	h, err := s.hiddenFiles(sparse)
	if err != nil {
		return err
	}
	return s.reveal(h)
}
