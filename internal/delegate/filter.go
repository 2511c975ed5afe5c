package delegate

import (
	"bytes"
	"context"
	"io"
	"os"
	"time"
)

// A lineFilter passes a program's output on unchanged, less the lines that take wants.
// It holds back only a line that could be a JSON object, so that a prompt or a
// progress bar shows at once.
type lineFilter struct {
	out  io.Writer
	take func(line []byte) bool

	held    []byte
	passing bool // the start of this line has gone out
}

// lingerFor is how long a pipe may be silent after its program has exited. A
// process that the program left behind may hold it open for ever.
const lingerFor = 200 * time.Millisecond

// drain filters the pipe to its end, and returns any error in passing it on.
func (f *lineFilter) drain(running context.Context, pipe *os.File) error {
	linger := func() { _ = pipe.SetReadDeadline(time.Now().Add(lingerFor)) }
	defer context.AfterFunc(running, linger)()
	for buffer := make([]byte, 64<<10); ; {
		if running.Err() != nil {
			linger()
		}
		n, ended := pipe.Read(buffer)
		for piece := range bytes.Lines(buffer[:n]) {
			if err := f.add(piece); err != nil {
				return err
			}
		}
		if ended != nil {
			return f.release(true)
		}
	}
}

// add takes a line, or a part of one.
func (f *lineFilter) add(piece []byte) error {
	f.held = append(f.held, piece...)
	whole, start := bytes.HasSuffix(piece, []byte("\n")), bytes.TrimLeft(f.held, " \t")
	if whole || f.passing || len(f.held) > maxMessage || len(start) > 0 && start[0] != '{' {
		return f.release(whole)
	}
	return nil
}

func (f *lineFilter) release(whole bool) (err error) {
	if f.passing || !whole || !f.take(f.held) {
		_, err = f.out.Write(f.held)
	}
	f.held, f.passing = f.held[:0], !whole
	return err
}
