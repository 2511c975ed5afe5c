// Package text makes strings fit to show: safe for a terminal, cut to size,
// counted and quoted.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean makes untrusted text safe to print on a terminal. It drops escape
// sequences, control characters other than newline and tab (so CRLF becomes
// LF) and bidirectional overrides, and replaces invalid UTF-8.
func Clean(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r == utf8.RuneError || !isShown(r) }) {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		s = s[size:]
		switch {
		case r == esc:
			s = skipEscape(s)
		case r >= 0x80 && r <= 0x9f:
			// A C1 control is short for ESC and the character 0x40 below it.
			s = skipPayload(byte(r-0x40), s)
		case isShown(r):
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isShown(r rune) bool { return r == '\n' || r == '\t' || !unicode.IsControl(r) && !reorders(r) }

const (
	bel = 0x07
	esc = 0x1b
)

// skipEscape returns what follows the escape sequence whose ESC came just before s.
func skipEscape(s string) string {
	rest := skipRange(s, 0x20, 0x2f)
	switch {
	case rest == "" || rest[0] < 0x30 || rest[0] > 0x7e:
		return rest
	case len(rest) < len(s):
		return rest[1:]
	}
	return skipPayload(s[0], s[1:])
}

// skipPayload skips the arguments of a sequence of the given kind.
func skipPayload(kind byte, s string) string {
	switch kind {
	case '[': // CSI
		s = skipRange(s, 0x20, 0x3f)
		if s != "" && s[0] >= 0x40 && s[0] <= 0x7e {
			return s[1:]
		}
	case ']', 'P', 'X', '^', '_': // OSC, DCS, SOS, PM, APC
		// Stopping at a newline keeps an unterminated one from hiding all that follows.
		end := strings.IndexFunc(s, func(r rune) bool { return r == bel || r == esc || r == 0x9c || r == '\n' })
		if end < 0 {
			return ""
		}
		return s[end:]
	}
	return s
}

func skipRange(s string, lo, hi byte) string {
	for s != "" && s[0] >= lo && s[0] <= hi {
		s = s[1:]
	}
	return s
}

// reorders reports whether r is a bidirectional embedding, override or isolate.
func reorders(r rune) bool {
	return r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}
