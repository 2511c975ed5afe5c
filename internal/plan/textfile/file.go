// Package textfile holds the text of a plan: its lines, its faults and warnings, and edits that keep all other bytes.
package textfile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/text"
)

// The limits of a plan's file. Below them, reading takes time in step with the size.
const (
	MaxBytes = 50 << 20
	MaxDepth = 100
	MaxLines = 2_000_000
)

// A File is the decoded text of a plan, with what is wrong with it.
type File struct {
	Path  string
	Text  string
	Fault error // the first one

	encoding  text.Encoding
	omissions []*omission
	warnings  []warning
}

// Decode returns a file, and whether it is safe to read and edit. It may be so even with a fault.
func Decode(path string, data []byte) (f *File, ok bool) {
	f = &File{Path: path}
	if len(data) > MaxBytes {
		f.Fault = fmt.Errorf("%s: the file is over %d MB, which is the limit for a plan: split it", path, MaxBytes>>20)
		return f, false
	}
	f.Text, f.encoding = text.Decode(data)
	if !bytes.Equal(f.encoding.Encode(f.Text), data) { // an edit would change more than it means to
		f.Fault = fmt.Errorf("%s: the file is marked as UTF-16, but part of it is not: save it as UTF-8", path)
		return f, false
	}
	f.Fault = text.Check(path, f.Text)
	return f, true
}

// A Splice replaces Text[From:To].
type Splice struct {
	From, To int
	With     string
}

// Insert returns the splice that puts s at an offset.
func Insert(at int, s string) Splice { return Splice{at, at, s} }

// Apply returns the file's bytes with the splices made and all others as they were.
func (f *File) Apply(splices ...Splice) []byte {
	slices.SortStableFunc(splices, func(a, b Splice) int { return a.From - b.From })
	pieces, done := make([]string, 0, 2*len(splices)+1), 0
	for _, s := range splices {
		pieces, done = append(pieces, f.Text[done:s.From], s.With), s.To
	}
	return f.encoding.Encode(strings.Join(append(pieces, f.Text[done:]), ""))
}

// ApplyTo is Apply for a later version of the file.
func (f *File) ApplyTo(data []byte, splices ...Splice) []byte {
	later := File{Text: string(data), encoding: f.encoding}
	if f.encoding != (text.Encoding{}) {
		later.Text, _ = text.Decode(data)
	}
	return later.Apply(splices...)
}

// EOL returns the line end that the file uses.
func (f *File) EOL() string { return cmp.Or(lineAt(f.Text, 0).EOL, "\n") }

// LineAround returns where the line that holds an offset starts and ends.
func (f *File) LineAround(at int) (start, end int) {
	return strings.LastIndexAny(f.Text[:at], "\r\n") + 1, at + len(lineAt(f.Text, at).Text)
}

// Errorf returns an error that names the file and the line.
func (f *File) Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", f.Path, line, fmt.Sprintf(format, args...))
}

// Fail records a fault, unless there is one already.
func (f *File) Fail(line int, format string, args ...any) {
	if f.Fault == nil {
		f.Fault = f.Errorf(line, format, args...)
	}
}

// TooDeep records the fault of nesting past MaxDepth.
func (f *File) TooDeep(line int) {
	f.Fail(line, "this is nested over %d deep, which is the limit for a plan: flatten it", MaxDepth)
}

// A warning is reported together with the others of its kind.
type warning struct {
	kind struct{ format, cause string }
	text string
}

// Warn records a warning.
func (f *File) Warn(line int, format string, args ...any) { f.WarnOf("", line, format, args...) }

// WarnOf is Warn for a message with several causes, each of which the user must be told.
func (f *File) WarnOf(cause string, line int, format string, args ...any) {
	w := warning{text: f.Errorf(line, format, args...).Error()}
	w.kind.format, w.kind.cause = format, cause
	f.warnings = append(f.warnings, w)
}

// folded returns the warnings, with only the first and a count for a kind that has more than a few.
func (f *File) folded() (lines []string) {
	const few = 2
	counts := map[any]int{}
	for _, w := range f.warnings {
		counts[w.kind]++
	}
	for _, w := range f.warnings {
		if n := counts[w.kind]; n > few {
			lines, counts[w.kind] = append(lines, fmt.Sprintf("%s (and %d others like it)", w.text, n-1)), 0
		} else if n > 0 {
			lines = append(lines, w.text)
		}
	}
	return lines
}

// An omission counts the boxes or entries that are no tasks for one reason.
type omission struct {
	line, count  int
	path         string
	noun, reason string
}

// Omit records that a box or entry is not taken as a task.
func (f *File) Omit(line int, noun, reason string) {
	for _, o := range f.omissions {
		if o.reason == reason {
			o.count++
			return
		}
	}
	f.omissions = append(f.omissions, &omission{line, 1, f.Path, noun, reason})
}

// Include takes on what is wrong with one of a folder's files.
func (f *File) Include(part *File) {
	f.Fault, f.warnings = cmp.Or(f.Fault, part.Fault), append(f.warnings, part.warnings...)
	for _, o := range part.omissions {
		if i := slices.IndexFunc(f.omissions, func(own *omission) bool { return own.reason == o.reason }); i >= 0 {
			f.omissions[i].count += o.count
		} else {
			f.omissions = append(f.omissions, o)
		}
	}
}

// Report returns every omission, and as many warnings as a person would read.
func (f *File) Report() (lines []string) {
	const maxWarnings = 20
	for _, o := range f.omissions {
		what := o.noun
		if o.count > 1 {
			what += " (and " + text.Count(o.count-1, "other") + " like it)"
		}
		lines = append(lines, fmt.Sprintf("%s:%d: this %s is not taken as a task: %s", o.path, o.line, what, o.reason))
	}
	warnings := f.folded()
	if hidden := len(warnings) - maxWarnings; hidden > 1 {
		return slices.Concat(lines, warnings[:maxWarnings],
			[]string{fmt.Sprintf("%s: and %d more warnings", f.Path, hidden)})
	}
	return append(lines, warnings...)
}

// Shown makes a piece of the plan fit for a message.
func Shown(s string) string { return text.Line(s, 80) }

// WarnsMore reports whether the file has more warnings, or more reasons for omissions, than another.
func (f *File) WarnsMore(than *File) bool {
	return len(f.warnings) > len(than.warnings) || len(f.omissions) > len(than.omissions)
}
