package tui

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/wake"
)

// ErrInterrupted says that the person left with Ctrl-C.
var ErrInterrupted = errors.New("interrupted")

// Options say what a dashboard shows, and for which command.
type Options struct {
	Out  *render.Stream
	View *status.View
	// Open, if set, is asked for the view again at each change.
	Open func() (*status.View, error)
	// Interrupt is set by a build that shows itself, and takes its Ctrl-C.
	Interrupt func()
	// Lend is told while another program has the terminal, and so any Ctrl-C.
	Lend func(lent bool)
	// Abort ends when the process is ordered to, and ends that other program too.
	// A build that has merely finished waits for the person to come back.
	Abort context.Context
}

// Dashboard has the whole screen while it runs.
type Dashboard struct {
	Options
	feed *feed
}

// New returns a dashboard that has yet to touch the terminal.
func New(o Options) *Dashboard { return &Dashboard{o, newFeed()} }

// Fits reports whether out and stdin are a terminal that this process may take over.
func Fits(out *render.Stream) bool {
	owner, err := unix.IoctlGetInt(syscall.Stdin, unix.TIOCGPGRP)
	kind := os.Getenv("TERM")
	return out.Terminal && kind != "dumb" && kind != "" && err == nil && owner == syscall.Getpgrp()
}

// Notice shows something that the run has to say. It never blocks.
func (d *Dashboard) Notice(words string) {
	d.feed.post(func(n *news) { n.notices = append(n.notices, notice{time.Now(), words}) })
}

// Run shows the dashboard until ctx ends or the person leaves it, and puts the
// terminal back as it was.
func (d *Dashboard) Run(ctx context.Context) error {
	ctx, leave := context.WithCancel(ctx)
	defer d.feed.finish()
	defer leave()
	go d.feed.followPlan(ctx, d.View, d.Open)

	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGQUIT, syscall.SIGCONT)
	defer signal.Stop(signals)

	// Each time that the terminal is given up, one program ends and the next takes over its model.
	for m := newModel(ctx, d); ctx.Err() == nil; {
		for len(signals) > 0 { // they were for whoever had the terminal
			<-signals
		}
		if err := d.show(ctx, m, signals); err != nil {
			return err
		}
		switch m.exit {
		case resuming:
		case dumping:
			signal.Stop(signals)
			_ = syscall.Kill(os.Getpid(), syscall.SIGQUIT)
			_ = wake.Sleep(ctx, stalled)
		case suspending:
			suspend()
			if d.Interrupt != nil && !Fits(d.Out) { // sent to the background, where a build must go on
				return nil
			}
		case attaching:
			d.lend(m.attachment)
		case interrupted:
			return ErrInterrupted
		default:
			return nil
		}
	}
	return nil
}

// stalled is how long a terminal may take to accept the last frame.
const stalled = 2 * time.Second

func (d *Dashboard) show(ctx context.Context, m *model, signals <-chan os.Signal) error {
	before, err := term.GetState(syscall.Stdin)
	if err != nil {
		return err
	}
	program := tea.NewProgram(m,
		tea.WithInput(os.Stdin), tea.WithOutput(d.Out.File), tea.WithoutSignalHandler(), tea.WithFPS(30))
	ended := make(chan struct{})
	defer close(ended)
	go func() {
		for {
			program.Send(fresh{})
			select {
			case <-d.feed.posted:
			case sig := <-signals:
				program.Send(map[os.Signal]exit{syscall.SIGQUIT: dumping, syscall.SIGCONT: resuming}[sig])
			case <-ended:
				return
			}
		}
	}()
	defer context.AfterFunc(ctx, func() {
		go program.Send(tea.Quit())
		select {
		case <-ended:
		case <-time.After(stalled): // the process may be about to exit without it
			_ = term.Restore(syscall.Stdin, before)
		}
	})()
	_, err = program.Run()
	return err
}

// suspend does what Ctrl-Z does outside raw mode, and returns when the process goes on.
func suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(300 * time.Millisecond): // with no job control, the kernel drops the signal
	}
}

// lend gives the terminal to another ralph. The words of one that fails stay until they are read.
func (d *Dashboard) lend(args []string) {
	d.Lend(true)
	defer d.Lend(false)
	self, err := os.Executable()
	if err == nil {
		cmd := exec.CommandContext(d.Abort, self, args...)
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, d.Out.File, os.Stderr
		err = cmd.Run()
	}
	switch _, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil, d.Abort.Err() != nil:
	case exited:
		d.Out.Printf("Press Enter to go back.")
		read, done := context.WithCancel(d.Abort)
		go func() {
			defer done()
			_, _ = bufio.NewReader(os.Stdin).ReadString('\n')
		}()
		<-read.Done()
	default:
		d.Notice("could not attach: " + err.Error())
	}
}
