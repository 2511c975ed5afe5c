package e2e

import (
	"strings"
	"testing"
)

// newInsideAgent is a project with no agent set, as Claude Code's shell sees it.
// The claude on its PATH only notes that it was started.
func newInsideAgent(t *testing.T, plan string) *project {
	t.Helper()
	p := newDelegating(t, ownFileCheck+"permissions = \"edits\"\n", plan) // which root may use too
	p.write(files{p.env["PATH"] + "/claude": "#!/bin/sh\necho claude >>\"$SIDE/notes\"\nexit 1\n"})
	p.env["CLAUDECODE"] = "1"
	return p
}

// handsOff runs a command that must leave its work in the background.
func (p *project) handsOff(args ...string) {
	p.t.Helper()
	p.stopDetached(p.ralph(0, args...).says("goes on in the background", "Next: ralph delegate list --wait").output())
}

func TestDoctorSaysWhetherRalphDelegates(t *testing.T) {
	t.Parallel()
	p := newInsideAgent(t, "- [ ] T1: One\n")
	delete(p.env, "CLAUDECODE")
	p.env["ANTHROPIC_API_KEY"], p.env["RALPH_VERIFY"] = "made-up", "true"
	const alone = "the one installed, since none is set and no agent is running ralph ralph starts it"
	p.ralph(0, "doctor").says(alone)
	for marker, outer := range map[string]string{
		"CLAUDECODE": "claude", "CLAUDE_CODE_SESSION": "claude", "CLINE_WRAPPER_PATH": "cline",
		"CODEX_THREAD_ID": "codex", "GEMINI_CLI": "gemini", "OPENCODE": "opencode",
		"COPILOT_CLI": "copilot", "PI_CODING_AGENT": "pi", "QWEN_CODE": "qwen",
	} {
		p.env[marker] = "1"
		p.ralph(0, "doctor").says("operator, since none is set and ralph runs inside "+outer+" ("+marker+" is set)",
			"through files in "+requestFolder)
		delete(p.env, marker)
	}
	p.env["CLAUDECODE"], p.env["RALPH_AGENT"] = "1", "claude"
	p.ralph(0, "doctor").says("as configured ralph starts it")
	p.env["RALPH_AGENT"], p.env["RALPH_TURN"] = "", "some-turn"
	p.ralph(0, "doctor").says(alone)
	p.sh("rm $PATH/claude")
	p.ralph(2, "build").says("no coding agent is on the PATH", "--agent operator")
}

func TestInsideAnAgentABuildDetachesAndDelegates(t *testing.T) {
	t.Parallel()
	p := newInsideAgent(t, "- [ ] T1: One\n- [ ] T2: Two\n  - gate: manual\n")
	p.ralph(2, "build", "--branch", "no..good").says("cannot be the name of a branch")
	p.handsOff("build")
	r := p.request()
	p.ralph(0, "delegate", "list", "--wait").
		says(r.ID, "workspace "+r.Metadata.Workspace, "T1: One", "Next: do that, then: ralph delegate answer "+r.ID)
	p.ralph(2, "build").says("already running")
	p.operate(r)
	p.finishes("1 of 2 tasks done", "Next: ralph turn send T2 TEXT")
	equal(t, "running", p.status().Running, false)

	p.handsOff("turn", "send", "T2", "--", "--be brief")
	r = p.request()
	contains(t, "the prompt", r.Prompt, "--be brief")
	p.operate(r)
	p.finishes("Next: ralph approve T2")
	p.ralph(0, "approve", "T2")
	equal(t, "agents started", p.notes(), "")
}

func TestInsideAnAgentJobsPlanningAndCalibrationDetach(t *testing.T) {
	t.Parallel()
	p := newInsideAgent(t, "- [ ] T1: One\n")
	p.handsOff("do", "Write a file")
	p.operate(p.request())
	p.finishes("job-1 done Write a file")
	equal(t, "jobs", len(decoded[[]task](t, p.ralph(0, "jobs", "--json").stdout.String())), 1)

	p.write(files{"specs/auth.md": "# Auth\n\nLog in.\n"})
	p.handsOff("plan", "subtasks", "--spec", "specs/auth.md", "--commit")
	r := p.request()
	equal(t, "the kind of request", r.Agent, "plan")
	p.write(files{r.Metadata.Workspace + "/specs/auth.plan.md": "- [ ] A1: Log in\n  - verify: true\n"})
	p.ralph(0, "delegate", "answer", r.ID, "--result", "Planned.")
	p.finishes("1 of 1 task done")
	equal(t, "the plan's commit", p.sh("git show --name-only --format= HEAD"), "specs/auth.plan.md")

	build := p.start("build", "--headless") // a script reads its result, so it stays
	p.operate(p.request())
	equal(t, "ok", build.exits(0).object().OK, true)
	p.env["RALPH_MAX_ATTEMPTS"] = "1"
	p.handsOff("calibrate", "technical")
	p.ralph(0, "delegate", "answer", p.request().ID, "--error", "Not now.")
	p.finishes("the agent failed: Not now.", "Next: ralph calibrate technical")
	p.handsOff("calibrate", "technical")
	r = p.request()
	equal(t, "the kind of request", r.Agent, "calibrate")
	p.ralph(0, "delegate", "answer", r.ID, "--result", "All is well.")
	p.finishes()
	contains(t, "the report", p.sh("cat .ralph/logs/calibration-*.md"), "All is well.")
	equal(t, "agents started", p.notes(), "")
}

func TestConversationsAndInitDetectNoOperator(t *testing.T) {
	t.Parallel()
	p := newInsideAgent(t, "- [ ] T1: One\n")
	repl := p.command("repl")
	repl.Stdin = strings.NewReader("What is this?\ny\n")
	<-p.startCommand(repl).exited
	equal(t, "agents started", p.notes(), "claude")
	equal(t, "there are requests", p.exists("workspaces"), false)

	p.sh("rm .ralph/config.toml")
	p.ralph(0, "init")
	lacks(t, "the config", p.read(".ralph/config.toml"), "\nagent =")
}

func TestWaitingForRequestsEndsWhenOnlyAPersonCanAct(t *testing.T) {
	t.Parallel()
	p := newDelegating(t, operatorConfig, "- [ ] T1: One\n  - gate: approval\n")
	p.ralph(0, "delegate", "list").says(nothingRunning)
	build := p.start("build", "--wait")
	p.operate(p.request())
	p.finishes("Next: ralph approve T1")
	p.ralph(0, "approve", "T1")
	build.exits(0)
}
