package runner

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"ralph/internal/mask"
	"ralph/internal/proc"
	"ralph/internal/text"
)

const maxTail = 16 << 10

// Command is a check, a setup step or any other program that is not an agent.
type Command struct {
	ID      string        `json:"id"` // RALPH_TURN, unless Env sets that
	Dir     string        `json:"dir"`
	Log     string        `json:"log,omitempty"` // appended to; "" is none
	Argv    []string      `json:"argv"`
	Env     []string      `json:"env,omitempty"`     // additions to agent.Environ
	Input   string        `json:"input,omitempty"`   // its stdin; "" is the null device
	Timeout time.Duration `json:"timeout,omitempty"` // 0 is no limit
	Sandbox *proc.Sandbox `json:"sandbox,omitempty"`
	Parsed  bool          `json:"parsed,omitempty"` // ralph reads its output, so only sure secrets are masked
}

func (c Command) input() <-chan []byte {
	if c.Input == "" {
		return nil
	}
	input := make(chan []byte, 1)
	input <- []byte(c.Input)
	close(input)
	return input
}

// Result is how a command ended.
type Result struct {
	Exit     int    `json:"exit"` // 128 plus the signal, if one ended it
	TimedOut bool   `json:"timed_out,omitempty"`
	Tail     string `json:"tail,omitempty"` // the end of stdout and stderr, cleaned
}

// OK reports whether the command passed.
func (r Result) OK() bool {
	return r.Exit == 0 && !r.TimedOut
}

// RunCommand runs the command, and returns when all its processes are dead. It
// fails only if the command could not be started or ctx ended.
func RunCommand(ctx context.Context, c Command, hold *os.File) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{Exit: -1}, err
	}
	log := openCommandLog(c.Log, c.Argv)
	spec := specFor(c.ID, c.Dir, c.Argv, c.Env, hold)
	spec.Sandbox = c.Sandbox
	child, err := startChild(spec, c.input())
	if err != nil {
		log.close(err.Error())
		return Result{Exit: -1}, err
	}

	deadline := newAlarm(c.Timeout)
	defer deadline.Stop()
	var result Result
	tail := proc.Tail{Limit: 2 * maxTail}
	keep := func(data []byte) (int, error) {
		log.output(data)
		return tail.Write(data)
	}
	stdout := &mask.Writer{Stream: mask.Stream{Sparing: c.Parsed}, To: keep}
	stderr := &mask.Writer{Stream: mask.Stream{Sparing: c.Parsed}, To: keep}
	cancelled := ctx.Done()
	for open := true; open; {
		var piece chunk
		select {
		case piece, open = <-child.output:
			piece.writeTo(stdout, stderr)
		case <-deadline.C:
			result.TimedOut = true
			child.Stop()
		case <-cancelled:
			cancelled = nil
			err = ctx.Err()
			child.Stop()
		}
	}
	_, _ = stdout.Flush(), stderr.Flush()
	result.Exit = child.exit.Code
	result.Tail = text.Tail(strings.TrimRight(text.Clean(string(tail.Bytes())), "\n"), maxTail)

	switch {
	case err != nil:
		result.Exit = -1
		log.close("interrupted")
	case child.err != nil:
		result.Exit, err = -1, child.err
		log.close(err.Error())
	case result.TimedOut:
		log.close("timed out")
	default:
		log.close(child.exit.String())
	}
	return result, err
}

// A commandLog is one command's part of a log: a heading, the output as it was
// printed, and the result.
type commandLog struct {
	logFile
	started  time.Time
	headRoom int
	tail     proc.Tail
	midLine  bool
}

func openCommandLog(path string, argv []string) *commandLog {
	l := &commandLog{logFile: openLog(path), started: time.Now()}
	// Each command takes only part of the room that is left, so later ones fit too.
	room := max(0, maxLog-int(l.size))
	l.headRoom = room / 2
	l.tail.Limit = max(room/8, maxTail)

	heading := text.Quote(argv...)
	if len(argv) == 3 && argv[1] == "-c" && slices.Contains([]string{"sh", "/bin/sh", "bash"}, argv[0]) {
		heading = argv[2]
	}
	l.line("$ " + mask.Text(heading))
	return l
}

func (l *commandLog) output(data []byte) {
	n := min(len(data), l.headRoom)
	l.headRoom -= n
	l.raw(data[:n])
	_, _ = l.tail.Write(data[n:])
}

func (l *commandLog) close(result string) {
	if dropped := l.tail.Dropped(); dropped > 0 {
		l.line(fmt.Sprintf("[%d bytes left out]", dropped))
	}
	l.raw(l.tail.Bytes())
	l.line(fmt.Sprintf("[%s after %s]\n", result, time.Since(l.started).Round(time.Millisecond)))
	_ = l.file.Close()
}

// line writes a line of ralph's own.
func (l *commandLog) line(s string) {
	if l.midLine {
		s = "\n" + s
	}
	l.raw([]byte(s + "\n"))
}

func (l *commandLog) raw(data []byte) {
	if len(data) > 0 {
		l.write(data)
		l.midLine = data[len(data)-1] != '\n'
	}
}
