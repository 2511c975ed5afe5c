package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

const (
	maxJSONLine = 2 << 20
	keptOfValue = maxText // of each end of a long string in an oversized line
)

// A lineWriter turns a stream into batches of whole lines, in bounded memory.
type lineWriter struct {
	handle  func(lines []byte)
	limit   int                      // of an unfinished line
	shorten func(line []byte) []byte // called at the limit
	partial []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	// Growing by steps would leave five times the size as garbage.
	if size := len(w.partial) + len(p); size > cap(w.partial) && len(w.partial) > w.limit/16 {
		w.partial = slices.Grow(w.partial, max(size, w.limit+w.limit/16)-len(w.partial))
	}
	end := bytes.LastIndexByte(p, '\n') + 1
	if end > 0 {
		w.partial = append(w.partial, p[:end]...)
		w.flush()
	}
	if w.partial = append(w.partial, p[end:]...); len(w.partial) > w.limit {
		w.partial = w.shorten(w.partial)
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.partial) > 0 {
		w.handle(w.partial)
		w.partial = w.partial[:0]
	}
}

// plainLines reports each line as an event.
func plainLines(t *turn, kind Kind) *lineWriter {
	return &lineWriter{
		handle:  func(lines []byte) { t.reportLines(kind, lines) },
		limit:   2 * maxEventText,
		shorten: func(line []byte) []byte { return line[:2*maxEventText] },
	}
}

// jsonLines decodes each line that is a JSON object, and reports the others as
// notices. A field of an unexpected type is left empty.
func jsonLines[M any](t *turn, handle func(*M)) *lineWriter {
	decode := func(line []byte) bool {
		m := new(M)
		err := json.Unmarshal(line, m)
		if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
			return false
		}
		handle(m)
		return true
	}
	return &lineWriter{limit: maxJSONLine, shorten: shortenJSON, handle: func(lines []byte) {
		for len(lines) > 0 {
			// Take one object, or all the other lines up to the next one.
			next := []byte("\n{")
			if lines[0] == '{' {
				next = next[:1]
			}
			end := bytes.Index(lines, next) + 1
			if end == 0 {
				end = len(lines)
			}
			if lines[0] != '{' || !decode(lines[:end]) {
				t.reportLines(Notice, lines[:end])
			}
			lines = lines[end:]
		}
	}}
}

// shortenJSON cuts the middle out of long strings, so that an event with a huge
// text or tool result still decodes. A line that stays too long is given up.
func shortenJSON(line []byte) []byte {
	if line[0] != '{' {
		return line[:2*maxEventText]
	}
	out, rest := line[:0], line
	for {
		open := bytes.IndexByte(rest, '"') + 1
		if open == 0 {
			break
		}
		out, rest = append(out, rest[:open]...), rest[open:]
		end := scanString(rest, len(rest))
		if end > 3*keptOfValue {
			head := scanString(rest, keptOfValue)
			tail := scanString(rest, end-keptOfValue)
			out = append(append(out, rest[:head]...), " … "...)
			rest, end = rest[tail:], end-tail
		}
		end = min(end+1, len(rest))
		out, rest = append(out, rest[:end]...), rest[end:]
	}
	if out = append(out, rest...); len(out) > maxJSONLine/2 {
		return append([]byte("skipped an oversized line: "), out[:maxGist]...)
	}
	return out
}

// scanString walks the inside of a JSON string up to its closing quote or the
// limit, and never stops within an escape.
func scanString(s []byte, limit int) int {
	i := 0
	for i < limit && s[i] != '"' {
		switch {
		case s[i] != '\\':
			i++
		case i+1 < len(s) && s[i+1] == 'u':
			i += len(`\u0000`)
		default:
			i += len(`\n`)
		}
	}
	return min(i, len(s))
}
