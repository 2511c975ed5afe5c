package render

import (
	"fmt"
	"strconv"
	"strings"
)

// FileDiff is one file of a patch, for a face that does its own drawing.
type FileDiff struct {
	Path    string     `json:"path"`
	Notes   []string   `json:"notes"` // such as "new file mode 100644"
	Added   int        `json:"added"`
	Removed int        `json:"removed"`
	Lines   []DiffLine `json:"lines"`
}

// DiffLine is a line of a hunk, or its heading.
type DiffLine struct {
	Kind   string  `json:"kind"` // "+", "-", " ", "@" or "\"
	Old    int     `json:"old,omitempty"`
	New    int     `json:"new,omitempty"`
	Tokens []Token `json:"tokens"`
}

// Files cuts a unified diff into files, numbered lines and tokens.
func Files(patch string) []FileDiff {
	files := []FileDiff{}
	var before, after int
	for line := range patchLines(patch) {
		if line.kind == fileStart {
			names := strings.TrimPrefix(line.text, "diff --git ") // twice the same, unless a later line says otherwise
			files = append(files, FileDiff{
				Path: strings.Replace(names[len(names)/2+1:], "b/", "", 1), Notes: []string{}, Lines: []DiffLine{},
			})
			continue
		}
		if len(files) == 0 {
			continue
		}
		file, row := &files[len(files)-1], DiffLine{Kind: string(line.kind), Tokens: []Token{{Text: line.text}}}
		switch line.kind {
		case fileHeader:
			file.note(line.text)
			continue
		case '@':
			var from, to string
			_, _ = fmt.Sscanf(line.text, "@@ -%s +%s", &from, &to) // git wrote it
			before, after = firstLine(from), firstLine(to)
		case '+':
			row.New, after, file.Added = after, after+1, file.Added+1
		case '-':
			row.Old, before, file.Removed = before, before+1, file.Removed+1
		case ' ':
			row.Old, row.New, before, after = before, after, before+1, after+1
		}
		if row.Old+row.New > 0 {
			row.Tokens = line.syntax.cut(line.text[1:])
		}
		file.Lines = append(file.Lines, row)
	}
	return files
}

func (f *FileDiff) note(header string) {
	switch word, _, _ := strings.Cut(header, " "); {
	case strings.HasPrefix(header, "rename to "):
		f.Path = strings.TrimPrefix(header, "rename to ")
	case word != "index" && word != "similarity" && word != "---" && word != "+++":
		f.Notes = append(f.Notes, header)
	}
}

func firstLine(lines string) int {
	first, _, _ := strings.Cut(lines, ",")
	n, _ := strconv.Atoi(first)
	return n
}
