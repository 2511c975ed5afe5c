package viz

import (
	"strings"

	"github.com/rivo/uniseg"

	"ralph/internal/text"
)

// columns is how wide s can be. Some terminals join an emoji sequence and
// others draw each part, so it takes the greater.
func columns(s string) int {
	parts := 0
	for _, r := range s {
		parts += uniseg.StringWidth(string(r))
	}
	return max(parts, uniseg.StringWidth(s))
}

// split returns as much of s as fits in width, and the rest.
func split(s string, width int) (head, rest string) {
	for rest = s; rest != ""; {
		cluster, after, _, _ := uniseg.FirstGraphemeClusterInString(rest, -1)
		if width -= columns(cluster); width < 0 {
			break
		}
		rest = after
	}
	return s[:len(s)-len(rest)], rest
}

// cut makes untrusted text one line of at most width columns.
func cut(s string, width int) string {
	s = text.Line(s, 8*max(width, 1)) // characters of no width are not without limit either
	if _, rest := split(s, width); rest == "" {
		return s
	}
	head, _ := split(s, width-1)
	return strings.TrimRight(head, " ") + "…"
}

// wrap folds untrusted text to lines of at most width columns, between words if it can.
func wrap(s string, width int) (lines []string) {
	for s = text.Line(s, 0); s != ""; s = strings.TrimLeft(s, " ") {
		head, rest := split(s, width)
		if i := strings.LastIndexByte(head, ' '); i > 0 && rest != "" && rest[0] != ' ' {
			head = head[:i]
		}
		if head == "" { // one character that is wider than the line
			_, s, _, _ = uniseg.FirstGraphemeClusterInString(s, -1)
			head = "…"
		} else {
			s = s[len(head):]
		}
		lines = append(lines, head)
	}
	return lines
}

func pad(s string, width int) string { return s + strings.Repeat(" ", max(0, width-columns(s))) }
