// Package linebuf turns a program's output into whole lines, in bounded memory.
package linebuf

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

const (
	longestPlain = 16 << 10
	longestJSON  = 2 << 20
	keptOfValue  = 32 << 10 // of each end of a long string in an oversized line
)

// A Writer hands on batches of whole lines.
type Writer struct {
	handle  func(lines []byte)
	limit   int                      // of an unfinished line
	shorten func(line []byte) []byte // called at the limit
	partial []byte
}

func (w *Writer) Write(p []byte) (int, error) {
	// Growing by steps would leave five times the size as garbage.
	if size := len(w.partial) + len(p); size > cap(w.partial) && len(w.partial) > w.limit/16 {
		w.partial = slices.Grow(w.partial, max(size, w.limit+w.limit/16)-len(w.partial))
	}
	end := bytes.LastIndexByte(p, '\n') + 1
	if end > 0 {
		w.partial = append(w.partial, p[:end]...)
		w.Flush()
	}
	w.partial = append(w.partial, p[end:]...)
	if len(w.partial) > w.limit {
		w.partial = w.shorten(w.partial)
	}
	return len(p), nil
}

// Flush hands on a last line that has no end.
func (w *Writer) Flush() {
	if len(w.partial) > 0 {
		w.handle(w.partial)
		w.partial = w.partial[:0]
	}
}

// Plain keeps the start of a line that is too long.
func Plain(handle func(lines []byte)) *Writer {
	return &Writer{handle: handle, limit: longestPlain, shorten: func(line []byte) []byte { return line[:longestPlain] }}
}

// JSON decodes each line that is a JSON object, and gives other the rest. A field of an unexpected type is left empty.
func JSON[M any](handle func(*M), other func(lines []byte)) *Writer {
	return &Writer{limit: longestJSON, shorten: shortenJSON, handle: func(lines []byte) {
		for len(lines) > 0 {
			batch := nextBatch(lines)
			lines = lines[len(batch):]
			if m := new(M); batch[0] == '{' && decode(batch, m) {
				handle(m)
			} else {
				other(batch)
			}
		}
	}}
}

// nextBatch returns one line that may be an object, or all the other lines up to the next such.
func nextBatch(lines []byte) []byte {
	separator := "\n{"
	if lines[0] == '{' {
		separator = "\n"
	}
	if at := bytes.Index(lines, []byte(separator)); at >= 0 {
		return lines[:at+1]
	}
	return lines
}

func decode(line []byte, into any) bool {
	err := json.Unmarshal(line, into)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// shortenJSON cuts the middle out of long strings, so that an event with a huge
// text or tool result still decodes. A line that stays too long is given up.
func shortenJSON(line []byte) []byte {
	if line[0] != '{' {
		return line[:longestPlain]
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
	out = append(out, rest...)
	if len(out) > longestJSON/2 {
		return append([]byte("skipped an oversized line: "), out[:200]...)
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
