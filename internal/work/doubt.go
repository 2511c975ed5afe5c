package work

import "fmt"

// DoubtKind is the reason for a doubt. It is stored.
type DoubtKind string

// The grave kinds.
const (
	DoubtExpectations DoubtKind = "changed-expectations" // the old tests do not accept the new code
	DoubtPlaceholder  DoubtKind = "placeholder"
	DoubtSpecialCase  DoubtKind = "special-case" // code that is fitted to its tests
	DoubtEmptyTest    DoubtKind = "empty-test"
)

// The lesser kinds.
const (
	DoubtUnproven    DoubtKind = "unproven"
	DoubtTodo        DoubtKind = "todo"
	DoubtUntouched   DoubtKind = "untouched"    // a file that the task names
	DoubtInlineTests DoubtKind = "inline-tests" // they cannot be run apart from their code
	DoubtUnsure      DoubtKind = "unsure"       // it may be a shortcut, but honest work often looks the same
)

// Doubt is a reason to give work a second look.
type Doubt struct {
	Kind     DoubtKind `json:"kind"`
	File     string    `json:"file,omitempty"`
	Line     int       `json:"line,omitempty"` // 0: the whole file
	Sentence string    `json:"sentence"`
}

// Grave reports whether the work waits for a person when no reviewer can answer.
func (d Doubt) Grave() bool {
	return d.Kind == DoubtExpectations || d.Kind == DoubtPlaceholder ||
		d.Kind == DoubtSpecialCase || d.Kind == DoubtEmptyTest
}

func (d Doubt) String() string {
	switch {
	case d.File == "":
		return d.Sentence
	case d.Line == 0:
		return d.File + ": " + d.Sentence
	}
	return fmt.Sprintf("%s:%d: %s", d.File, d.Line, d.Sentence)
}
