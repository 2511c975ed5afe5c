package e2e

import (
	"strings"
	"syscall"
	"testing"

	"ralph/e2e/rig/model"
	"ralph/internal/proc"
)

func needSandbox(t *testing.T) {
	t.Helper()
	if err := proc.CanSandbox(); err != nil {
		t.Skip(err)
	}
}

// newSandboxedProject has a sandbox that lets scripts write to $SIDE.
func newSandboxedProject(t *testing.T, committed files) *project {
	t.Helper()
	needSandbox(t)
	p := newProject(t, committed)
	p.env["RALPH_SANDBOX"], p.env["RALPH_SANDBOX_PATHS"] = "true", p.side
	p.env["CHECKOUT"], p.env["SYSTEM_TMP"] = p.dir, p.env["TMPDIR"]
	return p
}

// tryWrites notes, after its first argument, the places where it could write.
const tryWrites = `#!/bin/sh
. "$SIDE/prelude.sh"
can() { (echo >>"$2") 2>/dev/null && printf ,%s "$1"; }
note "$1$(can workspace ./$1.log; can temp "$TMPDIR/f"; can cache "$HOME/.cache/f"; can null /dev/null
	can checkout "$CHECKOUT/f"; can plan "$CHECKOUT/PLAN.md"; can git "$CHECKOUT/.git/f"; can pool ../f
	can home "$HOME/f"; can system "$SYSTEM_TMP/f")"
`

func TestSandboxConfinesTurnsChecksSetupAndHooks(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, files{
		".ralph/config.toml": "setup = ['./try setup']\n" + scriptedConfig,
		".gitignore":         "*.log\n", "try": tryWrites, "PLAN.md": "- [ ] T1: One\n",
	})
	p.write(files{
		".git/hooks/pre-commit": "#!/bin/sh\n./try pre-commit\necho formatted >T1.txt && git add T1.txt\n",
		".git/hooks/commit-msg": "#!/bin/sh\n./try commit-msg\nsed s/One/Uno/ \"$1\" >\"$1.new\" && mv \"$1.new\" \"$1\"\n",
	})
	p.agent(writeOwnFile + `; ./try turn; mkdir -p "$TMPDIR/a/b"; chmod 500 "$TMPDIR/a"`)

	p.ralph(0, "build", "--verify", "./try check").says("sandbox writes go only")

	// The first commit-msg is the trial of the message. Setup runs again at the tick, since its script names the plan.
	want := strings.ReplaceAll("setup* commit-msg* setup* turn* pre-commit* commit-msg* setup* check*", "*", ",workspace,temp,cache,null")
	equal(t, "writes", p.notes(), want)
	equal(t, "what landed", words(p.sh("git log -1 --format=%s; cat T1.txt")), "Uno formatted")
	equal(t, "leftovers", p.sh(`git status --porcelain --ignored -- . ':!.ralph'; ls -A "$TMPDIR"`), "")
}

func TestSandboxTempGoesWhenRalphIsKilled(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, files{"PLAN.md": "- [ ] T1: One\n"})
	p.agent(`note "$TMPDIR"; hold turn`)
	build := p.start("build", "--verify", "true")
	p.held("turn")
	equal(t, "the folder is there", p.exists(p.notes()), true)

	build.signal(syscall.SIGKILL)

	p.await("the folder to go", func() bool { return !p.exists(p.notes()) })
}

func TestSandboxRefusesWhatItCannotHold(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, files{"PLAN.md": "- [ ] T1: One\n"})
	p.sh(`ln -s "$CHECKOUT/.git" "$SIDE/link"`)
	for setting, want := range map[string]string{
		"RALPH_WORKSPACE=shared":                  "which the sandbox forbids",
		"RALPH_AGENT=operator":                    "the sandbox cannot hold it",
		"RALPH_SANDBOX_PATHS=/":                   "which it must protect",
		"RALPH_SANDBOX_PATHS=~":                   "which it must protect",
		"RALPH_SANDBOX_PATHS=" + p.side + "/link": "which it must protect",
		"XDG_CACHE_HOME=" + p.dir + "/cache":      "which it must protect",
		"RALPH_SANDBOX_PATHS=~/none":              "make it, or take it off the list",
	} {
		cmd := p.command("build", "--verify", "true")
		cmd.Env = append(cmd.Env, setting)
		p.startCommand(cmd).exits(2).says(want)
	}
	equal(t, "turns", p.turns(), "")
}

func TestSandboxStandsInForThatOfCodex(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, files{
		".ralph/config.toml": "agent = 'codex'\n[agents.codex]\npath = './codex'\n",
		"codex":              "#!/bin/sh\n./try \"$4\"\necho '{\"type\":\"turn.completed\"}'\n",
		"try":                tryWrites, "PLAN.md": "- [ ] T1: Look\n  - access: read\n",
	})

	p.ralph(0, "build", "--verify", "true")
	equal(t, "a read-only turn's flag and writes", p.notes(), "--dangerously-bypass-approvals-and-sandbox,temp,cache,null")

	p.env["RALPH_PERMISSIONS"] = "edits"
	p.ralph(0, "task", "add", "Write")
	p.ralph(2, "build", "--verify", "true").says("cannot start inside ralph's")
}

func TestSandboxHoldsAPanesTurnButNotAnAgentStartedByHand(t *testing.T) {
	t.Parallel()
	p := withPanes(newSandboxedProject(t, files{".gitignore": "*.log\n", "try": tryWrites, "PLAN.md": "- [ ] T1: One\n  - gate: approval\n"}))
	p.agent(writeOwnFile + "; ./try turn")

	p.ralph(3, "build", "--runner", "tmux", "--verify", "true")
	equal(t, "writes", p.notes(), "turn,workspace,temp,cache,null")

	p.agent("")
	p.ralph(0, "turn", "hand", "--", "T1", "scripted").says("scripted runs outside the sandbox")
}

func TestRealClaudeWorksInTheSandbox(t *testing.T) {
	needSandbox(t)
	if !isolated(t) {
		return
	}
	script := func(r model.Request) model.Reply {
		if isRepair(r) {
			return model.Steps(model.Shell(`echo >"$HOME/stray" || echo hello >hello.txt`))(r)
		}
		return model.Steps(model.Write("hello.txt", "hullo\n"))(r)
	}
	p, server := newRealProject(t, "claude", script, files{"PLAN.md": "- [ ] T1: Greet\n"})
	p.env["RALPH_SANDBOX"] = "true"

	p.ralph(0, "build", "--verify", "grep hello hello.txt", "--max-attempts", "2")

	equal(t, "what landed", words(p.sh("git show --format=%s --name-only main")), "Greet PLAN.md hello.txt")
	equal(t, "a write outside", p.exists(p.env["HOME"]+"/stray"), false)
	requests := server.Requests()
	equal(t, "prompts in the resumed conversation", strings.Count(requests[len(requests)-1].Conversation, "T1: Greet"), 2)
}
