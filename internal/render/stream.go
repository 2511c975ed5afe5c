// Package render draws what more than one face shows: styled text, figures, logs,
// tasks and diffs.
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/term"
)

// Stream is stdout or stderr, and knows what that can show.
type Stream struct {
	*os.File
	Terminal, Colour bool
	to               io.Writer // the file, or something in front of it
}

func (s *Stream) Write(p []byte) (int, error) { return s.to.Write(p) }

// Through returns a stream that draws as this one does, and writes to w.
func (s *Stream) Through(w io.Writer) *Stream {
	ahead := *s
	ahead.to = w
	return &ahead
}

// NewStream finds out what the file can show.
func NewStream(f *os.File) *Stream {
	tty := term.IsTerminal(int(f.Fd()))
	return &Stream{f, tty, tty && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", f}
}

// Width is the terminal's, and so large for a pipe that no line is cut or folded.
func (s *Stream) Width() int {
	if columns, _, err := term.GetSize(int(s.Fd())); err == nil && columns > 0 {
		return max(columns, 40)
	}
	return 1 << 20
}

// Style is a colour or a weight, as an SGR parameter.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	italic Style = "3"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Paint styles words, if the stream has colour.
func (s *Stream) Paint(st Style, words string) string {
	if !s.Colour || st == Plain || words == "" {
		return words
	}
	return "\x1b[" + string(st) + "m" + words + "\x1b[0m"
}

// Printf prints, and ignores a reader who has gone.
func (s *Stream) Printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

// Hang prints text after a label, with later lines indented to match and long
// ones folded between words.
func (s *Stream) Hang(label, body string) { s.HangStyled(label, Plain, Plain, body) }

// HangStyled is Hang with styles.
func (s *Stream) HangStyled(label string, labelStyle, bodyStyle Style, body string) {
	indent := utf8.RuneCountInString(label)
	room := max(20, s.Width()-indent)
	var out strings.Builder
	for line := range strings.SplitSeq(body, "\n") {
		for _, piece := range Fold(line, room) {
			out.WriteString(strings.TrimRight(s.Paint(labelStyle, label)+s.Paint(bodyStyle, piece), " ") + "\n")
			label, labelStyle = strings.Repeat(" ", indent), Plain
		}
	}
	s.Printf("%s", out.String())
}

// Fold breaks a line between words into pieces of at most room characters.
func Fold(line string, room int) (pieces []string) {
	for utf8.RuneCountInString(line) > room {
		at := strings.LastIndex(string([]rune(line)[:room+1]), " ")
		if at <= 0 { // a path or the like stays whole, so that it can be copied
			if at = strings.Index(line[1:], " ") + 1; at == 0 {
				break
			}
		}
		pieces, line = append(pieces, line[:at]), line[at+1:]
	}
	return append(pieces, line)
}

// PrintJSON prints a value on one line.
func (s *Stream) PrintJSON(value any) error {
	encoder := json.NewEncoder(s)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Folded breaks a line to the stream's width.
func (s *Stream) Folded(line string) string { return strings.Join(Fold(line, s.Width()), "\n") }

// Backlog is a writer that never blocks, so that a reader who has stopped (a
// pager, or Ctrl-S) holds up no timeout or signal. It drops what does not fit.
type Backlog struct {
	pieces  chan []byte
	dropped atomic.Int64
	drained chan struct{}
}

// Unblocking returns the stream with a backlog in front of it.
func (s *Stream) Unblocking() (*Stream, *Backlog) {
	b := &Backlog{pieces: make(chan []byte, 4096), drained: make(chan struct{})}
	go func() {
		defer close(b.drained)
		for piece := range b.pieces {
			_, _ = s.Write(piece) // with the reader gone, the run goes on unseen
			if len(b.pieces) == 0 && b.dropped.Load() > 0 {
				s.Printf("(%d lines were not shown; `ralph logs` has them)\n", b.dropped.Swap(0))
			}
		}
	}()
	return s.Through(b), b
}

func (b *Backlog) Write(p []byte) (int, error) {
	select {
	case b.pieces <- slices.Clone(p):
	default:
		b.dropped.Add(1)
	}
	return len(p), nil
}

// Drain returns when all has been written.
func (b *Backlog) Drain() {
	close(b.pieces)
	<-b.drained
}
