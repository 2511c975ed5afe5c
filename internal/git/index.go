package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// WithIndex returns a Cmd whose index is a file of the caller's.
func (c Cmd) WithIndex(file string) Cmd {
	return c.WithEnv("GIT_INDEX_FILE=" + file).WithConfig("core.splitIndex=false")
}

// WithScratchIndex calls use with an index that is yet to be written, alone in
// a folder that is removed afterwards.
func (c Cmd) WithScratchIndex(use func(c Cmd, index string) error) error {
	dir, err := os.MkdirTemp("", "ralph-index-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	index := filepath.Join(dir, "index")
	return use(c.WithIndex(index), index)
}

// CopyIndex keeps the timestamp, by which git tells the entries that it can trust.
func CopyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New(from + " is not a file")
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, info.Mode().Perm()|0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// SetEntries puts the new side of each change in the index. Git then reads
// those files afresh, whatever their size and time.
func (c Cmd) SetEntries(changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	entries := make([]string, len(changes))
	for i, change := range changes {
		entries[i] = change.New.Mode + " " + change.New.ID + "\t" + change.Path
	}
	return c.WithFields(entries).Run("update-index", "-z", "--index-info")
}

// WriteTree returns the index's tree, after setting some entries.
func (c Cmd) WriteTree(changes []Change, flags ...string) (string, error) {
	if err := c.SetEntries(changes); err != nil {
		return "", err
	}
	return c.writingTrees().Line(append([]string{"write-tree"}, flags...)...)
}

// AddAll returns the tree of all the files that are not ignored, less any that git
// cannot add: a repository with no commit, say.
func (c Cmd) AddAll() (tree string, err error) {
	if err := c.Run("add", "--all", "--ignore-errors"); err != nil && ExitCode(err) != 1 {
		return "", err
	}
	return c.Line("write-tree")
}

// Staged is one entry of an index.
type Staged struct {
	Entry
	Path     string
	Unmerged bool
	// These tell git to overlook the file's edits. A sparse checkout sets the second.
	AssumeUnchanged, SkipWorktree bool
}

// Hidden reports whether git overlooks the file's edits.
func (s Staged) Hidden() bool { return s.AssumeUnchanged || s.SkipWorktree }

// Index is the entries of an index, by path.
type Index []Staged

// ReadIndex lists the index.
func (c Cmd) ReadIndex() (Index, error) {
	lines, err := c.Fields("ls-files", "-z", "-v", "--stage")
	index := make(Index, len(lines))
	for i, line := range lines {
		facts, path, _ := strings.Cut(line[2:], "\t")
		mode, rest, _ := strings.Cut(facts, " ")
		id, stage, _ := strings.Cut(rest, " ")
		tag := line[0]
		index[i] = Staged{Entry{mode, id}, path, stage != "0", 'a' <= tag && tag <= 'z', tag == 'S' || tag == 's'}
	}
	return index, err
}

// Find returns a file's entry, or else the first one that would follow it.
func (x Index) Find(path string) (entry Staged, found bool) {
	at, found := slices.BinarySearchFunc(x, path, func(s Staged, path string) int { return strings.Compare(s.Path, path) })
	if at == len(x) {
		return Staged{}, false
	}
	return x[at], found
}

// Only returns the entries that keep accepts.
func (x Index) Only(keep func(Staged) bool) (kept Index) {
	for _, s := range x {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// Paths lists the entries' files, each once.
func (x Index) Paths() (paths []string) {
	for _, s := range x {
		paths = append(paths, s.Path)
	}
	return slices.Compact(paths)
}

// Hide sets the flags that the entries have.
func (c Cmd) Hide(entries Index) error { return entries.setFlags(c, "--") }

// Reveal clears the flags that the entries have.
func (c Cmd) Reveal(entries Index) error { return entries.setFlags(c, "--no-") }

func (x Index) setFlags(c Cmd, prefix string) (err error) {
	for flag, has := range map[string]func(Staged) bool{
		"assume-unchanged": func(s Staged) bool { return s.AssumeUnchanged },
		"skip-worktree":    func(s Staged) bool { return s.SkipWorktree },
	} {
		if paths := x.Only(has).Paths(); len(paths) > 0 {
			err = errors.Join(err, c.WithFields(paths).Run("update-index", prefix+flag, "-z", "--stdin"))
		}
	}
	return err
}
