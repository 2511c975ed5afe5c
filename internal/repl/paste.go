package repl

import (
	"fmt"
	"strings"

	"ralph/internal/text"
)

// pastes stands in for what a text area cannot hold: tabs, which it turns into
// spaces, and long texts, which make every key slow.
type pastes struct {
	labelled []string // each label, then its text
}

const (
	tabMark      = "⇥"
	longestPaste = 4 << 10
	tallestPaste = 40
)

// shrink returns what to show for a text.
func (p *pastes) shrink(pasted string) string {
	pasted = text.Clean(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(pasted))
	lines := strings.Count(strings.TrimSuffix(pasted, "\n"), "\n") + 1
	if len(pasted) <= longestPaste && lines <= tallestPaste {
		return strings.ReplaceAll(pasted, "\t", tabMark)
	}
	label := fmt.Sprintf("[paste %d: %s]", len(p.labelled)/2+1, text.Count(lines, "line"))
	p.labelled = append(p.labelled, label, pasted)
	return label
}

// restore undoes shrink.
func (p *pastes) restore(shown string) string {
	return strings.NewReplacer(p.labelled...).Replace(strings.ReplaceAll(shown, tabMark, "\t"))
}
