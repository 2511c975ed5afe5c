// Package acpconn connects the SDK of the Agent Client Protocol to a caller that reads the agent's output itself.
package acpconn

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// A Conn gives the SDK one message at a time, and waits for what it sends
// back. Left to read a pipe, the SDK would hang up on a line of 10 MB or a burst
// of 1,024 updates, and its goroutines would share the turn with the caller's.
type Conn struct {
	conn     *acp.Connection
	handler  acp.MethodHandler
	toSDK    *io.PipeWriter
	fromSDK  chan []byte // closed when the conversation is over
	stdin    chan<- []byte
	openCall json.RawMessage // its id
	over     bool

	Disconnected bool // so the open call's error is not the agent's
}

// A Message is a JSON-RPC request, notification or response.
type Message struct {
	ID     *json.RawMessage  `json:"id"`
	Method string            `json:"method,omitempty"`
	Params json.RawMessage   `json:"params,omitempty"`
	Result json.RawMessage   `json:"result,omitempty"`
	Error  *acp.RequestError `json:"error,omitempty"`
}

// New makes a connection that writes to the agent's stdin, and answers it with handler.
func New(stdin chan<- []byte, handler acp.MethodHandler) *Conn {
	r, w := io.Pipe()
	c := &Conn{handler: handler, toSDK: w, fromSDK: make(chan []byte), stdin: stdin}
	c.conn = acp.NewConnection(handler, c, r)
	c.conn.SetLogger(slog.New(slog.DiscardHandler))
	return c
}

// Start runs a conversation, which must have one call open at a time, up to its first call.
func (c *Conn) Start(converse func()) {
	go func() {
		defer close(c.fromSDK)
		converse()
	}()
	c.sendNext()
}

// Call asks the agent, from within the conversation.
func Call[T any](c *Conn, method string, params any) (T, error) {
	return acp.SendRequest[T](c.conn, context.Background(), method, params)
}

// Write takes one message from the SDK.
func (c *Conn) Write(line []byte) (int, error) {
	c.fromSDK <- append([]byte(nil), line...)
	return len(line), nil
}

// Receive takes one message from the agent.
func (c *Conn) Receive(m *Message) {
	switch {
	case m.ID == nil && m.Method != "":
		_, _ = c.handler(context.Background(), m.Method, m.Params) // a notification has no answer
		return
	case c.over, m.ID == nil && m.Error == nil:
		return
	case m.Method == "":
		m.ID = &c.openCall // the SDK would drop an answer with no id or a wrong one, and send nothing
	}
	encoder := json.NewEncoder(c.toSDK)
	encoder.SetEscapeHTML(false) // escapes could take the line over the SDK's limit
	if encoder.Encode(m) == nil {
		c.sendNext()
	}
}

// sendNext passes on the SDK's next message. After the last it closes stdin, which tells the agent to exit.
func (c *Conn) sendNext() {
	line, open := <-c.fromSDK
	if !open {
		c.over = true
		close(c.stdin)
		return
	}
	if gjson.GetBytes(line, "method").Exists() {
		c.openCall = json.RawMessage(gjson.GetBytes(line, "id").Raw)
	}
	select {
	case c.stdin <- line:
	default: // the agent has stopped reading, which a timeout will settle
	}
}

// Disconnect fails the open call, and ends the SDK's goroutines.
func (c *Conn) Disconnect() {
	c.Disconnected = true
	_ = c.toSDK.Close()
	for !c.over {
		c.sendNext()
	}
}
