package git

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
)

// Change is one file that differs between two trees.
type Change struct {
	Path     string
	Old, New Entry
}

// Entry is a file's mode and id. Both are all zeros for an absent file.
type Entry struct{ Mode, ID string }

// Absent reports whether there is no such file.
func (e Entry) Absent() bool { return e.Mode == "000000" }

func (e Entry) isSubmodule() bool { return e.Mode == submoduleMode }

// at is the entry as `git update-index --index-info` reads it.
func (e Entry) at(path string) string { return e.Mode + " " + e.ID + "\t" + path }

// Changes lists the files that differ between two trees or commits.
func (r *Repo) Changes(from, to string) (changes []Change, err error) {
	from, fromErr := r.TreeOf(from)
	to, toErr := r.TreeOf(to)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	pair := from + " " + to + "\n"
	if last := r.lastChanges.Load(); last != nil && last.pair == pair {
		return slices.Clone(last.changes), nil
	}
	err = r.differ.ask(pair+endOfChanges, func(out *bufio.Reader) (err error) {
		if echo, err := out.ReadString('\n'); echo != pair {
			return cmp.Or(err, errors.New("cannot compare "+pair))
		}
		changes, err = readChanges(out)
		return err
	})
	if err == nil {
		r.lastChanges.Store(&comparison{pair, slices.Clone(changes)})
	}
	return changes, err
}

// comparison is kept because a snapshot, its guard and its landing all make the same one.
type comparison struct {
	pair    string
	changes []Change
}

// endOfChanges is echoed by `git diff-tree --stdin`, like any line that is no id.
const endOfChanges = ".\n"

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

func (s shell) setEntries(entries []string) error {
	if len(entries) == 0 {
		return nil
	}
	return s.withStdin(nulJoined(entries)).run("update-index", "-z", "--index-info")
}

// Diff writes the patch from one tree or commit to another, for all files or
// for the given ones.
func (r *Repo) Diff(w io.Writer, from, to string, paths ...string) error {
	var stderr bytes.Buffer
	cmd := r.shell.withConfig("core.quotePath=false").command(append([]string{"diff-tree", "-r", "-p", "-M", from, to, "--"}, paths...)...)
	cmd.Stdout, cmd.Stderr = w, &stderr
	return explain(cmd.Run(), "diff-tree", &stderr)
}
