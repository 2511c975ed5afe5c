package apiagent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/acp-go-sdk"

	"ralph/internal/apiagent/llm"
)

func TestATurnStreamsAndReportsTokensButNoCost(t *testing.T) {
	b := newBench(t, Bypass).open()
	answer, err := b.prompt(calls("bash", `{"command":"echo hi"}`))
	b.must(err)
	b.has("the answer", encode(answer), `"end_turn"`, `"inputTokens":2`, `"outputTokens":4`, `"cachedReadTokens":60`,
		`"cachedWriteTokens":800`, `"totalTokens":866`)
	b.has("the updates", b.shown(), `"All "`, `"done."`, `"execute"`, `"in_progress"`, `"completed"`, `"used":433`)
	if strings.Contains(b.shown(), `"cost"`) {
		t.Errorf("a cost was made up: %s", b.shown())
	}
}

func TestTools(t *testing.T) {
	b := newBench(t, Bypass).open()
	b.write("a.txt", "one\ntwo\ntwo\n")
	b.write("dos.txt", "a\r\nb\r\n")
	b.write("sub/empty.go", "")
	b.write("long.txt", strings.Repeat("a line\n", 50_000))
	b.write("binary", "\x00")
	b.write(".gitignore", "ignored\n")
	b.write("ignored", "unseen\n")
	b.write("copy", testKey)
	b.must(syscall.Mkfifo(b.dir+"/pipe", 0o600))
	for _, c := range [][3]string{
		{"read_file", `{"file_path":"a.txt","offset":2,"limit":1}`, "2\ttwo\n[there is more: read on with offset 3]"},
		{"read_file", `{"file_path":"long.txt"}`, "read on with offset"},
		{"read_file", `{"file_path":"binary"}`, "is a binary file"},
		{"read_file", `{"file_path":"pipe"}`, "not a regular file"},
		{"read_file", `{"file_path":"copy"}`, "1\t[KEY]"},
		{"search", `{"pattern":"^(one|six)"}`, "a.txt:1:one"},
		{"search", `{"pattern":"one","path":"a.txt"}`, "a.txt:1:one"},
		{"search", `{"pattern":"unseen"}`, "Nothing found."},
		{"search", `{"pattern":"--help"}`, "Nothing found."},
		{"search", `{"pattern":"("}`, "the search failed"},
		{"search", `{"glob":"*.go"}`, "sub/empty.go"},
		{"search", `{"path":"sub"}`, "sub/empty.go"},
		{"edit_file", `{"file_path":"a.txt","old_string":"two","new_string":"2"}`, "occurs 2 times"},
		{"edit_file", `{"file_path":"a.txt","old_string":"six","new_string":"6"}`, "is not in the file"},
		{"edit_file", `{"file_path":"a.txt","old_string":"","new_string":"6","replace_all":true}`, "is empty"},
		{"edit_file", `{"file_path":"a.txt","old_string":"two","new_string":"2","replace_all":true}`, "2 occurrences"},
		{"edit_file", `{"file_path":"dos.txt","old_string":"a\nb","new_string":"c\nd"}`, "1 occurrence"},
		{"write_file", `{"file_path":"new/b.txt","content":"new"}`, "Written."},
		{"bash", `{"command":"echo out; echo err >&2; exit 3"}`, "Error: exit 3\nout\nerr"},
		{"bash", `{"command":"sleep 600","timeout":0.05}`, "timeout of 0.05 seconds"},
		{"bash", `{"command":"sleep 600 & echo left"}`, "left"},
		{"bash", `{"command":"cat long.txt; echo end"}`, "bytes left out]"},

		// None of these may touch the file.
		{"write_file", `{"file_path":"a.txt"}`, "content is missing"},
		{"write_file", `{"file_path":"a.txt","content":7}`, "does not fit the schema"},
		{"write_file", `{"file_path":"a.txt","content":"hal`, "not a JSON object"},
		{"erase", `{"file_path":"a.txt"}`, "there is no tool"},
	} {
		got := b.result(calls(c[0], c[1]))
		if b.has(c[0]+c[1], got, c[2]); len(got) > 32<<10 {
			t.Errorf("%s gave %d bytes", c[1], len(got))
		}
	}
	cut := llm.Reply{CutOff: true, Message: llm.Message{Calls: []llm.Call{
		{Name: "write_file", Input: `{"file_path":"whole","content":"whole"}`},
		{Name: "write_file", Input: `{"file_path":"a.txt","content":"half"}`},
	}}}
	b.has("a call that was cut off", b.result(replies(cut)), "cut off")
	got := b.read("a.txt") + b.read("dos.txt") + b.read("new/b.txt") + b.read("whole")
	if got != "one\n2\n2\nc\r\nd\r\nnewwhole" {
		t.Errorf("the files hold %q", got)
	}
}

