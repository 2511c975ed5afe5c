// Package value reads JSON and YAML into values that know their place in the file, and edits them there.
package value

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"ralph/internal/plan/textfile"
)

// A Kind is the type of a value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Scalar
	Array
	Object
)

// A Value is a piece of JSON or YAML that knows where it stands. Its methods take nil for a value that is absent, and
// report a wrong type to the file.
type Value struct {
	File     *textfile.File
	Kind     Kind
	Line     int
	From, To int    // in the file's text; YAML gives no end but a plain scalar's
	Text     string // of a scalar, whether it is a string, a number or a boolean
	Key      *Value // nil outside an object
	Items    []*Value

	block    bool // YAML that is laid out by indentation
	Shared   bool // an alias repeats it elsewhere
	Borrowed bool // a YAML merge brought it here from elsewhere
}

// SameKey ignores case, and whether words are joined as aB, a_b or a-b.
func SameKey(a, b string) bool {
	for {
		a, b = strings.TrimLeft(a, "_- "), strings.TrimLeft(b, "_- ")
		if a == "" || b == "" || unicode.ToLower(rune(a[0])) != unicode.ToLower(rune(b[0])) {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}

// Fields returns the values of an object.
func (v *Value) Fields() []*Value {
	if v == nil || v.Kind != Object {
		return nil
	}
	return v.Items
}

// Get returns the field whose key is the same by SameKey. To have two is a fault.
func (v *Value) Get(key string) (found *Value) {
	for _, field := range v.Fields() {
		switch {
		case !SameKey(field.Key.Text, key):
		case found == nil:
			found = field
		case !field.Borrowed:
			v.File.Fail(field.Key.Line, "%s is given twice, here and on line %d: keep one",
				textfile.Shown(field.Key.Text), found.Key.Line)
		}
	}
	return found
}

// Has reports whether an object has a key.
func (v *Value) Has(key string) bool { return v.Get(key) != nil }

// Empty reports whether the value is absent or null.
func (v *Value) Empty() bool { return v == nil || v.Kind == Null }

// First returns the first item of an array.
func (v *Value) First() *Value {
	if v == nil || v.Kind != Array || len(v.Items) == 0 {
		return nil
	}
	return v.Items[0]
}

// MustBe records the fault of a value that is not what it must be.
func (v *Value) MustBe(what string) {
	name := "this"
	if v.Key != nil {
		name = textfile.Shown(v.Key.Text)
	}
	if v.Kind == Scalar {
		what += ", not " + strconv.Quote(textfile.Shown(v.Text))
	}
	v.File.Fail(v.Line, "%s must be %s", name, what)
}

// List returns the items of an array.
func (v *Value) List() []*Value {
	if v.Empty() {
		return nil
	}
	if v.Kind != Array {
		v.MustBe("a list")
		return nil
	}
	return v.Items
}

// Records returns the objects in a list of tasks.
func (v *Value) Records() (records []*Value) {
	for _, item := range v.List() {
		switch item.Kind {
		case Object:
			records = append(records, item)
		case Null:
			v.File.Omit(item.Line, "entry", "it is empty")
		default:
			item.MustBe("a task, with keys such as title")
		}
	}
	return records
}

// Str returns a scalar as trimmed text.
func (v *Value) Str() string {
	if v.Empty() {
		return ""
	}
	if v.Kind != Scalar {
		v.MustBe("text or a number")
	}
	return strings.TrimSpace(v.Text)
}

// ID reads 3, "3" and 3.0 alike.
func (v *Value) ID() string {
	id := v.Str()
	if whole, ok := strings.CutSuffix(id, ".0"); ok && v.To-v.From == len(id) { // not in quotes
		return whole
	}
	return id
}

// IDs reads a list of ids, or one alone.
func (v *Value) IDs() (ids []string) {
	if v != nil && v.Kind == Scalar {
		return textfile.Words(v.ID())
	}
	for _, item := range v.List() {
		if id := item.ID(); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// Number reads a number, in quotes or not.
func (v *Value) Number(otherwise float64) float64 {
	if v.Str() == "" {
		return otherwise
	}
	n, err := strconv.ParseFloat(v.Str(), 64)
	if err != nil || math.IsNaN(n) {
		v.MustBe("a number")
	}
	return n
}

// Flag reads true or false, however it is spelt.
func (v *Value) Flag() bool {
	switch strings.ToLower(v.Str()) {
	case "true", "yes", "1":
		return true
	case "false", "no", "0", "":
	default:
		v.MustBe("true or false")
	}
	return false
}
