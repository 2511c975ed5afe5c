package delegate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"ralph/internal/text"
)

// The values of a message's "type".
const (
	typeFile     = "INTELLIGENCE_DELEGATION"
	typeRequest  = "INTELLIGENCE_REQUEST"
	typeResponse = "INTELLIGENCE_RESPONSE"
)

// maxMessage bounds a request or an answer that another program wrote.
const maxMessage = 16 << 20

// Question is what an operator is asked.
type Question struct {
	ID        string `json:"request_id"`
	Agent     string `json:"agent"` // the kind of work, such as build
	Task      string `json:"task_id"`
	Prompt    string `json:"prompt"`
	Workspace string `json:"workspace,omitempty"`
}

// IDOf returns a UUID that is always the same for one name.
func IDOf(name string) string {
	b := sha256.Sum256([]byte(name))
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}

// Answer is an operator's result, or its reason for having none.
type Answer struct {
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
}

// Said is the answer whose result is these words.
func Said(words string) Answer { return Answer{Result: bytes.TrimSpace(encode(words, ""))} }

// Text is the result as words: a string as it is, and any other value as JSON.
func (a Answer) Text() string { return textOf(a.Result) }

func textOf(value json.RawMessage) string {
	var words string
	if json.Unmarshal(value, &words) == nil {
		return words
	}
	return string(value)
}

// ReadAnswer reads one response object. Its error completes a sentence such as
// "the answer is malformed: ".
func ReadAnswer(r io.Reader) (Answer, error) {
	data, err := readMessage(r)
	if err != nil {
		return Answer{}, err
	}
	return parseAnswer(data)
}

func parseAnswer(data []byte) (Answer, error) {
	const shape = `{"result": ...} or {"error": "why"}`
	var fields map[string]json.RawMessage
	err := json.Unmarshal(data, &fields)
	if len(bytes.TrimSpace(data)) == 0 {
		return Answer{}, errors.New("it is empty; write " + shape)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return Answer{}, errors.New("it holds a NUL character, as UTF-16 with no byte-order mark does; write UTF-8")
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return Answer{}, fmt.Errorf("it is not valid JSON (%w); write %s", err, shape)
	}
	if why := textOf(fields["error"]); why != "" && why != "false" {
		return Answer{Error: why}, nil
	}
	if fields["result"] == nil {
		return Answer{}, errors.New("it has neither a result nor an error; write " + shape)
	}
	return Answer{Result: fields["result"]}, nil
}

func readMessage(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxMessage+1))
	if len(data) > maxMessage {
		return nil, fmt.Errorf("it is over %d MB", maxMessage>>20)
	}
	decoded, _ := text.Decode(data) // some shells write UTF-16, or a byte-order mark
	return []byte(decoded), err
}

// encode leaves <, > and & readable, and ends in a newline. With no indent it
// makes one line.
func encode(message any, indent string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(message) // every message holds only strings and valid JSON
	return out.Bytes()
}

// ErrUnanswered means that an operator's time ran out, or that it has gone.
var ErrUnanswered = errors.New("the operator did not answer")

// Within returns a context whose cause is ErrUnanswered once the time is up.
func Within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("%w: timed out after %gs (delegation.timeout)", ErrUnanswered, timeout.Seconds()))
}
