// Package inspect reads the difference between two trees, and runs nothing. It
// gives the guard's findings, the doubts that text alone can raise, and what
// kind of change each file has had. Start at [Compare].
package inspect

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/lexer"
	"ralph/internal/secret"
	"ralph/internal/work"
)

// Diff is the files that differ between two trees. It reads them one at a time, and is for one goroutine.
type Diff struct {
	Repo     *git.Repo
	From, To string
	Changes  []git.Change

	sizes   map[string]int
	inNames map[git.Change]string // the kinds of secrets
	err     error                 // the first in reading
}

// Compare takes two trees or commits.
func Compare(repo *git.Repo, from, to string) (*Diff, error) {
	changes, err := repo.Changes(from, to)
	if err != nil {
		return nil, err
	}
	sizes, err := repo.Sizes(changes)
	inNames, nameErr := secret.InNames(repo, changes, from)
	return &Diff{Repo: repo, From: from, To: to, Changes: changes, sizes: sizes, inNames: inNames}, cmp.Or(err, nameErr)
}

// Findings returns the guard's reasons to stop the work, by file and line.
// Their text is the work's own, to be masked and cut before it is shown.
func (d *Diff) Findings(rules Rules) ([]Finding, error) {
	rules.read = d.readOld
	rules.had = func(texts []string) bool { return d.Repo.HasFileWith(d.From, texts) }
	rules.hadGoTests = func(folder string) bool {
		isTest := func(name string) bool { return strings.HasSuffix(name, "_test.go") }
		return slices.ContainsFunc(d.oldPaths(folder), isTest)
	}
	found := findings(d.files, rules)
	return found, d.err
}

// Doubts returns those that need no run, the grave ones first. Task is the text
// that asked for the work. A sentence quotes names, and never a line or a literal.
func (d *Diff) Doubts(task string) ([]work.Doubt, error) {
	found := doubts(d.files, surroundings{task: task, read: d.readOld, search: d.search})
	for i, doubt := range found {
		if len(d.inNames) > 0 {
			found[i].File, found[i].Sentence = secret.Hide(doubt.File), secret.Hide(doubt.Sentence)
		}
	}
	return found, d.err
}

// Edits says what kind of change each file has had.
func (d *Diff) Edits() (edits []Edit, err error) {
	for f := range d.files {
		edit := editOf(f)
		edit.Change = d.Changes[len(edits)]
		edit.OnlyComments = edit.OnlyComments && edit.Old.Mode == edit.New.Mode
		edits = append(edits, edit)
	}
	return edits, d.err
}

func (d *Diff) files(yield func(File) bool) {
	deleted := map[string]bool{}
	for _, c := range d.Changes {
		deleted[c.Old.ID] = deleted[c.Old.ID] || c.New.Absent()
	}
	for _, c := range d.Changes {
		contents := d.read(c.New)
		secrets, err := secret.InLarge(d.Repo, c, d.sizes[c.New.ID], contents)
		if d.err = cmp.Or(d.err, err); !yield(File{
			Path: c.Path, Old: d.read(c.Old), New: contents, Size: d.sizes[c.New.ID], Secrets: secrets,
			Added: c.Old.Absent(), Deleted: c.New.Absent(), Link: c.New.IsLink(), Moved: deleted[c.New.ID],
			InName: d.inNames[c],
		}) {
			return
		}
	}
}

func (d *Diff) read(e git.Entry) string {
	if d.sizes[e.ID] == 0 || d.sizes[e.ID] > MaxSize {
		return ""
	}
	data, err := d.Repo.ReadBlob(e.ID)
	d.err = cmp.Or(d.err, err)
	return string(data)
}

func (d *Diff) readOld(path string) string {
	data, _ := d.Repo.ReadFile(d.From, path) // most of the words that are tried name no file
	return string(data)
}

func (d *Diff) oldPaths(folder string) []string {
	names, err := d.Repo.Cmd.Fields("ls-tree", "-r", "-z", "--name-only", "--full-tree", d.From, "--", folder+"/")
	d.err = cmp.Or(d.err, err)
	return names
}

// mostMatches bounds the files that one search reads.
const mostMatches = 20

// search returns source files of the new tree that have a word, tests first.
func (d *Diff) search(word string) []*source { return d.searchIn(d.To, word) }

func (d *Diff) searchIn(tree, word string) (found []*source) {
	names, err := d.Repo.Cmd.Fields("grep", "-l", "-z", "-I", "-w", "-F", "--full-name", "-e", word, tree, "--")
	if err != nil && git.ExitCode(err) != 1 { // 1: no match
		d.err = cmp.Or(d.err, err)
	}
	var tests, others []string
	for _, name := range names {
		switch path := strings.TrimPrefix(name, tree+":"); {
		case lexer.SyntaxOf(path) == nil:
		case KindOf(path) == Test:
			tests = append(tests, path)
		default:
			others = append(others, path)
		}
	}
	for _, path := range slices.Concat(tests[:min(len(tests), mostMatches)], others[:min(len(others), mostMatches)]) {
		data, err := d.Repo.ReadFile(tree, path)
		if d.err = cmp.Or(d.err, err); len(data) <= longestSource {
			found = append(found, lex(path, string(data)))
		}
	}
	return found
}
