package delegate

import (
	"bytes"
	"context"
	"io"
	"os"
	"time"
)

// A sieve passes a program's output on unchanged, less the lines that take wants.
// It holds back only a line that could be a JSON object, so that a prompt or a
// progress bar shows at once.
type sieve struct {
	out  io.Writer
	take func(line []byte) bool

	held    []byte
	passing bool // the start of this line has gone out
}

// lingerFor is how long a pipe may be silent after its program has exited. A
// process that the program left behind may hold it open for ever.
const lingerFor = 200 * time.Millisecond

// drain sifts the pipe to its end, and returns any error in passing it on.
func (s *sieve) drain(running context.Context, pipe *os.File) error {
	linger := func() { _ = pipe.SetReadDeadline(time.Now().Add(lingerFor)) }
	defer context.AfterFunc(running, linger)()
	for buffer := make([]byte, 64<<10); ; {
		if running.Err() != nil {
			linger()
		}
		n, ended := pipe.Read(buffer)
		for piece := range bytes.Lines(buffer[:n]) {
			if err := s.sift(piece); err != nil {
				return err
			}
		}
		if ended != nil {
			return s.release(true)
		}
	}
}

// sift takes a line, or a part of one.
func (s *sieve) sift(piece []byte) error {
	s.held = append(s.held, piece...)
	whole, start := bytes.HasSuffix(piece, []byte("\n")), bytes.TrimLeft(s.held, " \t")
	if whole || s.passing || len(s.held) > maxMessage || len(start) > 0 && start[0] != '{' {
		return s.release(whole)
	}
	return nil
}

func (s *sieve) release(whole bool) (err error) {
	if s.passing || !whole || !s.take(s.held) {
		_, err = s.out.Write(s.held)
	}
	s.held, s.passing = s.held[:0], !whole
	return err
}
