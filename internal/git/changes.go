package git

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/mask"
)

// Change is one file that differs between two trees.
type Change struct {
	Path     string
	Old, New Entry
}

// Removal is the change that deletes this one's file.
func (c Change) Removal() Change {
	return Change{c.Path, c.New, Entry{absentMode, strings.Repeat("0", len(c.New.ID))}}
}

// Entry is a file's mode and id. Both are all zeros for an absent file.
type Entry struct{ Mode, ID string }

const absentMode, linkMode, submoduleMode = "000000", "120000", "160000"

// Submodule is the entry of a submodule at a commit.
func Submodule(commit string) Entry { return Entry{submoduleMode, commit} }

// Absent reports whether there is no such file.
func (e Entry) Absent() bool { return e.Mode == absentMode }

// IsSubmodule reports whether the entry names a commit of another repository.
func (e Entry) IsSubmodule() bool { return e.Mode == submoduleMode }

// IsFile reports whether the entry has contents, as a link does too.
func (e Entry) IsFile() bool { return !e.Absent() && !e.IsSubmodule() }

// IsLink reports whether the entry is a symbolic link.
func (e Entry) IsLink() bool { return e.Mode == linkMode }

// endOfChanges is echoed by `git diff-tree --stdin`, like any line that is no id.
const endOfChanges = ".\n"

// mostChangesRemembered bounds the memory that one pair of trees may hold.
const mostChangesRemembered = 200

// Changes lists the files that differ between two trees or commits.
func (o *Objects) Changes(from, to string) (changes []Change, err error) {
	from, fromErr := o.TreeOf(from)
	to, toErr := o.TreeOf(to)
	if err := cmp.Or(fromErr, toErr); err != nil || from == to {
		return nil, err
	}
	pair := from + " " + to + "\n"
	if changes, known := o.changes.Get(pair); known {
		return slices.Clone(changes), nil
	}
	err = o.differ.Ask(pair+endOfChanges, func(out *bufio.Reader) (err error) {
		if echo, err := out.ReadString('\n'); echo != pair {
			return cmp.Or(err, errors.New("cannot compare "+pair))
		}
		changes, err = readChanges(out)
		return err
	})
	if err == nil && len(changes) <= mostChangesRemembered {
		o.changes.Add(pair, slices.Clone(changes))
	}
	return changes, err
}

// Changes runs a command that prints a raw diff, with -z and no renames.
func (c Cmd) Changes(args ...string) ([]Change, error) {
	raw, err := c.Output(args...)
	if err != nil {
		return nil, err
	}
	return readChanges(bufio.NewReader(bytes.NewReader(append(raw, endOfChanges...))))
}

func readChanges(out *bufio.Reader) (changes []Change, err error) {
	for {
		if mark, err := out.ReadByte(); mark != ':' {
			_, endErr := out.Discard(len(endOfChanges) - 1)
			return changes, cmp.Or(err, endErr)
		}
		sides, _ := out.ReadString(0)
		path, err := out.ReadString(0)
		raw := strings.Fields(sides)
		if err != nil || len(raw) != 5 {
			return nil, cmp.Or(err, errors.New("cannot read "+sides))
		}
		changes = append(changes, Change{path[:len(path)-1], Entry{raw[0], raw[2]}, Entry{raw[1], raw[3]}})
	}
}

// Paths lists the changes' files.
func Paths(changes []Change) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// Amend returns a tree with the new side of each change.
func (o *Objects) Amend(tree string, changes []Change) (string, error) {
	if len(changes) == 0 {
		return o.TreeOf(tree)
	}
	err := o.cmd.Durably().WithScratchIndex(func(c Cmd, _ string) (err error) {
		if err = c.Run("read-tree", tree); err == nil {
			tree, err = c.WriteTree(changes)
		}
		return err
	})
	return tree, err
}

// Filter returns work, a commit on base, with just the changes to the files
// that keep accepts.
func (o *Objects) Filter(base, work string, keep func(path string) bool) (commit string, err error) {
	changes, err := o.Changes(base, work)
	changes = slices.DeleteFunc(changes, func(c Change) bool { return keep(c.Path) })
	if err != nil || len(changes) == 0 {
		return work, err
	}
	tree, err := o.Amend(work, Undone(changes))
	if err != nil {
		return "", err
	}
	return o.ScratchCommit(tree, base, "Part of the work")
}

// Undone returns the changes that take these back.
func Undone(changes []Change) (undone []Change) {
	for _, change := range changes {
		undone = append(undone, Change{change.Path, change.New, change.Old})
	}
	return undone
}

// Diff writes the patch from one tree or commit to another, for all files or
// for the given ones. Secrets in it are masked.
func (o *Objects) Diff(w io.Writer, from, to string, paths ...string) error {
	args := append([]string{"diff-tree", "-r", "-p", "-M", "--ignore-submodules=none", from, to, "--"}, paths...)
	masked := &mask.Writer{Stream: mask.Stream{Sparing: true}, To: w.Write}
	return cmp.Or(o.cmd.WithConfig("core.quotePath=false").Stream(masked, args...), masked.Flush())
}

// FileStat is how much one file differs between two trees.
type FileStat struct {
	Change
	From           string // its old path, if it was renamed
	Added, Removed int    // lines
	Binary         bool
}

// Paths are the one or two paths that make up the file's change.
func (s FileStat) Paths() []string {
	if s.From != "" {
		return []string{s.From, s.Path}
	}
	return []string{s.Path}
}

// Stats lists the files that Diff shows, in its order.
func (o *Objects) Stats(from, to string, paths ...string) ([]FileStat, error) {
	args := []string{"diff-tree", "-r", "-z", "-M", "--ignore-submodules=none", "--raw", "--numstat", from, to, "--"}
	fields, err := o.cmd.Fields(append(args, paths...)...)
	if err != nil {
		return nil, err
	}
	next := func() (field string) {
		field, fields = fields[0], fields[1:]
		return field
	}
	var stats []FileStat
	for len(fields) > 0 && strings.HasPrefix(fields[0], ":") {
		raw := strings.Fields(next()[1:])
		stat := FileStat{Change: Change{next(), Entry{raw[0], raw[2]}, Entry{raw[1], raw[3]}}}
		if raw[4][0] == 'R' {
			stat.From, stat.Path = stat.Path, next()
		}
		stats = append(stats, stat)
	}
	for i := range stats {
		stat, counts := &stats[i], strings.SplitN(next(), "\t", 3)
		stat.Binary = counts[0] == "-"
		stat.Added, _ = strconv.Atoi(counts[0])
		stat.Removed, _ = strconv.Atoi(counts[1])
		if stat.From != "" { // both paths follow
			fields = fields[2:]
		}
	}
	return stats, nil
}
