package plan

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

type kind uint8

const (
	null kind = iota
	scalar
	array
	object
)

// A value is a piece of JSON or YAML that knows where it stands. Its methods
// take nil for a value that is absent, and report a wrong type to the document.
type value struct {
	doc      *document
	kind     kind
	line     int
	from, to int    // in the document's text; YAML gives no end but a plain scalar's
	text     string // of a scalar, whether it is a string, a number or a boolean
	key      *value // nil outside an object
	items    []*value

	block    bool // YAML that is laid out by indentation
	shared   bool // an alias repeats it elsewhere
	borrowed bool // a YAML merge brought it here from elsewhere
}

// sameKey ignores case, and whether words are joined as aB, a_b or a-b.
func sameKey(a, b string) bool {
	for {
		a, b = strings.TrimLeft(a, "_- "), strings.TrimLeft(b, "_- ")
		if a == "" || b == "" || unicode.ToLower(rune(a[0])) != unicode.ToLower(rune(b[0])) {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}

func (v *value) fields() []*value {
	if v == nil || v.kind != object {
		return nil
	}
	return v.items
}

func (v *value) get(key string) (found *value) {
	for _, field := range v.fields() {
		switch {
		case !sameKey(field.key.text, key):
		case found == nil:
			found = field
		case !field.borrowed:
			v.doc.fail(field.key.line, "%s is given twice, here and on line %d: keep one",
				shown(field.key.text), found.key.line)
		}
	}
	return found
}

func (v *value) has(key string) bool { return v.get(key) != nil }

func (v *value) empty() bool { return v == nil || v.kind == null }

func (v *value) first() *value {
	if v == nil || v.kind != array || len(v.items) == 0 {
		return nil
	}
	return v.items[0]
}

func (v *value) mustBe(what string) {
	name := "this"
	if v.key != nil {
		name = shown(v.key.text)
	}
	if v.kind == scalar {
		what += ", not " + strconv.Quote(shown(v.text))
	}
	v.doc.fail(v.line, "%s must be %s", name, what)
}

func (v *value) list() []*value {
	if v.empty() {
		return nil
	}
	if v.kind != array {
		v.mustBe("a list")
		return nil
	}
	return v.items
}

// records returns the objects in a list of tasks.
func (v *value) records() (records []*value) {
	for _, item := range v.list() {
		switch item.kind {
		case object:
			records = append(records, item)
		case null:
			v.doc.omit(item.line, "entry", "it is empty")
		default:
			item.mustBe("a task, with keys such as title")
		}
	}
	return records
}

func (v *value) str() string {
	if v.empty() {
		return ""
	}
	if v.kind != scalar {
		v.mustBe("text or a number")
	}
	return strings.TrimSpace(v.text)
}

// id reads 3, "3" and 3.0 alike.
func (v *value) id() string {
	id := v.str()
	if whole, ok := strings.CutSuffix(id, ".0"); ok && v.to-v.from == len(id) { // not in quotes
		return whole
	}
	return id
}

// ids reads a list of ids, or one alone.
func (v *value) ids() (ids []string) {
	if v != nil && v.kind == scalar {
		return words(v.id())
	}
	for _, item := range v.list() {
		if id := item.id(); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

func (v *value) number(otherwise float64) float64 {
	if v.str() == "" {
		return otherwise
	}
	n, err := strconv.ParseFloat(v.str(), 64)
	if err != nil || math.IsNaN(n) {
		v.mustBe("a number")
	}
	return n
}

func (v *value) flag() bool {
	switch strings.ToLower(v.str()) {
	case "true", "yes", "1":
		return true
	case "false", "no", "0", "":
	default:
		v.mustBe("true or false")
	}
	return false
}
