// Package llm is what ralph-agent needs of a model's API. Each maker's SDK is
// behind Provider, in a package of its own.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
)

// A Provider makes one request, with no retries, and passes the answer's text to
// say as it arrives. The reply holds the tokens used even if there is an error.
type Provider interface {
	Stream(ctx context.Context, r Request, say func(string)) (Reply, error)
}

// A Request asks for the next message of a conversation.
type Request struct {
	Model, System string
	Session       string // groups the requests that share a cached prefix
	Tools         []Tool
	Messages      []Message
}

// A Tool is one that the model may call.
type Tool struct {
	Name, Description string
	Schema            map[string]any
}

// A Message is the user's or the model's.
type Message struct {
	User  bool   `json:"user,omitempty"`
	Text  string `json:"text,omitempty"`
	Calls []Call `json:"calls,omitempty"`
	// Native is the message as its provider sent it, with the model's reasoning.
	// That is signed, and good only while all that came before it is unchanged.
	Native any `json:"-"`
}

// A Call holds its own result, since the APIs refuse a call that has none.
type Call struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Input  string `json:"input"` // as the model wrote it
	Result string `json:"result"`
	Failed bool   `json:"failed,omitempty"`
}

// WellFormed reports whether the input is a JSON object. None at all counts as an empty one.
func (c Call) WellFormed() bool {
	input := strings.TrimSpace(c.Input)
	return input == "" || input[0] == '{' && json.Valid([]byte(input))
}

// Object returns the input, or an empty object for one that an API would refuse to take back.
func (c Call) Object() json.RawMessage {
	if !c.WellFormed() {
		return json.RawMessage("{}")
	}
	return json.RawMessage(cmp.Or(strings.TrimSpace(c.Input), "{}"))
}

// A Reply is the model's next message.
type Reply struct {
	Message
	CutOff, Refused bool
	Usage           Usage
}

// Usage counts tokens. Input leaves out those read from the cache or written to it.
type Usage struct{ Input, Output, CacheRead, CacheWrite int64 }

// Add counts more.
func (u *Usage) Add(more Usage) {
	*u = Usage{u.Input + more.Input, u.Output + more.Output, u.CacheRead + more.CacheRead, u.CacheWrite + more.CacheWrite}
}

// Total counts every kind.
func (u Usage) Total() int64 { return u.Input + u.Output + u.CacheRead + u.CacheWrite }
