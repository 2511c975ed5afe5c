package view

import (
	"bufio"
	"strings"

	"ralph/internal/text"
)

// Patch prints a unified diff.
func Patch(out *Stream, patch string) error {
	buffered := bufio.NewWriter(out)
	for line := range strings.Lines(text.Clean(patch)) {
		st := map[byte]Style{'+': Green, '-': Red, '@': Cyan, 'd': Bold}[line[0]]
		_, _ = buffered.WriteString(out.Paint(st, strings.TrimSuffix(line, "\n")) + "\n")
	}
	return buffered.Flush()
}
