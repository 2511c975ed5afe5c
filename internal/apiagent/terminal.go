package apiagent

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/coder/acp-go-sdk"

	"ralph/internal/text"
)

// A terminal is the plainest client, for the conversations in which ralph hands its own to the agent.
type terminal struct {
	lines chan string
	out   io.Writer
}

// Converse talks with a person in dir, until /exit or the end of the input. It continues
// the conversation id unless that is empty. Ctrl-C cancels an answer.
func Converse(ctx context.Context, o Options, dir, id, message string, in io.Reader, out io.Writer) error {
	t := &terminal{lines: make(chan string), out: out}
	go func() {
		defer close(t.lines)
		scanner := bufio.NewScanner(in)
		for scanner.Buffer(nil, 1<<20); scanner.Scan(); {
			t.lines <- strings.TrimSpace(scanner.Text())
		}
	}()
	a := &agent{Options: o, client: t, sessions: map[acp.SessionId]*session{}}
	s, err := a.open(ctx, acp.SessionId(id), dir, nil)
	if err != nil {
		return plain(err)
	}
	fmt.Fprintf(out, "\nralph-agent, with %s. Enter /exit to leave.\n", o.Model)
	for more := true; more && message != "/exit"; message, more = t.read(ctx, "\n> ") {
		if message == "" {
			continue
		}
		answering, stop := signal.NotifyContext(ctx, os.Interrupt)
		answer, err := s.prompt(answering, message)
		if stop(); err != nil {
			fmt.Fprint(out, "\n", text.Clean(plain(err).Error()))
		} else if answer.StopReason != acp.StopReasonEndTurn {
			fmt.Fprint(out, "\nStopped: ", answer.StopReason)
		}
	}
	return nil
}

// plain leaves out the JSON in which the SDK prints an error.
func plain(err error) error {
	if e, ok := errors.AsType[*acp.RequestError](err); ok {
		return errors.New(e.Message)
	}
	return err
}

func (t *terminal) read(ctx context.Context, question string) (line string, ok bool) {
	fmt.Fprint(t.out, question)
	select {
	case line, ok = <-t.lines:
	case <-ctx.Done():
	}
	return line, ok
}

func (t *terminal) SessionUpdate(_ context.Context, n acp.SessionNotification) (err error) {
	switch u := n.Update; {
	case u.AgentMessageChunk != nil:
		_, err = fmt.Fprint(t.out, text.Clean(u.AgentMessageChunk.Content.Text.Text))
	case u.UserMessageChunk != nil:
		_, err = fmt.Fprintf(t.out, "\n> %s\n", text.Line(u.UserMessageChunk.Content.Text.Text, 200))
	case u.ToolCall != nil: // in full, since the next line may ask about it
		_, err = fmt.Fprintf(t.out, "\n[%s]\n", text.Clean(u.ToolCall.Title))
	}
	return err
}

func (t *terminal) RequestPermission(ctx context.Context, _ acp.RequestPermissionRequest) (
	acp.RequestPermissionResponse, error) {
	choice := acp.PermissionOptionId(reject)
	if answer, _ := t.read(ctx, "Allow it? [y/N] "); strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes") {
		choice = allow
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(choice)}, nil
}
