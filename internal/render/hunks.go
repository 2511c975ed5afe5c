package render

import (
	"fmt"
	"strings"

	"ralph/internal/git"
)

// FileDiff is one file of a patch, for a face that does its own drawing.
type FileDiff struct {
	Path    string     `json:"path"`
	Notes   []string   `json:"notes"` // such as "new, executable"
	OldMode string     `json:"old_mode"`
	NewMode string     `json:"new_mode"`
	Added   int        `json:"added"`
	Removed int        `json:"removed"`
	Lines   []DiffLine `json:"lines"`
	Cut     bool       `json:"cut"` // Lines may not be all
}

// DiffLine is a line of a hunk, or its heading.
type DiffLine struct {
	Kind   string  `json:"kind"` // "+", "-", " ", "@" or "\"
	Old    int     `json:"old,omitempty"`
	New    int     `json:"new,omitempty"`
	Tokens []Token `json:"tokens"`
}

// Files returns all the files of a change, each with its part of a patch as
// numbered lines and tokens. Cut says that the patch is only the start.
func Files(stats []git.FileStat, patch string, cut bool) []FileDiff {
	files := make([]FileDiff, len(stats))
	for i, stat := range stats {
		files[i] = FileDiff{
			Path: reveal(stat.Path), Notes: notesOn(stat), OldMode: stat.Old.Mode, NewMode: stat.New.Mode,
			Added: stat.Added, Removed: stat.Removed, Lines: []DiffLine{},
		}
	}
	at, heading := -1, ""
	var before, after int
	for line := range patchLines(patch) {
		// A file that changes its type has two parts under one heading.
		if line.kind == fileStart && line.text != heading {
			at, heading = at+1, line.text
		}
		if line.kind == fileStart || line.kind == fileHeader || at < 0 || at >= len(files) {
			continue
		}
		row := DiffLine{Kind: string(line.kind), Tokens: []Token{{Text: line.text}}}
		switch line.kind {
		case '@':
			_, added, _ := strings.Cut(line.text, " +")
			_, _ = fmt.Sscanf(line.text, "@@ -%d", &before) // git wrote it
			_, _ = fmt.Sscanf(added, "%d", &after)
		case '+':
			row.New = after
			after++
		case '-':
			row.Old = before
			before++
		case ' ':
			row.Old, row.New = before, after
			before++
			after++
		}
		if row.Old+row.New > 0 {
			row.Tokens = line.syntax.cut(line.text[1:])
		}
		files[at].Lines = append(files[at].Lines, row)
	}
	for i := max(0, at); cut && i < len(files); i++ {
		files[i].Cut = true
	}
	return files
}

func notesOn(stat git.FileStat) []string {
	notes := []string{}
	if note := describeStat(stat); note != "" {
		notes = append(notes, note)
	}
	if stat.From != "" {
		notes = append(notes, "from "+reveal(stat.From))
	}
	if stat.Binary {
		notes = append(notes, "binary")
	}
	return notes
}
