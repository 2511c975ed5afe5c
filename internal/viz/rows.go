package viz

import (
	"strings"

	"ralph/internal/status"
)

// Row is one line of the drawing alone, for a face that sets its own words beside it.
type Row struct {
	Task string // "" on a line where lanes only move over
	// The strokes to the left of the task's mark, the mark, and those to its right.
	Left, Mark, Right string
}

// Rows draws the graph as closely as it can be set, in at most so many lanes.
func Rows(s status.Status, lanes int) (rows []Row) {
	for _, s := range route(arrange(s.Tasks), max(2, lanes)) {
		if strings.Trim(s.lead, "│ ") != "" {
			rows = append(rows, Row{Left: s.lead})
		}
		for _, mark := range []rune{solid, last, hollow} {
			if left, right, found := strings.Cut(s.row, string(mark)); found {
				rows = append(rows, Row{s.ID, left, string(mark), right})
			}
		}
	}
	return rows
}
