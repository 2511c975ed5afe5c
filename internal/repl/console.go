package repl

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"ralph/internal/text"
)

// console is where the dialogue takes place: a terminal, or plain lines. Whole
// lines may be written to it at any time, from any goroutine.
type console interface {
	io.WriteCloser
	// read shows a prompt and returns what is entered, io.EOF or errInterrupted.
	read(context.Context, request) (string, error)
	// busy says what ralph is doing, until the next read.
	busy(label string)
	// page shows text that may be long.
	page(text string)
	// lend lets use have the terminal. It gets nil where there is none to read from.
	lend(use func(keyboard *os.File) error) error
	// interrupts delivers each Ctrl-C that comes while nothing is being read.
	interrupts() <-chan os.Signal
}

// request is a prompt to show.
type request struct {
	prompt string
	// question makes a terminal ignore whatever was typed before the prompt showed.
	question bool
	// main is the prompt for a task or command, to which a half-typed line returns.
	main bool
}

var errInterrupted = errors.New("interrupted")

// pipe is a console of plain lines, whose output is the whole dialogue.
type pipe struct {
	lines   chan string
	signals chan os.Signal
	typed   bool // a person types the lines, at a terminal that cannot be drawn on

	mu     sync.Mutex
	out    *os.File
	prompt string // shown, and not yet answered
}

func newPipe(in, out *os.File) *pipe {
	p := &pipe{lines: make(chan string), signals: make(chan os.Signal, 1), out: out}
	p.typed = term.IsTerminal(int(in.Fd()))
	signal.Notify(p.signals, os.Interrupt)
	go func() {
		defer close(p.lines)
		for reader := bufio.NewReader(in); ; {
			line, _ := reader.ReadString('\n') // any error ends the input
			if line == "" {
				return
			}
			p.lines <- strings.TrimRight(line, "\r\n")
		}
	}()
	return p
}

func (p *pipe) Write(lines []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.prompt != "" {
		_, _ = p.out.WriteString("\n")
		defer p.out.WriteString(p.prompt) //nolint:errcheck // the write between them reports it
	}
	return p.out.Write(lines)
}

func (p *pipe) read(ctx context.Context, r request) (line string, err error) {
	if r.question && p.typed {
		p.dropTypeAhead()
	}
	if p.show(r.prompt+" ", r.prompt+" ") != nil {
		return "", io.EOF // nobody is reading
	}
	select {
	case next, open := <-p.lines:
		if line = next; !open {
			err = io.EOF
		}
	case <-p.signals:
		// With nobody there to type /quit, an interrupt must be a way out.
		if err = errInterrupted; !p.typed {
			err = ErrInterrupted
		}
	case <-ctx.Done():
		err = io.EOF
	}
	echo := text.Clean(line) + "\n"
	if err == nil && p.typed && term.IsTerminal(int(p.out.Fd())) {
		echo = "" // the terminal has seen to that
	}
	_ = p.show(echo, "") // the next prompt finds out
	return line, err
}

func (p *pipe) show(words, unanswered string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prompt = unanswered
	_, err := p.out.WriteString(words)
	return err
}

func (p *pipe) dropTypeAhead() {
	for open := true; open; {
		select {
		case _, open = <-p.lines:
		case <-time.After(briefPause):
			return
		}
	}
}

func (p *pipe) busy(string)                         {}
func (p *pipe) page(text string)                    { _, _ = io.WriteString(p, text) }
func (p *pipe) lend(use func(*os.File) error) error { return use(nil) }
func (p *pipe) interrupts() <-chan os.Signal        { return p.signals }

func (p *pipe) Close() error {
	signal.Stop(p.signals)
	return nil
}
