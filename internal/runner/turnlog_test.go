package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ralph/internal/agent"
	"ralph/internal/work"
)

func entries(t *testing.T, path string) (all []Entry) {
	t.Helper()
	must(t, ReadLog(t.Context(), path, nil, func(e Entry) { all = append(all, e) }))
	return all
}

func TestLogHoldsPromptEventsAndOutcome(t *testing.T) {
	turn := scripted(t, "claude", claudeSay+claudeResult)
	run(t, turn)
	log := entries(t, turn.Log)
	if len(log) != 3 || log[0].Prompt != "the prompt" ||
		log[1].Event != (agent.Event{Kind: agent.Say, Text: "working"}) ||
		*log[2].Outcome.Usage.Cost != 0.5 || log[2].Took <= 0 {
		t.Errorf("the log holds %+v", log)
	}
	if info, err := os.Stat(turn.Log); err != nil || info.Mode() != 0o600 {
		t.Errorf("the log is not private: %v, %v", info, err)
	}
	if ignore, _ := os.ReadFile(filepath.Join(filepath.Dir(turn.Log), ".gitignore")); string(ignore) != "*\n" {
		t.Errorf("the new folder does not ignore itself: %q", ignore)
	}
}

func TestUnwritableLogFailsNothing(t *testing.T) {
	turn := scripted(t, "text", "echo fine")
	turn.Log = os.DevNull + "/log"
	wantEnding(t, RunTurn(t.Context(), turn, nil, nil), work.Finished, "")
}

func TestFollowShowsEventsLiveAndEndsWithTheOutcome(t *testing.T) {
	turn := scripted(t, "text", `echo first; until [ -e seen ]; do sleep 0.01; done`)
	go RunTurn(t.Context(), turn, nil, nil)
	var last Entry
	must(t, ReadLog(t.Context(), turn.Log, func() bool { return true }, func(e Entry) {
		if last = e; e.Text == "first" {
			must(t, os.WriteFile(filepath.Join(turn.Dir, "seen"), nil, 0o600))
		}
	}))
	wantEnding(t, *last.Outcome, work.Finished, "")
}

func TestFollowJoinsHalfWrittenLines(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer file.Close()
	pieces := []string{"torn\n" + `{"kind":"say","te`, `xt":"whole"}` + "\n"}
	var got []string
	must(t, ReadLog(t.Context(), file.Name(), func() bool {
		_, _ = file.WriteString(pieces[0])
		pieces = pieces[1:]
		return len(pieces) > 0
	}, func(e Entry) { got = append(got, e.Text) }))
	if len(got) != 1 || got[0] != "whole" {
		t.Errorf("read %q", got)
	}
}

func TestMissingLog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	if err := ReadLog(t.Context(), path, nil, nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := ReadLog(ctx, path, func() bool { return true }, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("following: %v", err)
	}
}

func TestALogThatWasCutShortHasTheConversationAndTheLeastUsed(t *testing.T) {
	turn := scripted(t, "claude", claudeInit+claudeSay+claudeResult)
	run(t, turn)
	recovered := func() string {
		session, used := Recover(turn.Log)
		return fmt.Sprint(session, " ", used.Input, " ", *cmp.Or(used.Cost, new(-1.0)), " ", used.Partial)
	}
	whole, err := os.ReadFile(turn.Log)
	must(t, err)
	got := []string{recovered()}
	for _, size := range []int{len(whole) - 9, 0} {
		must(t, os.Truncate(turn.Log, int64(size)))
		got = append(got, recovered())
	}
	if want := []string{"s1 7 0.5 false", "s1 7 0.5 true", " 0 -1 true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
