package apiagent

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ralph/internal/apiagent/keys"
	"ralph/internal/apiagent/llm"
	"ralph/internal/proc"
)

const testKey = "sk-made-up-0123456789"

func TestMain(m *testing.M) {
	proc.Main()
	if os.Getenv("SERVE_MCP") != "" {
		server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
		mcp.AddTool(server, &mcp.Tool{Name: "greet"},
			func(_ context.Context, _ *mcp.CallToolRequest, in struct{ Who string }) (*mcp.CallToolResult, any, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "hello " + in.Who}}}, nil, nil
			})
		_ = server.Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	m.Run()
	proc.Dismiss()
}

// A step is one answer of the model.
type step func(context.Context) (llm.Reply, error)

func replies(r llm.Reply) step { return func(context.Context) (llm.Reply, error) { return r, nil } }
func fails(err error) step {
	return func(context.Context) (llm.Reply, error) { return llm.Reply{}, err }
}

func calls(name, input string) step {
	return replies(llm.Reply{Message: llm.Message{Calls: []llm.Call{{Name: name, Input: input}}}})
}

// A bench is the model on one side of the agent, and the SDK's client on the other.
type bench struct {
	acp.Client // the agent must not use the rest, which the client does not offer
	*testing.T
	o     Options
	conn  *acp.ClientSideConnection
	dir   string
	id    acp.SessionId
	allow bool

	mu       sync.Mutex
	steps    []step
	requests []llm.Request
	updates  []string
	asked    []string
	waits    []time.Duration
}

func newBench(t *testing.T, mode string) *bench {
	b := &bench{T: t, dir: t.TempDir()}
	b.o = Options{
		Provider: func(string) llm.Provider { return b }, Model: "first", Mode: mode, Context: 100_000, State: t.TempDir(),
		Mask: keys.Keys{"KEY": testKey}.Mask, Log: t.Output(),
	}
	after = func(wait time.Duration) <-chan time.Time {
		b.waits = append(b.waits, wait)
		return time.After(0)
	}
	return b
}

func (b *bench) must(err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

func (b *bench) has(what, got string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			b.Errorf("%s lacks %q:\n%.2000s", what, part, got)
		}
	}
}

// connect starts an agent, as a new process would.
func (b *bench) connect() {
	agentIn, clientOut := io.Pipe()
	clientIn, agentOut := io.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() { Serve(context.Background(), b.o, agentIn, agentOut) })
	b.Cleanup(func() {
		_, _ = clientOut.Close(), agentOut.Close()
		serving.Wait()
	})
	b.conn = acp.NewClientSideConnection(b, clientOut, clientIn)
	hello, err := b.conn.Initialize(b.Context(), acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	if b.must(err); !hello.AgentCapabilities.LoadSession {
		b.Error("the agent does not offer to load a session")
	}
}

func (b *bench) open(servers ...acp.McpServer) *bench {
	b.connect()
	session, err := b.conn.NewSession(b.Context(), acp.NewSessionRequest{Cwd: b.dir, McpServers: servers})
	b.must(err)
	b.id = session.SessionId
	return b
}

func (b *bench) prompt(steps ...step) (acp.PromptResponse, error) {
	b.steps = steps
	return b.conn.Prompt(b.Context(), acp.PromptRequest{SessionId: b.id, Prompt: []acp.ContentBlock{acp.TextBlock("Go.")}})
}

// result is what the model is told of a step's last call.
func (b *bench) result(s step) string {
	b.Helper()
	_, err := b.prompt(s)
	b.must(err)
	messages := b.last().Messages
	made := messages[len(messages)-1].Calls
	return made[len(made)-1].Result
}

func (b *bench) last() llm.Request { return b.requests[len(b.requests)-1] }

func (b *bench) write(name, content string) {
	path := filepath.Join(b.dir, name)
	b.must(os.MkdirAll(filepath.Dir(path), 0o700))
	b.must(os.WriteFile(path, []byte(content), 0o600))
}

func (b *bench) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(b.dir, name))
	return string(data)
}

func (b *bench) shown() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Join(b.updates, "\n")
}

func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func (b *bench) Stream(ctx context.Context, r llm.Request, say func(string)) (llm.Reply, error) {
	r.Messages = slices.Clone(r.Messages)
	for i, m := range r.Messages {
		r.Messages[i].Calls = slices.Clone(m.Calls)
	}
	b.requests = append(b.requests, r)
	next := replies(llm.Reply{Message: llm.Message{Text: "All done."}})
	if len(b.steps) > 0 {
		next, b.steps = b.steps[0], b.steps[1:]
	}
	reply, err := next(ctx)
	for word := range strings.SplitAfterSeq(reply.Text, " ") {
		say(word)
	}
	if err == nil {
		reply.Usage = llm.Usage{Input: 1, Output: 2, CacheRead: 30, CacheWrite: 400}
	}
	return reply, err
}

func (b *bench) SessionUpdate(_ context.Context, n acp.SessionNotification) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.updates = append(b.updates, encode(n.Update))
	return nil
}

func (b *bench) RequestPermission(
	_ context.Context, r acp.RequestPermissionRequest,
) (acp.RequestPermissionResponse, error) {
	b.asked = append(b.asked, *r.ToolCall.Title.Ptr())
	kind := map[bool]acp.PermissionOptionKind{
		true: acp.PermissionOptionKindAllowOnce, false: acp.PermissionOptionKindRejectOnce,
	}
	at := slices.IndexFunc(r.Options, func(o acp.PermissionOption) bool { return o.Kind == kind[b.allow] })
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(r.Options[at].OptionId)}, nil
}
