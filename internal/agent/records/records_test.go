package records

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestCodexCountsATurnAndItsSubagentsOnce(t *testing.T) {
	home := t.TempDir()
	count := func(year, total, last int) string {
		return fmt.Sprintf(`{"timestamp":"%d-01-01T00:00:00Z","payload":{"type":"token_count","info":{`+
			`"total_token_usage":{"input_tokens":%d},"last_token_usage":{"input_tokens":%d}}}}`+"\n", year, total, last)
	}
	header := func(id, parent, forked string) string {
		return fmt.Sprintf(`{"payload":{"id":%q,"forked_from_id":%q,"source":{"subagent":{"thread_spawn":`+
			`{"parent_thread_id":%q}}}}}`+"\n", id, forked, parent)
	}
	long := `{"text":"` + strings.Repeat("x", 2*longestLine) + "\"}\n"
	for name, content := range map[string]string{
		"1-root":  header("root", "", "") + count(2000, 1, 1) + long + count(2002, 11, 10) + count(2002, 11, 10),
		"2-child": header("child", "root", "root") + count(2002, 11, 10) + count(2002, 111, 100),
		"3-below": header("below", "child", "") + count(2002, 1000, 1000),
		"4-other": header("other", "", "") + count(2002, 7, 7),
	} {
		path := filepath.Join(home, "sessions/2002/01/01", "rollout-"+name+".jsonl")
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := Codex(home, "root", time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)); got.Input != 1110 {
		t.Errorf("got %d tokens", got.Input)
	}
}

func TestGeminiAndQwenCountTheirSubagents(t *testing.T) {
	home := t.TempDir()
	const (
		gemini = `{"id":%q,"timestamp":"2002-01-01T00:00:00Z","tokens":{"input":%d}}` + "\n"
		qwen   = `{"timestamp":"%d-01-01T00:00:00Z","systemPayload":{"uiEvent":` +
			`{"event.name":"qwen-code.api_response","input_token_count":%d}}}` + "\n"
	)
	for name, content := range map[string]string{
		"tmp/p/chats/session-1-s.jsonl": fmt.Sprintf(gemini+gemini, "a", 1, "a", 1),
		"tmp/p/chats/s/sub.jsonl":       fmt.Sprintf(gemini, "b", 10),
		"tmp/p/chats/other/sub.jsonl":   fmt.Sprintf(gemini, "c", 100),
		"projects/p/chats/s.jsonl":      fmt.Sprintf(qwen+qwen+qwen, 2000, 100, 2002, 1, 2002, 10),
	} {
		path := filepath.Join(home, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	since := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	if g, q := Gemini(home, "s", since), Qwen(home, "s", since); g.Input != 11 || q.Input != 11 {
		t.Errorf("got %d and %d tokens", g.Input, q.Input)
	}
}
