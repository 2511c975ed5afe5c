package plan

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"ralph/internal/text"
)

const (
	maxIDBytes   = 100 // leaves room in a file name for a turn and an extension
	maxSlugBytes = 32
)

// cutID splits "T1: Add login". The id is empty if the first word is none.
func cutID(s string) (id, title string) {
	word, title, _ := strings.Cut(s, " ")
	if id, ok := strings.CutSuffix(word, ":"); ok && isID(id) {
		return id, title
	}
	return "", s
}

func isID(s string) bool {
	return strings.ContainsFunc(s, unicode.IsDigit) && !strings.ContainsFunc(s, foreignToIDs)
}

func foreignToIDs(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '.' && r != '_' && r != '-'
}

// checkID says why an id cannot be used, in a file name or a git ref or at all.
// Only the native format needs a digit to tell an id from a word.
func (doc *document) checkID(id string) error {
	switch {
	case strings.ContainsFunc(id, foreignToIDs), doc.native() && !isID(id):
		return errors.New(`an id is letters, digits, ".", "_" and "-", with at least one digit`)
	case len(id) > maxIDBytes:
		return fmt.Errorf("an id names files, so it is at most %d bytes long", maxIDBytes)
	case id[0] == '-' || id[0] == '.':
		return errors.New(`an id names files and git refs, so it cannot start with "-" or "."`)
	case strings.Contains(id, ".."):
		return errors.New(`an id names git refs, so it cannot hold ".."`)
	case strings.HasSuffix(id, ".") || strings.HasSuffix(fold(id), ".lock"):
		return errors.New(`an id names git refs, so it cannot end in "." or ".lock"`)
	}
	return nil
}

// fold gives ids that are one file name on macOS the same key.
func fold(id string) string {
	return strings.ToLower(strings.ToUpper(id))
}

// name checks the ids that the file gives, and derives the others. Other tools
// allow ids that ralph cannot use, so outside the native format it replaces them.
func (doc *document) name() {
	taken := make(map[string]*entry, len(doc.entries))
	var repeats, unnamed, groups []*entry
	for _, e := range doc.entries {
		switch {
		case e.ID == "" && e.group:
			groups = append(groups, e)
			continue
		case e.ID == "":
			unnamed = append(unnamed, e)
			continue
		}
		if err := doc.checkID(e.ID); err != nil && doc.native() {
			doc.fail(e.Line, "%s cannot be an id: %v", shown(e.ID), err)
		} else if err != nil {
			doc.warn(e.Line, "%s cannot name a file or a git ref, so this task is called %s",
				shown(e.ID), deriveID(e.ID))
			e.ID = deriveID(e.ID)
		}
		switch first := taken[fold(e.ID)]; {
		case first == nil:
			taken[fold(e.ID)] = e
		case !doc.native():
			repeats = append(repeats, e)
		case first.ID == e.ID:
			doc.fail(e.Line, "%s is already the id of the task on line %d: give one of them another", e.ID, first.Line)
		default:
			doc.fail(e.Line, "%s and %s on line %d differ only in case, and would share files on macOS: "+
				"give one of them another id",
				e.ID, first.ID, first.Line)
		}
	}
	twins := map[string]int{}
	claim := func(e *entry, base, separator string) {
		for e.ID = base; taken[fold(e.ID)] != nil; {
			twins[base]++
			e.ID = base + separator + strconv.Itoa(twins[base]+1)
		}
		taken[fold(e.ID)] = e
	}
	for _, e := range repeats {
		first := taken[fold(e.ID)]
		claim(e, e.ID, "-") // a dot would make it look like a subtask
		doc.warn(e.Line, "%s is already the id of the task on line %d, so this one is called %s",
			first.ID, first.Line, e.ID)
	}
	// No derived id has a dot, so a duplicate never takes another title's id.
	for _, e := range append(unnamed, groups...) {
		name := e.Title
		if e.group {
			name = cmp.Or(numberedPhase().FindString(name), name)
		}
		claim(e, deriveID(name), ".")
		e.derived = true
	}
}

var numberedPhase = text.Regexp(`(?i)^phase \d+\b`)

// deriveID makes an ASCII id from the title alone, so that no edit elsewhere
// changes it. A hash stands in for whatever the slug leaves out.
func deriveID(title string) string {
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

// nextID continues the series of the last id written in the plan: T7 after T6,
// US-010 after US-009.
func (doc *document) nextID() string {
	prefix, width := "T", 1
	highest := map[string]int{}
	for _, e := range doc.entries {
		m := numberedID().FindStringSubmatch(e.ID)
		// A subtask counts within its parent.
		if m == nil || e.parent != nil && !e.parent.derived || e.group && e.derived {
			continue
		}
		n, _ := strconv.Atoi(m[2]) // nine digits always fit
		highest[fold(m[1])] = max(highest[fold(m[1])], n)
		if !e.derived {
			prefix, width = m[1], len(m[2])
		}
	}
	return fmt.Sprintf("%s%0*d", prefix, width, highest[fold(prefix)]+1)
}