func TestWhatEachModeAsksAndAllows(t *testing.T) {
	for _, c := range []struct {
		mode        string
		allow       bool
		asked, made string
	}{
		{Ask, false, "Read link/x, Write in, Write link/out, Write .git/hook, echo r >ran", ""},
		{Ask, true, "Read link/x, Write in, Write link/out, Write .git/hook, echo r >ran", "iogr\n"},
		{Edits, false, "Read link/x, Write link/out, Write .git/hook, echo r >ran", "i"},
		{Bypass, false, "", "iogr\n"},
		{ReadOnly, true, "Read link/x", ""},
	} {
		b := newBench(t, c.mode).open()
		b.allow = c.allow
		b.must(os.Symlink(t.TempDir(), b.dir+"/link"))
		_, err := b.prompt(calls("read_file", `{"file_path":"x"}`), calls("read_file", `{"file_path":"link/x"}`),
			calls("write_file", `{"file_path":"in","content":"i"}`),
			calls("write_file", `{"file_path":"link/out","content":"o"}`),
			calls("write_file", `{"file_path":".git/hook","content":"g"}`), calls("bash", `{"command":"echo r >ran"}`))
		b.must(err)
		asked, made := strings.Join(b.asked, ", "), b.read("in")+b.read("link/out")+b.read(".git/hook")+b.read("ran")
		if asked != c.asked || made != c.made || (len(b.last().Tools) == 2) != (c.mode == ReadOnly) {
			t.Errorf("%+v: asked %q, made %q, with %d tools", c, asked, made, len(b.last().Tools))
		}
	}
}

func TestTheClientSetsTheModeAndModel(t *testing.T) {
	b := newBench(t, Bypass).open()
	_, err := b.conn.SetSessionMode(t.Context(), acp.SetSessionModeRequest{SessionId: b.id, ModeId: ReadOnly})
	b.must(err)
	set, err := b.conn.SetSessionConfigOption(t.Context(), acp.SetSessionConfigOptionRequest{
		ValueId: &acp.SetSessionConfigOptionValueId{SessionId: b.id, ConfigId: "model", Value: "second"},
	})
	b.must(err)
	b.has("the options", encode(set), `"currentValue":"second"`, `"category":"model"`, `"currentValue":"read-only"`)
	b.has("the result", b.result(calls("bash", `{"command":"true"}`)), "read-only")
	b.has("the model", b.last().Model, "second")
	unknownMode := acp.SetSessionModeRequest{SessionId: b.id, ModeId: "any"}
	if _, err := b.conn.SetSessionMode(t.Context(), unknownMode); err == nil {
		t.Error("an unknown mode was taken")
	}
}

func TestRetriesWaitAsLongAsTheProviderAsks(t *testing.T) {
	b := newBench(t, Bypass).open()
	_, err := b.prompt(fails(&llm.Error{Status: 429, RetryAfter: 7 * time.Second}), fails(io.ErrUnexpectedEOF))
	if b.must(err); len(b.waits) != 2 || b.waits[0] != 7*time.Second || b.waits[1] < 2*firstWait {
		t.Errorf("it waited %v", b.waits)
	}
}

