package repl

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"ralph/internal/render"
	"ralph/internal/talk"
)

// terminal is a console with a line editor at its foot. All else scrolls by
// above that, so nothing that is printed can break the line being typed.
type terminal struct {
	program *tea.Program
	in      *os.File
	out     *render.Stream
	signals chan os.Signal
	ended   chan struct{}
	err     error      // why it ended
	mu      sync.Mutex // keeps the lines of one write together
}

func newTerminal(in *os.File, out *render.Stream, line *editor) *terminal {
	t := &terminal{in: in, out: out, signals: make(chan os.Signal, 1), ended: make(chan struct{})}
	signal.Notify(t.signals, os.Interrupt) // a Ctrl-C in the pager reaches ralph too
	t.program = tea.NewProgram(&footer{out: out, line: line, interrupts: t.signals},
		tea.WithInput(in), tea.WithOutput(out.File), tea.WithoutSignalHandler(), tea.WithFPS(30))
	go func() {
		defer close(t.ended)
		_, t.err = t.program.Run()
	}()
	return t
}

// Write prints a few rows at a time: bubbletea loses what does not fit on the screen.
func (t *terminal) Write(lines []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for line := range strings.Lines(string(lines)) {
		line = strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")
		for piece := range strings.SplitSeq(ansi.Hardwrap(line, 4*t.out.Width(), true), "\n") {
			if piece == "" {
				piece = ansi.ResetStyle // it skips an empty line
			}
			t.program.Send(tea.Println(piece)())
		}
	}
	return len(lines), nil
}

func (t *terminal) read(ctx context.Context, r request) (string, error) {
	entered := make(chan entry, 1)
	t.program.Send(reading{r, entered})
	select {
	case e := <-entered:
		indent := "\n" + strings.Repeat(" ", len(r.prompt)+1)
		_, _ = io.WriteString(t, t.out.Paint(render.Bold, r.prompt)+" "+strings.ReplaceAll(e.line, "\n", indent)+"\n")
		return e.line, e.err
	case <-ctx.Done():
	case <-t.ended:
	}
	return "", io.EOF
}

func (t *terminal) busy(label string)            { t.program.Send(working(label)) }
func (t *terminal) interrupts() <-chan os.Signal { return t.signals }

// roomForQuestion is how many rows must be left below text that is not paged.
const roomForQuestion = 3

func (t *terminal) page(text string) {
	columns, rows, _ := term.GetSize(int(t.out.Fd()))
	if strings.Count(ansi.Hardwrap(text, columns, true), "\n") > rows-roomForQuestion {
		if cmd := pager(); cmd != nil {
			cmd.Stdin = strings.NewReader(text)
			const notFound = 127 // any other failure came after it had shown the text
			err := t.lend(func(*os.File) error { return cmd.Run() })
			if err == nil || cmd.ProcessState != nil && cmd.ProcessState.ExitCode() != notFound {
				return
			}
		}
	}
	_, _ = io.WriteString(t, text)
}

func pager() *exec.Cmd {
	setting := os.Getenv("PAGER")
	if setting == "" {
		if _, err := exec.LookPath("less"); err != nil {
			return nil
		}
		setting = "less -R"
	}
	cmd := talk.UserProgram(setting)
	if os.Getenv("LESS") == "" {
		cmd.Env = append(os.Environ(), "LESS=-FRXK -Ps?e(END):Space for more., q to go on")
	}
	return cmd
}

func (t *terminal) lend(use func(*os.File) error) error {
	returned := make(chan error, 1)
	t.program.Send(tea.Exec(execFunc(func() error { return use(t.in) }), func(err error) tea.Msg {
		returned <- err
		return nil
	})())
	select {
	case err := <-returned:
		return err
	case <-t.ended:
		return io.EOF
	}
}

// execFunc is a tea.ExecCommand that finds the terminal's files for itself.
type execFunc func() error

func (l execFunc) Run() error        { return l() }
func (execFunc) SetStdin(io.Reader)  {}
func (execFunc) SetStdout(io.Writer) {}
func (execFunc) SetStderr(io.Writer) {}

func (t *terminal) Close() error {
	t.program.Send(leaving{})
	<-t.ended
	signal.Stop(t.signals)
	return t.err
}
