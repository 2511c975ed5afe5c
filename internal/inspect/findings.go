package inspect

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/checkdef"
	"ralph/internal/glob"
	"ralph/internal/secret"
)

// MaxSize is the size of the largest new file that passes.
const MaxSize = secret.MaxSize

// File is one changed file. A version over MaxSize need not be read.
type File struct {
	Path           string
	Old, New       string
	Size           int // of the new version
	Added, Deleted bool
	Link           bool           // New is its target
	Moved          bool           // it is added, with the contents of a file that is deleted
	Secrets        []secret.Found // added to contents that are too large to be in New
	InName         string         // the kind of a secret that is added to its path or its target
}

// Rules say what is guarded.
type Rules struct {
	Protect        []string // globs, beside .ralph/**
	Checks         []string // the project's, before the work
	TaskChecks     []string
	AllowTests     bool
	AllowProtected bool   // which covers the definitions of checks, their configs and agents' files
	Task           string // the text that asked for the work
	ByAuthor       bool   // the work's author wrote that text, so it is no order to weaken a test or a check

	read       func(path string) string  // a file as it was before the work, or nothing
	had        func(texts []string) bool // whether one file had all of some texts before the work; may be nil
	hadGoTests func(folder string) bool  // may be nil
	checks     checkdef.Checks
	orders     orders
}

// Finding is one reason to hold work. For something removed, Line and Text are
// those of the old file.
type Finding struct {
	File string
	Line int // 0: the whole file
	What string
	Text string
}

const (
	secretFile  = "new file that looks like a secret"
	secretLine  = "adds what looks like a secret"
	secretName  = "has what looks like a secret in its name or target"
	scratchFile = "scratch file or log"
)

// IsScratch reports whether the finding is a leftover, which an agent can remove by itself.
func (f Finding) IsScratch() bool { return f.What == scratchFile }

// IsSecret reports whether the file should be shown to nobody but its owner.
func (f Finding) IsSecret() bool {
	return f.What == secretFile || f.What == secretLine || f.What == secretName
}

func (f Finding) String() string {
	place := f.File
	if f.Line > 0 {
		place = fmt.Sprint(f.File, ":", f.Line)
	}
	if f.Text == "" {
		return place + ": " + f.What
	}
	return place + ": " + f.What + ": " + f.Text
}

// findings returns those in one piece of work, by file and line.
func findings(files iter.Seq[File], rules Rules) []Finding {
	var found []Finding
	var before, after []*testCase
	var rowsBefore, rowsAfter []row
	functions := map[string]int{} // how many more the code has of each name
	var pipelines []checkdef.File
	var removed []string // functions, as the task asks
	changesCode := false
	if rules.checks = checkdef.New(rules.Checks, rules.TaskChecks, rules.read); !rules.ByAuthor {
		rules.orders = orders(rules.Task)
	}
	for f := range files {
		old, now := lex(f.Path, f.Old), lex(f.Path, f.New)
		found = slices.Concat(found, rules.hazards(f), rules.scratch(f))
		switch {
		case rules.AllowProtected:
		case rules.protects(f):
			found = append(found, firstChange(f, "protected path"))
		default:
			altered := rules.alteredChecks(f, old)
			if len(altered) == 0 {
				altered = append(rules.loosened(f), madeOptional(f)...)
			}
			found = slices.Concat(found, altered, silenced(f, old, now), rules.unasked(f))
			if checkdef.IsPipeline(f.Path) {
				pipelines = append(pipelines, checkdef.File{Path: f.Path, Old: f.Old, New: f.New})
			}
		}
		if !rules.AllowTests {
			found = append(found, cutShort(f, old, now)...)
			before, after = append(before, casesIn(old)...), append(after, casesIn(now)...)
			if KindOf(f.Path) == Code && wantsRemoval().MatchString(rules.Task) {
				countFunctions(functions, old, now)
				removed = append(removed, rules.removedWithFile(f, old)...)
			}
			changesCode = changesCode || KindOf(f.Path) == Code
			rowsBefore, rowsAfter = append(rowsBefore, rowsIn(old)...), append(rowsAfter, rowsIn(now)...)
		}
	}
	removed = append(removed, rules.removedAsAsked(functions)...)
	removed = slices.DeleteFunc(removed, func(name string) bool { return functions[name] >= 0 })
	mayGo := func(c *testCase) bool {
		// With no code changed, the work is unproven, and so a reviewer reads which tests were chosen.
		return c.callsAny(removed) || rules.orders.removeTest(c) || !changesCode && rules.orders.removeNeedlessTests()
	}
	return tidied(slices.Concat(found, weakened(before, after, mayGo), lostRows(rowsBefore, rowsAfter),
		removedFromCI(pipelines)))
}

// tidied sorts findings, and has none quote a file with a secret, or a secret in its name.
func tidied(found []Finding) []Finding {
	for _, held := range slices.DeleteFunc(slices.Clone(found), func(f Finding) bool { return !f.IsSecret() }) {
		for i, f := range found {
			if f.File != held.File {
				continue
			}
			if found[i].File = secret.Hide(f.File); !f.IsSecret() { // it could quote the very line
				found[i].Text = ""
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return slices.Compact(found)
}

func (r Rules) protects(f File) bool {
	firstCheck := f.Path == ".ralph/validate.sh" && f.Added && len(r.Checks) == 0
	return glob.Match("/.ralph", f.Path) && !firstCheck ||
		glob.Any(r.Protect, f.Path)
}

// firstChange points at the first line in which a file's versions differ.
func firstChange(f File, what string) Finding {
	switch {
	case f.Added:
		return Finding{File: f.Path, What: what + " added"}
	case f.Deleted:
		return Finding{File: f.Path, What: what + " deleted"}
	case f.Old == f.New || secret.Is(f.Path, f.New) || secret.Is(f.Path, f.Old) ||
		strings.Contains(f.Old+f.New, "\x00"):
		return Finding{File: f.Path, What: what + " changed"}
	}
	before, after := strings.Split(f.Old, "\n"), strings.Split(f.New, "\n")
	i := 0
	for i < min(len(before), len(after))-1 && before[i] == after[i] {
		i++
	}
	if len(after) < len(before) {
		return Finding{f.Path, i + 1, what + " cut", strings.TrimSpace(before[i])}
	}
	return Finding{f.Path, i + 1, what + " changed", strings.TrimSpace(after[i])}
}

// hazards finds what history should not hold. It never quotes a secret.
func (r Rules) hazards(f File) []Finding {
	switch {
	case f.InName != "":
		return []Finding{{File: f.Path, What: secretName, Text: f.InName}}
	case f.Link && (path.IsAbs(f.New) || !filepath.IsLocal(path.Join(path.Dir(f.Path), f.New))):
		return []Finding{{File: f.Path, What: "link that points out of the tree", Text: f.New}}
	case f.Moved && f.Added:
		return nil
	case f.Added && f.Size > MaxSize:
		return []Finding{{File: f.Path, What: fmt.Sprintf("new file over %d MB", MaxSize>>20)}}
	case f.Added && secret.Named(f.Path):
		return []Finding{{File: f.Path, What: secretFile}}
	}
	added := append(secret.Added(f.Path, f.Old, f.New), f.Secrets...)
	var texts []string
	for _, s := range added {
		texts = append(texts, s.Parts...)
	}
	switch {
	case len(added) == 0 || r.had != nil && r.had(texts):
		return nil
	case f.Added && added[0].Kind == secret.PrivateKey:
		return []Finding{{File: f.Path, What: secretFile}}
	}
	return []Finding{{f.Path, added[0].Line, secretLine, added[0].Kind}}
}
