package render

import (
	"strings"
	"testing"

	"ralph/internal/agent"
	"ralph/internal/status"
	"ralph/internal/work"
)

func TestALogHasAHeadingForAStepAndTheWordsOfAnAgent(t *testing.T) {
	for want, entry := range map[string]status.LogEntry{
		"── T1: turn at ":   {Step: work.StepTurn},
		"── T1: checks at ": {Step: work.StepTest, Output: "ok"},
		"thinking\n":        status.AgentEntry(agent.Event{Kind: agent.Say, Text: "thinking"}),
	} {
		var got strings.Builder
		if LogEntry((&Stream{}).Through(&got), "T1", entry); !strings.HasPrefix(got.String(), want) {
			t.Errorf("got %q, want it to start with %q", &got, want)
		}
	}
}

func TestAMomentsCostFollowsItsSentenceWithNoFullStop(t *testing.T) {
	var got strings.Builder
	Moment((&Stream{}).Through(&got), status.Moment{Summary: "T1 was reviewed.", Cost: new(0.1)})
	if want := "T1 was reviewed, $0.10\n"; got.String() != want {
		t.Errorf("got %q, want %q", &got, want)
	}
}
