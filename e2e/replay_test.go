package e2e

import (
	"encoding/json"
	"strings"
	"testing"
)

// replayed sums up a replay: its decisions, and a word for each other entry of note.
func (p *project) replayed(args ...string) string {
	p.t.Helper()
	var story []string
	for line := range strings.Lines(p.ralph(0, append([]string{"replay", "--json"}, args...)...).stdout.String()) {
		var e struct {
			Task, Prompt, Patch, Commit, Step string
			Said                              *struct{ Text string }
		}
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			p.t.Fatal(err)
		}
		switch {
		case e.Said != nil:
			story = append(story, e.Said.Text)
		case e.Prompt != "":
			story = append(story, e.Task+" prompt")
		case e.Patch != "":
			story = append(story, strings.TrimSpace(e.Patch[strings.LastIndex(e.Patch, "@@")+2:]))
		case e.Commit != "":
			story = append(story, "landed")
		}
	}
	return strings.Join(story[1:], " | ") // the first is the heading
}

func TestAReplayHasPromptsDiffsAndDecisions(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Paint | gate: approval").configured(`verify = ["true"]`))
	p.agent(`case $prompt in *Blue*) echo blue;; *) echo red;; esac >"$RALPH_TASK"; printf 'Painted.\033[2J\n'`)
	p.ralph(2, "replay").says("there is nothing to replay")
	first := p.ralph(3, "build", "--headless").object().Session
	p.ralph(0, "reject", "T1", "-m", "Blue")
	second := p.ralph(3, "build", "--headless").object().Session
	p.ralph(0, "run", "mode", "interactive")
	p.ralph(0, "approve", "T1")
	p.ralph(0, "do", "Paint it Blue")

	equal(t, "the first build", p.replayed(first), "T1 prompt | +red | T1 was rejected. Blue")
	equal(t, "the second", p.replayed(second),
		"T1 prompt | +blue | The mode was set to interactive. | T1 was approved. | landed")
	equal(t, "the latest", p.replayed("--brief"), "Paint it Blue | +blue | landed")

	lacks(t, "the text", p.ralph(0, "replay", first).
		says("Replay of build "+first+" of PLAN.md", "Your task", "Painted.", "+red").output(), "\x1b")
	var ids []string
	for line := range strings.Lines(p.ralph(0, "replay", "--list").output()) {
		ids = append(ids, strings.Join(strings.Fields(line)[:2], " "))
	}
	equal(t, "the list", strings.Join(ids, ", "), "job-1 job, "+second+" build, "+first+" build")
	p.ralph(2, "replay", "nonesuch").says(`there is no conversation, build or job "nonesuch"`, "job-1", first)
	equal(t, "turns", p.turns(), "T1.1 T1.2 job-1.1")
}
