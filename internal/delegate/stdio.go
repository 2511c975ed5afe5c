package delegate

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"ralph/internal/text"
)

// Stdio asks through one stream and hears through another, one JSON object a line.
type Stdio struct {
	out  io.Writer
	warn func(string)

	mu         sync.Mutex
	asking     sync.Cond // some request is open
	open       map[string]chan Answer
	inputEnded chan struct{} // closed when the input has ended, for the reason in why
	why        string
}

// NewStdio reads nothing until the first request. Warn is told of the lines that
// answer none. Each write to out must stay whole, as those to a file do.
func NewStdio(in io.Reader, out io.Writer, warn func(string)) *Stdio {
	s := &Stdio{out: out, warn: warn, open: map[string]chan Answer{}, inputEnded: make(chan struct{})}
	s.asking.L = &s.mu
	go s.listen(in)
	return s
}

// Ask returns the answer, or else ctx's cause, or ErrUnanswered if none can come.
func (s *Stdio) Ask(ctx context.Context, q Question) (Answer, error) {
	answered := make(chan Answer, 1)
	s.mu.Lock()
	s.open[q.ID] = answered
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.open, q.ID)
	}()

	written := make(chan error, 1)
	go func() { // an operator that does not read must not outlast the timeout
		_, err := s.out.Write(encode(struct {
			Type string `json:"type"`
			Question
		}{typeRequest, q}, ""))
		written <- err
	}()
	select {
	case err := <-written:
		if err != nil {
			return Answer{}, fmt.Errorf("%w: stdout is closed", ErrUnanswered)
		}
	case <-ctx.Done():
		return Answer{}, context.Cause(ctx)
	}

	s.asking.Signal()
	select {
	case answer := <-answered:
		return answer, nil
	case <-ctx.Done():
		return Answer{}, context.Cause(ctx)
	case <-s.inputEnded:
	}
	if len(answered) > 0 {
		return <-answered, nil
	}
	return Answer{}, fmt.Errorf("%w: %s", ErrUnanswered, s.why)
}

// listen reads only while a request is open, so answers can be piped in ahead.
func (s *Stdio) listen(in io.Reader) {
	defer close(s.inputEnded)
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxMessage)
	for s.awaitRequest(); lines.Scan(); s.awaitRequest() {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			if err := s.deliver(line); err != nil {
				s.warn(fmt.Sprintf("a line on stdin was ignored, as %v: %s", err, text.Line(string(line), 120)))
			}
		}
	}
	if s.why = "stdin is closed"; lines.Err() != nil {
		s.why = fmt.Sprintf("cannot read a line of up to %d MB from stdin: %v", maxMessage>>20, lines.Err())
	}
}

func (s *Stdio) awaitRequest() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.open) == 0 {
		s.asking.Wait()
	}
}

func (s *Stdio) deliver(line []byte) error {
	var head struct {
		Type string `json:"type"`
		ID   string `json:"request_id"`
	}
	if json.Unmarshal(line, &head) != nil || head.Type != typeResponse {
		return fmt.Errorf("it is not a JSON object of type %s", typeResponse)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if head.ID == "" && len(s.open) != 1 {
		return fmt.Errorf("it has no request_id and %d requests are open", len(s.open))
	}
	for id, answered := range s.open {
		if id == head.ID || head.ID == "" {
			answer, err := parseAnswer(line)
			if err != nil {
				answer.Error = "the answer is malformed: " + err.Error()
			}
			delete(s.open, id)
			answered <- answer
			return nil
		}
	}
	return fmt.Errorf("no request %q is open", text.Line(head.ID, 80))
}
