package graph

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// MaxIDBytes leaves room in a file name for a turn and an extension.
const MaxIDBytes = 100

// CutID splits "T1: Add login". The id is empty if the first word is none.
func CutID(s string) (id, title string) {
	word, title, _ := strings.Cut(s, " ")
	if id, ok := strings.CutSuffix(word, ":"); ok && IsID(id) {
		return id, title
	}
	return "", s
}

// IsID reports whether s is spelt like a native id.
func IsID(s string) bool {
	return strings.ContainsFunc(s, unicode.IsDigit) && !strings.ContainsFunc(s, foreignToIDs)
}

func foreignToIDs(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '.' && r != '_' && r != '-'
}

// CheckID says why an id cannot be used, in a file name or a git ref or at all. Only the native format needs a digit to
// tell an id from a word.
func (doc *Document) CheckID(id string) error {
	switch {
	case strings.ContainsFunc(id, foreignToIDs), doc.Native() && !IsID(id):
		return errors.New(`an id is letters, digits, ".", "_" and "-", with at least one digit`)
	case len(id) > MaxIDBytes:
		return fmt.Errorf("an id names files, so it is at most %d bytes long", MaxIDBytes)
	case id[0] == '-' || id[0] == '.':
		return errors.New(`an id names files and git refs, so it cannot start with "-" or "."`)
	case strings.Contains(id, ".."):
		return errors.New(`an id names git refs, so it cannot hold ".."`)
	case strings.HasSuffix(id, ".") || strings.HasSuffix(FoldID(id), ".lock"):
		return errors.New(`an id names git refs, so it cannot end in "." or ".lock"`)
	}
	return nil
}

// FoldID gives ids that are one file name on macOS the same key.
func FoldID(id string) string {
	return strings.ToLower(strings.ToUpper(id))
}

// AssignIDs checks the ids that the file gives, and derives the others.
func (doc *Document) AssignIDs() {
	taken := make(map[string]*Entry, len(doc.Entries))
	var repeats, unnamed, groups []*Entry
	for _, e := range doc.Entries {
		switch {
		case e.ID == "" && e.IsGroup:
			groups = append(groups, e)
			continue
		case e.ID == "":
			unnamed = append(unnamed, e)
			continue
		}
		doc.checkGivenID(e)
		switch first := taken[FoldID(e.ID)]; {
		case first == nil:
			taken[FoldID(e.ID)] = e
		case !doc.Native():
			repeats = append(repeats, e)
		case first.ID == e.ID:
			doc.Fail(e.Line, "%s is already the id of the task on line %d: give one of them another", e.ID, first.Line)
		default:
			doc.Fail(e.Line, "%s and %s on line %d differ only in case, and would share files on macOS: "+
				"give one of them another id", e.ID, first.ID, first.Line)
		}
	}
	twins := map[string]int{}
	claim := func(e *Entry, base, separator string) {
		for e.ID = base; taken[FoldID(e.ID)] != nil; {
			twins[base]++
			e.ID = base + separator + strconv.Itoa(twins[base]+1)
		}
		taken[FoldID(e.ID)] = e
	}
	for _, e := range repeats {
		first := taken[FoldID(e.ID)]
		claim(e, e.ID, "-") // a dot would make it look like a subtask
		doc.Warn(e.Line, "%s is already the id of the task on line %d, so this one is called %s",
			first.ID, first.Line, e.ID)
	}
	// No derived id has a dot, so a duplicate never takes another title's id.
	for _, e := range append(unnamed, groups...) {
		name := e.Title
		if e.IsGroup {
			name = cmp.Or(NumberedPhase().FindString(name), name)
		}
		claim(e, deriveID(name), ".")
		e.derived = true
	}
}

// checkGivenID replaces an id that ralph cannot use, since other tools allow them. In the native format it is a fault.
func (doc *Document) checkGivenID(e *Entry) {
	if err := doc.CheckID(e.ID); err != nil && doc.Native() {
		doc.Fail(e.Line, "%s cannot be an id: %v", textfile.Shown(e.ID), err)
	} else if err != nil {
		given := textfile.Shown(e.ID)
		e.ID = deriveID(e.ID)
		doc.Warn(e.Line, "%s cannot name a file or a git ref, so this task is called %s", given, e.ID)
	}
}

// NumberedPhase matches the start of a heading such as "Phase 2: Storage".
var NumberedPhase = text.Regexp(`(?i)^phase \d+\b`)

// deriveID makes an ASCII id from the title alone, so that no edit elsewhere changes it. A hash stands in for whatever
// the slug leaves out.
func deriveID(title string) string {
	const maxSlugBytes = 32
	title = strings.ToLower(title)
	parts := strings.FieldsFunc(title, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(parts, "-")
	switch {
	case slug == "":
		slug = "task"
	case len(slug) > maxSlugBytes:
		slug = slug[:maxSlugBytes]
		if i := strings.LastIndexByte(slug, '-'); i > 0 {
			slug = slug[:i]
		}
	case strings.Join(parts, " ") == title:
		return slug
	}
	sum := sha256.Sum256([]byte(title))
	return fmt.Sprintf("%s-%x", slug, sum[:3])
}

var numberedID = text.Regexp(`^(.*?)([0-9]{1,9})[^0-9]*$`)

// NextID continues the series of the last id written in the plan: T7 after T6, US-010 after US-009.
func (doc *Document) NextID() string {
	prefix, width := "T", 1
	highest := map[string]int{}
	for _, e := range doc.Entries {
		m := numberedID().FindStringSubmatch(e.ID)
		// A subtask counts within its parent.
		if m == nil || e.Group != nil && !e.Group.derived || e.IsGroup && e.derived {
			continue
		}
		n, _ := strconv.Atoi(m[2]) // nine digits always fit
		highest[FoldID(m[1])] = max(highest[FoldID(m[1])], n)
		if !e.derived {
			prefix, width = m[1], len(m[2])
		}
	}
	return fmt.Sprintf("%s%0*d", prefix, width, highest[FoldID(prefix)]+1)
}