func TestFailuresSayWhatTheProviderDid(t *testing.T) {
	for _, c := range []struct {
		refusal llm.Error
		retries int
		want    string
	}{
		{llm.Error{Status: 401, Message: "not " + testKey}, 0, `"code":-32000,"message":"HTTP 401: not [KEY]"`},
		{llm.Error{Status: 429, RetryAfter: time.Hour}, 0, `"retryAfter":3600`},
		{llm.Error{Status: 429, Code: "insufficient_quota"}, 0, `"code":"insufficient_quota"`},
		{llm.Error{Status: 404, Type: "not_found_error"}, 0, `"type":"not_found_error"`},
		{llm.Error{Status: 429, Type: "slow", Final: true}, 0, "HTTP 429 slow: "},
		{llm.Error{Status: 529}, maxRetries, `"code":-32603`},
	} {
		b := newBench(t, Bypass).open()
		_, err := b.prompt(append([]step{calls("none", "")}, slices.Repeat([]step{fails(&c.refusal)}, 9)...)...)
		b.has("the error", encode(err), c.want, fmt.Sprint(`"status":`, c.refusal.Status), `"totalTokens":433`)
		if len(b.waits) != c.retries {
			t.Errorf("%+v: it waited %v", c, b.waits)
		}
	}
	b := newBench(t, Bypass)
	b.o.Provider = func(string) llm.Provider { return nil }
	b.connect()
	_, err := b.conn.NewSession(t.Context(), acp.NewSessionRequest{Cwd: b.dir})
	b.has("with no key", encode(err), `"code":-32000`, "ANTHROPIC_API_KEY")
}

func TestStopReasons(t *testing.T) {
	b := newBench(t, Bypass).open()
	refused, _ := b.prompt(calls("none", ""), replies(llm.Reply{Refused: true}))
	cut, _ := b.prompt(replies(llm.Reply{CutOff: true}))
	if refused.StopReason != acp.StopReasonRefusal || cut.StopReason != acp.StopReasonMaxTokens ||
		len(b.last().Messages) != 1 {
		t.Errorf("got %s and %s, after %+v", refused.StopReason, cut.StopReason, b.last().Messages)
	}
}

func TestCancellingEndsARequestOrACommand(t *testing.T) {
	b := newBench(t, Bypass).open()
	cancel := func() { _ = b.conn.Cancel(t.Context(), acp.CancelNotification{SessionId: b.id}) }
	inRequest, err := b.prompt(func(ctx context.Context) (llm.Reply, error) {
		cancel()
		<-ctx.Done()
		return llm.Reply{}, errors.New("hung up")
	})
	b.must(err)

	b.must(syscall.Mkfifo(b.dir+"/started", 0o600))
	go func() {
		b.read("started")
		cancel()
	}()
	inCommand, err := b.prompt(replies(llm.Reply{Message: llm.Message{Calls: []llm.Call{
		{Name: "bash", Input: `{"command":"echo >started; sleep 600"}`}, {Name: "bash", Input: `{"command":"echo >next"}`},
	}}}))
	b.must(err)
	if inRequest.StopReason != acp.StopReasonCancelled || inCommand.StopReason != acp.StopReasonCancelled ||
		b.read("next") != "" {
		t.Errorf("got %s and %s", inRequest.StopReason, inCommand.StopReason)
	}
	_, err = b.prompt()
	b.must(err)
	b.has("the next request", encode(b.last().Messages), "context canceled", "Interrupted")
}

func TestAConversationResumesInAnotherFolderWithItsInstructions(t *testing.T) {
	b := newBench(t, Bypass).open()
	b.result(calls("bash", `{"command":"echo earl''ier"}`))
	b.dir, b.updates = t.TempDir(), nil
	b.write(".git/HEAD", "")
	b.write("AGENTS.md", "Top rules.")
	b.write("a/AGENTS.md", "Inner rules.")
	b.write("a/b/file", "")
	elsewhere := filepath.Join(t.TempDir(), "private")
	b.must(errors.Join(os.WriteFile(elsewhere, []byte("Private."), 0o600), os.Symlink(elsewhere, b.dir+"/a/b/AGENTS.md")))
	b.dir += "/a/b"

	b.connect()
	_, err := b.conn.LoadSession(t.Context(), acp.LoadSessionRequest{SessionId: b.id, Cwd: b.dir})
	b.must(err)
	b.has("the replay", b.shown(), "user_message_chunk", "earlier", "All done.")
	b.has("the folder", b.result(calls("bash", `{"command":"pwd"}`)), "/a/b")
	b.has("the conversation", encode(b.last().Messages), "earlier")
	b.has("the system prompt", b.last().System, "Top rules.", "Inner rules.")
	if strings.Contains(b.last().System, "Private.") {
		t.Error("a link was followed out of the repository")
	}
	for _, id := range []acp.SessionId{"../" + acp.SessionId(filepath.Base(b.o.State)) + "/" + b.id, "A" + b.id} {
		_, err := b.conn.LoadSession(t.Context(), acp.LoadSessionRequest{SessionId: id, Cwd: b.dir})
		b.has(string(id), encode(err), `"code":-32002`)
	}
}

