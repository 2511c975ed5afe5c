// Package mask takes secrets out of text: private keys, and the values that this
// process has in its environment or has read from .env files. There is one set of
// them for the whole process, so no caller can be handed a masker that lacks some.
package mask

import (
	"encoding/json"
	"strings"

	"ralph/internal/text"
)

// Output masks what a program has printed. Call it before the text is cut to size.
func Output(s string) string { return new(Stream).Mask(s) }

// Text masks what is read for its exact words, such as a diff or a person's
// message. It leaves the values that may be no more than settings.
func Text(s string) string { return (&Stream{Sparing: true}).Mask(s) }

const jsonString = `"(?:[^"\\]|\\.)*"`

var (
	literal    = text.Regexp(jsonString)
	proseField = text.Regexp(`"(?:error|feedback|findings|message|output|prompt|question|reason|remarks?|result|` +
		`shown|subject|summary|text)": ?\[?` + jsonString + `(?:(?:,` + jsonString + `)*\])?`)
)

// JSON is Text for the fields that hold prose. Ids, paths and commands must stay usable, so it leaves those.
func JSON(data []byte) []byte {
	if s := string(data); !current().sure.mayOccurIn(s) && !strings.Contains(s, keyMark) {
		return data
	}
	return proseField().ReplaceAllFunc(data, func(field []byte) []byte {
		name, value, _ := strings.Cut(string(field), ":")
		return []byte(name + ":" + Strings(value, Text))
	})
}

// Strings masks each string in some JSON by itself, so that the JSON stays whole.
func Strings(data string, with func(string) string) string {
	return literal().ReplaceAllStringFunc(data, func(quoted string) string {
		var prose string
		if json.Unmarshal([]byte(quoted), &prose) != nil {
			return quoted
		}
		masked, _ := json.Marshal(with(prose)) // a string always marshals
		return string(masked)
	})
}

const (
	keyMark    = "PRIVATE KEY"
	longestKey = 16 << 10 // bounds what is masked after a header that has no end
	mostHeld   = 32 << 10 // bounds what a stream holds back
)

var (
	keyHeader = text.Regexp(`-----BEGIN [A-Z0-9 ]*` + keyMark)
	keyLine   = text.Regexp(`([A-Za-z0-9+/])[A-Za-z0-9+/]{39,}`)
)

// A Stream masks the successive pieces of one text. Its zero value masks as Output does.
type Stream struct {
	Sparing bool // it masks as Text does

	held    string
	passed  string // the end of what Next has let through
	keyLeft int    // of a private key that has begun
}

func (s *Stream) table() *table {
	if s.Sparing {
		return &current().sure
	}
	return &current().all
}

// Mask takes a piece that ends where no value can be split, such as a line.
func (s *Stream) Mask(piece string) string {
	values := s.table()
	piece = values.replace(s.passed, piece)
	// Colour within a value hides it only until the text is cleaned.
	if len(values.names) > 0 && strings.Contains(piece, "\x1b") {
		plain := text.Clean(piece)
		if masked := values.replace(s.passed, plain); masked != plain {
			piece = masked
		}
	}
	return s.maskKeys(piece)
}

// maskKeys masks the lines of private keys, of which one may have begun in an earlier piece.
func (s *Stream) maskKeys(piece string) string {
	if s.keyLeft == 0 && !strings.Contains(piece, keyMark) {
		return piece
	}
	var masked strings.Builder
	for piece != "" {
		if s.keyLeft == 0 {
			at := keyHeader().FindStringIndex(piece)
			if at == nil {
				break
			}
			masked.WriteString(piece[:at[1]])
			piece = piece[at[1]:]
			s.keyLeft = longestKey
		}
		body, _, ended := strings.Cut(piece[:min(len(piece), s.keyLeft)], "-----END ")
		// A run's first letter stays, since it may be the n of an escaped line end.
		masked.WriteString(keyLine().ReplaceAllString(body, "${1}[masked]"))
		piece = piece[len(body):]
		s.keyLeft -= len(body)
		if ended {
			s.keyLeft = 0
		}
	}
	return masked.String() + piece
}

// Next takes a piece that may end anywhere. It holds back what could be the start of a secret.
func (s *Stream) Next(piece []byte) []byte {
	all := s.held + string(piece)
	line := strings.LastIndexByte(all, '\n') + 1
	cut := line
	// Colour and private keys can be read only in whole lines.
	inKey := s.keyLeft > 0 || strings.Contains(all, keyMark)
	if rest := all[line:]; len(rest) > mostHeld || !inKey && !strings.ContainsAny(rest, "\x1b-") {
		cut = line + s.table().safeCut(rest)
	}
	masked := s.Mask(all[:cut])
	passed := s.passed + all[max(0, cut-margin):cut]
	s.passed = passed[max(0, len(passed)-margin):]
	s.held = all[cut:]
	return []byte(masked)
}

// End returns what Next has held back.
func (s *Stream) End() []byte {
	rest := s.Mask(s.held)
	s.held, s.passed = "", ""
	return []byte(rest)
}

// A Writer is a Stream in front of a function, such as another writer's Write.
type Writer struct {
	Stream
	To func([]byte) (int, error)
}

func (w *Writer) Write(p []byte) (int, error) {
	if _, err := w.To(w.Next(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Flush writes what is held back.
func (w *Writer) Flush() (err error) {
	if rest := w.End(); len(rest) > 0 {
		_, err = w.To(rest)
	}
	return err
}
