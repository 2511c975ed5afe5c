package render

import (
	"bufio"
	"cmp"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"ralph/internal/git"
	"ralph/internal/text"
)

// patchLine is one line of a unified diff, safe to print.
type patchLine struct {
	kind   byte // its first character in a hunk, and else fileStart or fileHeader
	text   string
	syntax *syntax // of its file
}

const (
	fileStart  = 'F'
	fileHeader = 'H'
)

func patchLines(patch string) iter.Seq[patchLine] {
	return func(yield func(patchLine) bool) {
		var language *syntax
		inHunk := false
		for raw := range strings.Lines(patch) {
			line, kind := reveal(strings.TrimSuffix(raw, "\n")), raw[0]
			switch {
			case strings.HasPrefix(line, "diff --git "):
				kind, inHunk, language = fileStart, false, syntaxOf(line)
			case kind == '@':
				inHunk = true
			case !inHunk:
				kind = fileHeader
			}
			if !yield(patchLine{kind, line, language}) {
				return
			}
		}
	}
}

// reveal spells out the characters that text.Clean would drop, since a reviewer
// must see all that a file would hold.
func reveal(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r < ' ' && r != '\t', r == 0x7f:
			b.WriteString("^" + string(r^0x40))
		case r >= utf8.RuneSelf && text.Clean(string(r)) == "":
			fmt.Fprintf(&b, "<U+%04X>", r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

var lineStyles = map[byte]Style{fileStart: Bold, '@': Cyan, '+': Green, '-': Red}

func (s *Stream) paintLine(line patchLine) string {
	if line.kind == '+' || line.kind == '-' || line.kind == ' ' {
		return s.highlight(line.syntax, lineStyles[line.kind], line.text)
	}
	return s.Paint(cmp.Or(lineStyles[line.kind], Dim), line.text)
}

// Patch prints a unified diff, highlighted.
func Patch(out *Stream, patch string) error {
	buffered := bufio.NewWriter(out)
	for line := range patchLines(patch) {
		fmt.Fprintln(buffered, out.paintLine(line))
	}
	return buffered.Flush()
}

// BriefPatch is Patch for a small window: a file's heading is just its name, and
// whatever changed about it besides its text.
func BriefPatch(out *Stream, patch string) error {
	buffered := bufio.NewWriter(out)
	gap := ""
	for line := range patchLines(patch) {
		word, _, _ := strings.Cut(line.text, " ")
		if line.kind == fileHeader && (word == "index" || word == "---" || word == "+++") {
			continue
		}
		if line.kind == fileStart {
			line.text = fileOfHeading(line.text)
			fmt.Fprint(buffered, gap)
			gap = "\n"
		}
		fmt.Fprintln(buffered, out.paintLine(line))
	}
	return buffered.Flush()
}

// fileOfHeading returns NAME for "diff --git a/NAME b/NAME", and both names if they differ or are quoted.
func fileOfHeading(heading string) string {
	both := strings.TrimPrefix(heading, "diff --git ")
	name := strings.TrimPrefix(both[:len(both)/2], "a/") // it may hold " b/", so only its length finds its end
	if both == "a/"+name+" b/"+name {
		return name
	}
	return both
}

// BeforeAndAfter prints a unified diff with each hunk whole as it was, and then
// whole as it will be.
func BeforeAndAfter(out *Stream, patch string) error {
	buffered := bufio.NewWriter(out)
	var before, after []string
	endHunk := func() {
		if before != nil {
			fmt.Fprintf(buffered, "%s\n%s\n", out.Paint(Bold, "Before:"), strings.Join(before, "\n"))
		}
		if after != nil {
			fmt.Fprintf(buffered, "%s\n%s\n", out.Paint(Bold, "After:"), strings.Join(after, "\n"))
		}
		before, after = nil, nil
	}
	var last byte
	for line := range patchLines(patch) {
		painted := out.paintLine(line)
		if line.kind != '\\' { // "No newline at end of file" goes with the line above
			last = line.kind
		}
		switch last {
		case '-':
			before = append(before, painted)
		case '+':
			after = append(after, painted)
		case ' ':
			before, after = append(before, painted), append(after, painted)
		default:
			endHunk()
			fmt.Fprintln(buffered, painted)
		}
	}
	endHunk()
	return buffered.Flush()
}

// Stats prints a row for each changed file.
func Stats(out *Stream, stats []git.FileStat) {
	names := make([]string, len(stats))
	width := 0
	for i, stat := range stats {
		names[i] = reveal(strings.Join(stat.Paths(), " → "))
		width = min(48, max(width, utf8.RuneCountInString(names[i])))
	}
	for i, stat := range stats {
		size := out.Paint(Green, fmt.Sprint("+", stat.Added)) + " " + out.Paint(Red, fmt.Sprint("-", stat.Removed))
		if stat.Binary {
			size = "binary"
		}
		if note := describeStat(stat); note != "" {
			size += "  " + out.Paint(Dim, note)
		}
		out.Printf("  %-*s  %s\n", width, names[i], size)
	}
}

func describeStat(stat git.FileStat) string {
	renamed, mode := "", ""
	kinds := map[string]string{"100755": "executable", "120000": "link", "160000": "submodule"}
	switch {
	case stat.New.Absent():
		return "deleted"
	case stat.Old.Absent():
		return Commas("new", kinds[stat.New.Mode])
	case stat.Old.Mode != stat.New.Mode:
		mode = "mode " + stat.Old.Mode + " → " + stat.New.Mode
		if stat.Old.IsLink() || stat.Old.IsSubmodule() || stat.New.IsLink() || stat.New.IsSubmodule() {
			mode += ", " + cmp.Or(kinds[stat.Old.Mode], "file") + " → " + cmp.Or(kinds[stat.New.Mode], "file")
		}
	}
	if stat.From != "" {
		renamed = "renamed"
	}
	return Commas(renamed, mode)
}
