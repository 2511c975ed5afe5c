package command

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Quit is the key that Ctrl-C, Ctrl-D and the end of input stand for.
const Quit = 'q'

// What some keys send to a terminal in raw mode.
const (
	ctrlC  = 0x03
	ctrlD  = 0x04
	escape = 0x1b
)

// Key asks a question, and returns one of the keys, or Quit. What was typed before the question
// is dropped, so that no key decides on something that was not yet on show.
func (inv *Invocation) Key(question, keys string) byte {
	fd := int(os.Stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return Quit
	}
	defer func() { _ = term.Restore(fd, before) }()
	dropTyped(fd)
	inv.Out.Printf("%s ", strings.ReplaceAll(question, "\n", "\r\n"))
	key := make([]byte, 1)
	for {
		_, err := os.Stdin.Read(key)
		switch {
		case err != nil, key[0] == ctrlC, key[0] == ctrlD, key[0] == Quit:
			inv.Out.Printf("\r\n")
			return Quit
		case key[0] == escape: // an arrow or a paste, whose letters are no answer
			dropTyped(fd)
		case strings.IndexByte(keys, key[0]) >= 0:
			inv.Out.Printf("%c\r\n", key[0])
			return key[0]
		}
	}
}

func dropTyped(fd int) {
	for {
		if n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0); n <= 0 {
			return
		}
		if n, _ := unix.Read(fd, make([]byte, 4096)); n <= 0 {
			return
		}
	}
}

// Line asks for words, which may be pasted as several lines. It returns "" if the person backs out.
func (inv *Invocation) Line(prompt string) string {
	fd := int(os.Stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return ""
	}
	defer func() { _ = term.Restore(fd, before) }()
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, inv.Out}, prompt)
	_ = editor.SetSize(inv.Out.Width(), 1) // it has drawn nothing yet
	editor.SetBracketedPasteMode(true)
	defer editor.SetBracketedPasteMode(false)
	words := ""
	for {
		line, err := editor.ReadLine()
		words += line + "\n"
		if err == nil {
			return strings.TrimSpace(words)
		}
		if !errors.Is(err, term.ErrPasteIndicator) { // which only says that the line was pasted
			inv.Out.Printf("\r\n")
			return ""
		}
	}
}

// Lend runs a program that has the terminal, so that a Ctrl-C is for it alone.
func Lend(run func() error) error {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, os.Interrupt)
	defer signal.Stop(caught)
	return run()
}
