package runner

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"ralph/internal/agent"
	"ralph/internal/work"
)

// floodSize is in bytes. A short run's overflows each buffer and the log, but only a full one would show in memory.
func floodSize() int {
	if testing.Short() {
		return 6_000_000
	}
	return 200_000_000
}

func floods() (oneLine, manyLines string) {
	return fmt.Sprintf(`head -c %d /dev/zero | tr '\0' x; `, floodSize()), fmt.Sprintf(`yes | head -c %d; `, floodSize())
}

// wantBounded checks the log's size, and the most memory that the tests so far
// have taken from the system.
func wantBounded(t *testing.T, log string) {
	t.Helper()
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.Sys > 60<<20 {
		t.Errorf("memory grew to %d MB", stats.Sys>>20)
	}
	info, err := os.Stat(log)
	must(t, err)
	if info.Size() > maxLog {
		t.Errorf("the log grew to %d bytes", info.Size())
	}
}

func TestAgentFloods(t *testing.T) {
	oneLine, manyLines := floods()
	dense, events := fmt.Sprint(min(floodSize(), 30_000_000)), fmt.Sprint(floodSize()/1000)
	for name, c := range map[string]struct{ format, script string }{
		"one line":      {"text", oneLine + "echo; echo done"},
		"many lines":    {"text", manyLines + "echo done"},
		"stderr":        {"text", "exec 3>&1 >&2; " + manyLines + "echo done >&3"},
		"not JSON":      {"claude", manyLines + oneLine + "echo; " + claudeResult},
		"a huge result": {"claude", `printf '{"result":"'; ` + oneLine + `echo 'done","type":"result"}'`},
		"a dense object": {
			"claude", `printf '{"a":['; yes 1, | head -c ` + dense + ` | tr -d '\n'; echo '1]}'; ` + claudeResult,
		},
		"many events": {"claude", `yes "$(` + claudeSay + `)" | head -n ` + events + `; ` + claudeResult},
		"a huge ACP line": {"acp", `echo '{"id":1,"result":{}}'; echo '{"id":2,"result":{"sessionId":"s"}}'
			printf '{"method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk",'
			printf '"content":{"type":"text","text":"'; ` + oneLine + `echo 'done"}}}}'
			echo '{"id":3,"result":{"stopReason":"end_turn"}}'`},
	} {
		t.Run(name, func(t *testing.T) {
			turn := scripted(t, c.format, "echo start; "+c.script)
			turn.Timeout *= 5 // for the race detector
			emitted := 0
			got := RunTurn(t.Context(), turn, nil, func(e agent.Event) { emitted += 100 + len(e.Text) })
			wantEnding(t, got, work.Finished, "")
			if !strings.HasSuffix(got.Text, "done") || len(got.Text) > 32<<10 {
				t.Errorf("the last words are %d bytes: %.20q", len(got.Text), got.Text)
			}
			if emitted > 5<<20 {
				t.Errorf("%d bytes of events were emitted", emitted)
			}
			wantBounded(t, turn.Log)
		})
	}
}

func TestFullLogKeepsStartAndEnd(t *testing.T) {
	turn := scripted(t, "text", "echo start; seq 3000000; echo end")
	_, events := run(t, turn)
	log := entries(t, turn.Log)
	if !strings.HasPrefix(log[1].Text, "start") || !strings.HasSuffix(log[len(log)-2].Text, "end") {
		t.Errorf("the log runs from %.20q to %.20q", log[1].Text, log[len(log)-2].Text)
	}
	told := false
	for _, e := range events {
		told = told || e.Kind == agent.Notice && strings.HasSuffix(e.Text, "not shown")
	}
	if !told {
		t.Error("events were dropped with no notice")
	}
}

func TestCommandsFlood(t *testing.T) {
	c := shell(t, "")
	oneLine, manyLines := floods()
	for _, flood := range []string{oneLine, manyLines} {
		c.Argv[2] = "echo start; " + flood + "echo end"
		got, err := RunCommand(t.Context(), c, nil)
		if err != nil || !got.OK() || !strings.HasSuffix(got.Tail, "end") || len(got.Tail) > maxTail {
			t.Errorf("exit %d with a tail of %d bytes, %v", got.Exit, len(got.Tail), err)
		}
	}
	wantBounded(t, c.Log)
	data, err := os.ReadFile(c.Log)
	must(t, err)
	for _, want := range []string{"\nstart\n", "bytes left out]\n", "end\n[exit 0"} {
		if n := strings.Count(string(data), want); n != 2 {
			t.Errorf("the log holds %q %d times", want, n)
		}
	}
}
