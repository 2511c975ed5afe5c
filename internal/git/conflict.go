package git

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Sides are the versions of a file that is in conflict. One that is missing has no ID.
type Sides struct{ Base, Ours, Theirs Entry }

// readConflicts takes merge-tree's lines of "MODE ID STAGE\tPATH".
func (m *Merge) readConflicts(lines []string) {
	m.Sides = map[string]Sides{}
	for _, line := range lines {
		facts, path, _ := strings.Cut(line, "\t")
		fields, sides := strings.Fields(facts), m.Sides[path]
		stages := map[string]*Entry{"1": &sides.Base, "2": &sides.Ours, "3": &sides.Theirs}
		*stages[fields[2]] = Entry{fields[0], fields[1]}
		m.Sides[path], m.Conflicts = sides, append(m.Conflicts, path)
	}
	m.Conflicts = slices.Compact(m.Conflicts)
}

func contentMessage(path string) string { return "): Merge conflict in " + path + "\n" }

// InContents reports whether both sides have a plain file there, and disagree only on what it holds.
func (m Merge) InContents(path string) bool {
	s := m.Sides[path]
	return strings.HasPrefix(s.Ours.Mode, "100") && s.Ours.Mode == s.Theirs.Mode &&
		strings.Contains(m.Messages, contentMessage(path))
}

// Resolved returns the merge with a file's conflict settled by new contents.
func (o *Objects) Resolved(m Merge, path string, contents []byte) (_ Merge, err error) {
	m.Tree, err = o.ReplaceFile(m.Tree, path, contents)
	m.Conflicts = slices.DeleteFunc(slices.Clone(m.Conflicts), func(other string) bool { return other == path })
	isSettled := func(line string) bool { return strings.HasSuffix(line, contentMessage(path)) }
	m.Messages = strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(m.Messages)), isSettled), "")
	if len(m.Conflicts) == 0 && m.Messages != "" {
		m.Conflicts = []string{renamedFolder}
	}
	return m, err
}

// HasMergeRule reports whether the repository's attributes say how a file is merged.
func (o *Objects) HasMergeRule(path string) (bool, error) {
	fields, err := o.cmd.Fields("check-attr", "-z", "merge", "--", path)
	return len(fields) == 3 && fields[2] != "unspecified", err
}

// Diff3 merges a text file's sides, and shows the base within each conflict. It returns "" for a binary file.
func (o *Objects) Diff3(s Sides, markerSize int) (string, error) {
	dir, err := os.MkdirTemp("", "ralph-merge-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args := []string{"merge-file", "--stdout", "--diff3", "--marker-size=" + strconv.Itoa(markerSize)}
	for i, side := range []Entry{s.Ours, s.Base, s.Theirs} {
		var data []byte
		if side.ID != "" {
			data, err = o.ReadBlob(side.ID)
		}
		if err != nil || bytes.IndexByte(data, 0) >= 0 {
			return "", err
		}
		if len(data) > 0 && data[len(data)-1] != '\n' { // or adding after the last line would count as editing it
			data = append(data, '\n')
		}
		args = append(args, filepath.Join(dir, strconv.Itoa(i)))
		if err := os.WriteFile(args[len(args)-1], data, 0o600); err != nil {
			return "", err
		}
	}
	merged, err := o.cmd.Output(args...)
	if conflicts := ExitCode(err); 0 < conflicts && conflicts < 128 {
		err = nil
	}
	return string(merged), err
}
