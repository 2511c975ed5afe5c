package text

import (
	"strings"
	"unicode/utf8"
)

const cutMark = "[…]"

// Line cleans s, folds it to one line and cuts it to width runes, of which the
// last is then "…". A width of zero or less means no limit.
func Line(s string, width int) string {
	s = strings.Join(strings.Fields(Clean(s)), " ")
	if width <= 0 || utf8.RuneCountInString(s) <= width {
		return s
	}
	return strings.TrimRight(string([]rune(s)[:width-1]), " ") + "…"
}

// Head returns the start of s in at most maxBytes, the last line marking the
// cut. It cuts between lines unless that would waste over half of the room.
func Head(s string, maxBytes int) string {
	if len(s) <= max(maxBytes, 0) {
		return s
	}
	mark, end := budget("\n"+cutMark, maxBytes)
	if i := strings.LastIndexByte(s[:end+1], '\n'); i >= end/2 {
		return s[:i] + mark
	}
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + mark
}

// Tail is like Head for the end of s: its first line marks the cut.
func Tail(s string, maxBytes int) string {
	if len(s) <= max(maxBytes, 0) {
		return s
	}
	mark, room := budget(cutMark+"\n", maxBytes)
	start := len(s) - room
	if i := strings.IndexByte(s[start-1:], '\n'); i >= 0 && i <= room/2 {
		return mark + s[start+i:]
	}
	for start < len(s) && !utf8.RuneStart(s[start]) {
		start++
	}
	return mark + s[start:]
}

// budget splits maxBytes between the mark, if it fits, and the text.
func budget(mark string, maxBytes int) (string, int) {
	if maxBytes < len(mark) {
		return "", max(maxBytes, 0)
	}
	return mark, maxBytes - len(mark)
}

// HeadWriter keeps the first Limit bytes that are written to it.
type HeadWriter struct {
	Limit int
	Kept  []byte
	Cut   bool // there was more
}

func (h *HeadWriter) Write(p []byte) (int, error) {
	n := min(len(p), h.Limit-len(h.Kept))
	h.Kept, h.Cut = append(h.Kept, p[:n]...), h.Cut || n < len(p)
	return len(p), nil
}
