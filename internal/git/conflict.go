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

// Rename is one that is itself in conflict. Sides has no base for its new names, and may have text already merged.
type Rename struct{ From, Ours, Theirs string }

// readMessages takes merge-tree's records of a count, that many paths, a type and a message.
func (m *Merge) readMessages(fields []string) {
	for len(fields) > 0 {
		count, err := strconv.Atoi(fields[0])
		if err != nil || len(fields) < count+3 { // advice on submodules may follow
			return
		}
		paths, kind, message := fields[1:count+1], fields[count+1], fields[count+2]
		switch kind {
		case "CONFLICT (rename/rename)":
			m.Renames = append(m.Renames, Rename{paths[0], paths[1], paths[2]})
		case "CONFLICT (rename involved in collision)", "CONFLICT (rename/delete)":
			if m.Sides[paths[0]].Base.ID == "" { // the other side has a file of that name
				m.Renames = append(m.Renames, Rename{paths[1], paths[0], paths[0]})
			}
		}
		if strings.HasPrefix(message, "CONFLICT") {
			m.Messages += message
		}
		fields = fields[count+3:]
	}
}

func contentMessage(path string) string { return "): Merge conflict in " + path + "\n" }

// InContents reports whether both sides have a plain file there, and disagree only on what it holds.
func (m Merge) InContents(path string) bool {
	s := m.Sides[path]
	return strings.HasPrefix(s.Ours.Mode, "100") && s.Ours.Mode == s.Theirs.Mode &&
		strings.Contains(m.Messages, contentMessage(path)) &&
		!slices.ContainsFunc(m.Renames, func(r Rename) bool { return r.Ours == path || r.Theirs == path })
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

// Conflicted is the lines of a merged text file.
type Conflicted struct {
	Start []string // before the first conflict
	Hunks []Hunk
	bom   string // of all sides; on the first line, it would make an addition above that an edit
}

// BOM is the byte order mark of UTF-8.
const BOM = "\ufeff"

// Text returns the file that has these lines.
func (c *Conflicted) Text(lines []string) string { return c.bom + strings.Join(lines, "") }

// Hunk is one conflict, and the lines from there to the next.
type Hunk struct{ Ours, Base, Theirs, After []string }

// Render returns the file's lines, with what settle makes of each conflict.
func (c *Conflicted) Render(settle func(Hunk) []string) []string {
	lines := slices.Clone(c.Start)
	for _, h := range c.Hunks {
		lines = append(append(lines, settle(h)...), h.After...)
	}
	return lines
}

// markerSize is too long to be mistaken for a heading's underline.
const markerSize = 199

func readDiff3(bom, merged string) *Conflicted {
	lines := slices.Collect(strings.Lines(merged))
	upTo := func(sign string) (before []string, found bool) {
		marker := strings.Repeat(sign, markerSize)
		at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, marker) })
		if before = lines; at >= 0 {
			before, lines = lines[:at], lines[at+1:]
		}
		return before, at >= 0
	}
	start, more := upTo("<")
	c := &Conflicted{Start: start, bom: bom}
	for more {
		var h Hunk
		var whole bool
		h.Ours, _ = upTo("|")
		h.Base, _ = upTo("=")
		if h.Theirs, whole = upTo(">"); !whole {
			return nil
		}
		h.After, more = upTo("<")
		c.Hunks = append(c.Hunks, h)
	}
	return c
}

// Diff3 merges a text file's sides with no driver. It returns nil for a binary file.
func (o *Objects) Diff3(s Sides) (*Conflicted, error) {
	dir, err := os.MkdirTemp("", "ralph-merge-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args := []string{"merge-file", "--stdout", "--diff3", "--marker-size=" + strconv.Itoa(markerSize)}
	sides, bom := make([][]byte, 3), BOM
	for i, side := range []Entry{s.Ours, s.Base, s.Theirs} {
		if side.ID != "" {
			sides[i], err = o.ReadBlob(side.ID)
		}
		if err != nil || bytes.IndexByte(sides[i], 0) >= 0 {
			return nil, err
		}
		if side.ID != "" && !bytes.HasPrefix(sides[i], []byte(BOM)) {
			bom = ""
		}
	}
	for i, data := range sides {
		data = bytes.TrimPrefix(data, []byte(bom))
		if len(data) > 0 && data[len(data)-1] != '\n' { // or adding after the last line would count as editing it
			if bytes.Contains(data, []byte("\r\n")) {
				data = append(data, '\r')
			}
			data = append(data, '\n')
		}
		args = append(args, filepath.Join(dir, strconv.Itoa(i)))
		if err := os.WriteFile(args[len(args)-1], data, 0o600); err != nil {
			return nil, err
		}
	}
	merged, err := o.cmd.Output(args...)
	if conflicts := ExitCode(err); 0 < conflicts && conflicts < 128 {
		err = nil
	}
	return readDiff3(bom, string(merged)), err
}
