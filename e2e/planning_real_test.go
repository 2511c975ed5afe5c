package e2e

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

var askedFile = regexp.MustCompile(`(?:Write the file|so the first is|at the end of the plan) (\S+\.md)`)

// architect plans and builds a greeting. It writes only where its prompt says.
func architect(r model.Request) model.Reply {
	asked := r.System + r.Conversation
	if strings.Contains(asked, "# Judge whether") {
		return model.Say("It does what was asked.\n\n## Corrective tasks\n\nNone.")
	}
	file := askedFile.FindStringSubmatch(asked)
	if file == nil { // a builder, which can know the word only from the story or the spec
		word := regexp.MustCompile(`Greet with (\w+)`).FindStringSubmatch(asked)
		return model.Steps(model.Write("greeting.txt", word[1]+"\n"))(r)
	}
	subtasks := "- [ ] T-001.1: Add the greeting\n  - needs: none\n  - verify: `grep ahoy greeting.txt`\n"
	content := map[string]string{
		"docs/planning/VISION.md":    "For sailors.\n",
		"docs/planning/ROADMAP.md":   "## mvp: Greetings\n",
		mvpDir + "/stories/S-001.md": "# Be greeted\nMilestone: mvp\nGreet with ahoy.\n",
		mvpDir + "/tasks/T-001.md":   "# Use a file\nStory: S-001\n",
		mvpPlan:                      subtasks,
		"specs/auth.md":              "Greet with ahoy.\n",
		"specs/auth.plan.md":         subtasks,
	}
	return model.Steps(model.Write(file[1], content[file[1]]), model.Say("It is saved."))(r)
}

// talkToClaude lets claude write its one file, and leaves.
func talkToClaude(t *testing.T, term *rig.Terminal) string {
	t.Helper()
	term.WaitFor(`It is saved`)
	term.Type("/exit")
	term.WaitFor(`/exit`)
	term.Press("Enter")
	equal(t, "the exit code", term.Wait(), 0)
	return words(term.Scrollback())
}

// obey runs the command that a screen ends by naming, and returns its screen.
func (p *project) obey(screen string, more ...string) string {
	p.t.Helper()
	_, next, _ := strings.Cut(screen, "Next: ralph ")
	return p.converse(0, append(strings.Fields(next), more...)...)
}

func TestRealAgentGoesFromAVisionToCommits(t *testing.T) {
	if !isolated(t) {
		return
	}
	p, server := newRealProject(t, "claude", architect, files{})

	screen := talkToClaude(t, p.onScreen("plan", "vision"))
	first := server.Requests()[0]
	contains(t, "the system prompt", first.System, "# Write the vision, by conversation")
	contains(t, "the opening", first.Prompt, "Please begin the vision session.")
	for range 5 { // roadmap, stories, tasks, subtasks, build
		screen = p.obey(screen, "--auto")
	}

	equal(t, "commits", p.subjects("main"), "Start, Add the greeting")
	equal(t, "the greeting", p.sh("git show main:greeting.txt"), "ahoy")
	o := p.ralph(0, "calibrate", "intention", "--headless").object()
	equal(t, "the report", words(o.Result), "It does what was asked. ## Corrective tasks None.")
	equal(t, "claude's session and cost are known", len(o.Session) == 36 && o.Cost != nil, true)
}

func TestRealAgentGoesFromASpecToCommits(t *testing.T) {
	if !isolated(t) {
		return
	}
	p, _ := newRealProject(t, "claude", architect, files{})

	p.obey(p.obey(talkToClaude(t, p.onScreen("plan", "auth"))))

	equal(t, "commits", p.subjects("main"), "Start, ralph plan: Add auth specification, Add the greeting")
	equal(t, "the greeting", p.sh("git show main:greeting.txt"), "ahoy")
}

func TestRealClineStaysForAConversationInPlanMode(t *testing.T) {
	if !isolated(t) {
		return
	}
	p, server := newRealProject(t, "cline", model.Steps(model.Say("Who signs in?")), files{})
	term := p.onScreen("plan", "auth")
	term.WaitFor(`Who signs in\?`)

	first := server.Requests()[0]
	contains(t, "the message", first.Prompt, "## Initial Task\n\n**auth**", "switch to act")
	lacks(t, "the tools", strings.Join(first.Tools, " "), "editor")

	term.Type("/quit")
	term.WaitFor(`/quit`)
	equal(t, "the exit code", term.Wait("Enter"), 0)
	contains(t, "the screen", term.Scrollback(), "No changes detected in specs/")
}

func TestRealAgentsThatWouldNotAskDoInAConversation(t *testing.T) {
	if !isolated(t) {
		return
	}
	for agent, question := range map[string]string{
		"cline": `(?i)approve tool`, "opencode": `(?i)permission required`, "pi": `Allow bash\?`,
	} {
		t.Run(agent, func(t *testing.T) {
			p, _ := newRealProject(t, agent,
				model.Steps(model.Shell(`python3 -c 'open("unasked", "w")'`), model.Say("Done.")), files{})
			term := p.onScreen("plan", "auth")
			term.WaitFor(question)
			equal(t, "the command ran", p.exists("unasked"), false)

			equal(t, "the signal's error", syscall.Kill(term.Pid(), syscall.SIGTERM), nil)
			equal(t, "the exit code", term.Wait(), 143)
		})
	}
}
