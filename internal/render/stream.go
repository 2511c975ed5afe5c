// Package render draws what more than one face shows: styled text, figures, logs,
// tasks and diffs.
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"ralph/internal/text"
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
	colour := tty && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &Stream{File: f, Terminal: tty, Colour: colour, to: f}
}

// Into returns a stream that writes plain text to w.
func Into(w io.Writer) *Stream { return &Stream{to: w} }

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
// ones folded between words. A command that it suggests stays whole, so that it can be copied.
func (s *Stream) Hang(label, body string) { s.HangStyled(label, Plain, Plain, body) }

// HangStyled is Hang with styles.
func (s *Stream) HangStyled(label string, labelStyle, bodyStyle Style, body string) {
	indent := utf8.RuneCountInString(label)
	room := max(20, s.Width()-indent)
	var out strings.Builder
	for line := range strings.SplitSeq(body, "\n") {
		for _, piece := range foldAroundCommands(line, room) {
			out.WriteString(strings.TrimRight(s.Paint(labelStyle, label)+s.Paint(bodyStyle, piece), " ") + "\n")
			label, labelStyle = strings.Repeat(" ", indent), Plain
		}
	}
	s.Printf("%s", out.String())
}

// suggestedCommand finds a command after a colon, up to the end of its clause.
var suggestedCommand = text.Regexp(`(?:Next)?: ralph (?:'[^']*'|"[^"]*"|[^.,;]|[.,;]\S)*`)

// foldAroundCommands is Fold with each suggested command taken for one word.
func foldAroundCommands(line string, room int) []string {
	if len(line) <= room {
		return []string{line}
	}
	const glue = "\x00"
	glued := suggestedCommand().ReplaceAllStringFunc(line, func(match string) string {
		command := strings.TrimPrefix(match, ": ")
		return strings.TrimSuffix(match, command) + strings.ReplaceAll(command, " ", glue)
	})
	pieces := Fold(glued, room)
	for i, piece := range pieces {
		pieces[i] = strings.ReplaceAll(piece, glue, " ")
	}
	return pieces
}

// Fold breaks a line between words into pieces of at most room characters.
func Fold(line string, room int) (pieces []string) {
	for utf8.RuneCountInString(line) > room {
		at := strings.LastIndex(string([]rune(line)[:room+1]), " ")
		if at <= 0 { // a path or the like stays whole, so that it can be copied
			at = strings.Index(line[1:], " ") + 1
			if at == 0 {
				break
			}
		}
		pieces = append(pieces, line[:at])
		line = line[at+1:]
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
