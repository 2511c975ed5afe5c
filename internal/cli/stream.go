package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"ralph/internal/core"
)

// stream is stdout or stderr, and knows what that can show.
type stream struct {
	*os.File
	terminal, colour bool
	to               io.Writer // the file, or a backlog in front of it
}

func (s *stream) Write(p []byte) (int, error) { return s.to.Write(p) }

// unblocking returns the stream with a backlog in front of it.
func (s *stream) unblocking() (*stream, *backlog) {
	ahead, b := *s, newBacklog(s.File)
	ahead.to = b
	return &ahead, b
}

func newStream(f *os.File) *stream {
	terminal := term.IsTerminal(int(f.Fd()))
	return &stream{f, terminal, terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", f}
}

// width is the terminal's, and so large for a pipe that no line is cut or folded.
func (s *stream) width() int {
	if columns, _, err := term.GetSize(int(s.Fd())); err == nil && columns > 0 {
		return max(columns, 40)
	}
	return 1 << 20
}

type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func (s *stream) paint(st style, words string) string {
	if !s.colour || st == plain {
		return words
	}
	return "\x1b[" + string(st) + "m" + words + "\x1b[0m"
}

func (s *stream) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

// hang prints text after a label, with later lines indented to match and long
// ones folded between words.
func (s *stream) hang(label, body string) { s.hangStyled(label, plain, plain, body) }

func (s *stream) hangStyled(label string, labelStyle, bodyStyle style, body string) {
	indent := utf8.RuneCountInString(label)
	room := max(20, s.width()-indent)
	var out strings.Builder
	for line := range strings.SplitSeq(body, "\n") {
		for _, piece := range fold(line, room) {
			out.WriteString(strings.TrimRight(s.paint(labelStyle, label)+s.paint(bodyStyle, piece), " ") + "\n")
			label, labelStyle = strings.Repeat(" ", indent), plain
		}
	}
	s.printf("%s", out.String())
}

func fold(line string, room int) (pieces []string) {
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

func (s *stream) printJSON(value any) error {
	encoder := json.NewEncoder(s)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func money(cost *float64) string {
	if cost == nil {
		return ""
	}
	return fmt.Sprintf("$%.2f", *cost)
}

// spent lists the tokens and cost, as far as they are known.
func spent(u core.Usage) string {
	if u.Input+u.Output == 0 {
		return money(u.Cost)
	}
	return commas(thousands(u.Input)+" tokens in", thousands(u.Output)+" out", money(u.Cost))
}

func thousands(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

func took(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// commas joins the parts that are not empty.
func commas(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, ", ")
}

func short(commit string) string { return commit[:min(7, len(commit))] }