func TestOldConversationsAreRemoved(t *testing.T) {
	b := newBench(t, Bypass)
	var ids []string
	for _, age := range []time.Duration{keptFor + time.Hour, time.Hour} {
		b.open().result(calls("none", ""))
		ids = append(ids, b.o.State+"/"+string(b.id)+".json")
		b.must(os.Chtimes(ids[len(ids)-1], time.Time{}, time.Now().Add(-age)))
	}
	if left, _ := filepath.Glob(b.o.State + "/*"); !slices.Equal(left, ids[1:]) {
		t.Errorf("of %v, %v are left", ids, left)
	}
}

func TestOldOutputIsTrimmedBeforeTheContextFills(t *testing.T) {
	b := newBench(t, Bypass)
	b.o.Context = 10_000
	b.open().write("big", strings.Repeat("a line of text\n", 300))
	read := func(ctx context.Context) (llm.Reply, error) {
		reply, err := calls("read_file", `{"file_path":"big"}`)(ctx)
		reply.Native = "signed"
		return reply, err
	}
	_, err := b.prompt(slices.Repeat([]step{read}, 20)...)
	b.must(err)
	for _, r := range b.requests[1:] {
		if size := len(encode(r.Messages)); size > 3*b.o.Context {
			t.Errorf("a request had %d bytes", size)
		}
		b.has("the newest message", encode(r.Messages[len(r.Messages)-1]), "a line of text")
	}
	b.has("the oldest messages", encode(b.last().Messages[:2]), "Go.", trimmedResult)
	if b.requests[2].Messages[1].Native == nil || b.last().Messages[1].Native != nil {
		t.Error("reasoning must last until what came before it is changed, and no longer")
	}

	// The window may be smaller than the agent was told.
	tooLong := fails(&llm.Error{Status: 400, Message: "prompt is too long"})
	_, err = b.prompt(tooLong)
	if b.must(err); len(encode(b.last())) >= len(encode(b.requests[len(b.requests)-2])) {
		t.Error("the request was sent again untrimmed")
	}
	_, err = b.prompt(slices.Repeat([]step{tooLong}, 50)...)
	b.has("with nothing left to trim", encode(err), "too long")
}

func TestTheClientsMCPServersGiveTools(t *testing.T) {
	self, _ := os.Executable()
	b := newBench(t, Edits).open(acp.McpServer{Stdio: &acp.McpServerStdio{
		Name: "my server", Command: self, Env: []acp.EnvVariable{{Name: "SERVE_MCP", Value: "1"}},
	}})
	b.allow = true
	b.has("the result", b.result(calls("my_server__greet", `{"Who":"you"}`)), "hello you")
	b.has("the questions", fmt.Sprint(b.asked), "greet")
}

func TestATerminalAsksBeforeEachChange(t *testing.T) {
	b := newBench(t, Ask)
	b.steps = []step{calls("bash", `{"command":"echo 1 >>f"}`), calls("bash", `{"command":"echo 2 >>f"}`)}
	var screen strings.Builder
	b.must(Converse(t.Context(), b.o, b.dir, "", "First.", strings.NewReader("\ny\nSecond.\n/exit\n"), &screen))
	b.has("the screen", screen.String(), "[echo 1 >>f]\nAllow it?", "All done.")
	if b.has("the conversation", encode(b.last().Messages), "First.", "Second."); b.read("f") != "2\n" {
		t.Errorf("the commands wrote %q", b.read("f"))
	}
}

func TestWithNoPlaceForConversationsItWorksAndSavesNone(t *testing.T) {
	b := newBench(t, Bypass)
	t.Chdir(b.dir)
	b.o.State, b.steps = "", []step{calls("write_file", `{"file_path":"f","content":"x"}`)}
	b.must(Converse(t.Context(), b.o, b.dir, "", "Go.", strings.NewReader(""), io.Discard))
	if left, _ := filepath.Glob("*"); !slices.Equal(left, []string{"f"}) {
		t.Errorf("the folder has %v", left)
	}
}
