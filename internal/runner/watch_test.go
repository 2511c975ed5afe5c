package runner

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ralph/internal/agent"
	"ralph/internal/proc"
	"ralph/internal/work"
)

// A pretence is an agent with no process, which lives on synctest's clock.
type pretence struct {
	format string
	prints []string      // at once
	talks  bool          // and then a line each minute
	exits  time.Duration // after this long, or else never

	// What it has started.
	command, hook bool
}

// watch runs it with limits of 10m on silence and 30m on the turn. Said has all that ralph says of that.
func (p pretence) watch(t *testing.T) (ending work.Ending, said string, exited bool) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &turnRun{log: &turnLog{}, emit: func(e agent.Event) { said += e.Text + "\n" }}
		r.Agent = agent.Agent{Name: "fake", Format: p.format, Command: []string{"any"}}
		r.Idle, r.Timeout = 10*time.Minute, 30*time.Minute
		r.deadline = newAlarm(r.Timeout)
		defer r.deadline.Stop()
		x, err := r.Agent.Open(agent.Request{}, "", r.emit)
		must(t, err)

		var activity proc.Activity
		if p.command {
			activity.Detached = time.Now().Add(-time.Second)
		}
		if p.hook {
			activity.Newest = time.Now()
		}
		output, started := make(chan chunk, 100), time.Now()
		for _, line := range p.prints {
			output <- chunk{data: fmt.Appendln(nil, line)}
		}
		for at := time.Minute; p.talks && at < time.Hour; at += time.Minute {
			defer time.AfterFunc(at, func() { output <- chunk{data: []byte("more\n")} }).Stop()
		}
		if p.exits > 0 {
			defer time.AfterFunc(p.exits, func() { close(output) }).Stop()
		}

		if cut := r.watch(t.Context(), x, output, func() proc.Activity { return activity }); cut != nil {
			ending = cut.ending
			said += cut.reason
		} else {
			ending = x.Outcome(proc.Exit{}).Ending
		}
		exited = time.Since(started) == p.exits
	})
	return ending, said, exited
}

const (
	toolEvent     = `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t1","name":"Bash"}]}}`
	wakeUpEvent   = `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t1","name":"ScheduleWakeup"}]}}`
	toolEndEvent  = `{"type":"user","message":{"content":[{"tool_use_id":"t1"}]}}`
	subagentEvent = `{"type":"system","subtype":"task_started","task_id":"b","task_type":"local_agent"}`
	commandEvent  = `{"type":"system","subtype":"task_started","task_id":"b","task_type":"local_bash"}`
	runningEvent  = `{"type":"system","subtype":"session_state_changed","state":"running"}`
	retryEvent    = `{"type":"system","subtype":"api_retry","error":"unknown","error_status":null}`
)

func TestAnAgentIsNotEndedWhileItOrItsWorkGoesOn(t *testing.T) {
	const pastAGrace, pastIdle = 5 * time.Minute, 25 * time.Minute
	for name, p := range map[string]pretence{
		"a silent command":  {format: "claude", prints: []string{commandEvent, resultEvent}, command: true, exits: pastIdle},
		"a sub-agent":       {format: "claude", prints: []string{subagentEvent, resultEvent}, exits: pastIdle},
		"a time to wake up": {format: "claude", prints: []string{wakeUpEvent, toolEndEvent, resultEvent}, exits: pastIdle},
		"it says so":        {format: "claude", prints: []string{runningEvent, resultEvent}, exits: pastAGrace},
		"a hook at exit": {
			format: "gemini", prints: []string{`{"type":"result","status":"success"}`}, hook: true, exits: pastAGrace,
		},
		"no result yet":    {format: "copilot", command: true, exits: pastIdle},
		"qwen's sub-agent": {format: "qwen", prints: []string{`{"subtype":"task_started"}`}, exits: pastIdle},
	} {
		if _, said, exited := p.watch(t); !exited {
			t.Errorf("%s: it was ended early: %s", name, said)
		}
	}
}

func TestTimeouts(t *testing.T) {
	const idle, turn = "10m (idle_timeout)", "30m (turn_timeout)"
	for name, c := range map[string]struct {
		pretence
		ending work.Ending
		says   string
	}{
		"silent":           {pretence{format: "text"}, work.Errored, idle},
		"talking":          {pretence{format: "text", talks: true}, work.Errored, turn},
		"in a tool":        {pretence{format: "claude", prints: []string{toolEvent}}, work.Errored, turn},
		"after a tool":     {pretence{format: "claude", prints: []string{toolEvent, toolEndEvent}}, work.Errored, idle},
		"in a hidden tool": {pretence{format: "opencode", command: true}, work.Errored, turn},
		"no hidden tool":   {pretence{format: "opencode"}, work.Errored, idle},
		"in an outage":     {pretence{format: "claude", prints: []string{retryEvent}}, work.Unavailable, "no answer"},

		"a result, and nothing runs": {
			pretence{format: "claude", prints: []string{commandEvent, resultEvent}}, work.Finished, idle,
		},
		"a result, and a server": {
			pretence{format: "claude", prints: []string{commandEvent, resultEvent}, command: true}, work.Finished, turn,
		},
		"a result, and more work": {
			pretence{format: "claude", prints: []string{commandEvent, resultEvent, toolEvent}}, work.Errored, turn,
		},
	} {
		if ending, said, _ := c.watch(t); ending != c.ending || !strings.Contains(said, c.says) {
			t.Errorf("%s: it ended %s, with %q", name, ending, said)
		}
	}
}
