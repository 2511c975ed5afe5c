package text

import "strings"

// Start keeps the start of what is written to it, and drops the rest.
type Start struct {
	kept  strings.Builder
	limit int
}

// NewStart returns one that keeps so many bytes.
func NewStart(limit int) *Start { return &Start{limit: limit} }

func (s *Start) Write(data []byte) (int, error) {
	s.kept.Write(data[:min(len(data), s.limit-s.kept.Len())])
	return len(data), nil
}

func (s *Start) String() string { return s.kept.String() }

// List puts names on one short line.
func List(names []string) string { return Line(strings.Join(names, ", "), 300) }
