package e2e

import (
	"fmt"
	"maps"
	"strings"
	"syscall"
	"testing"

	"ralph/e2e/rig"
	"ralph/internal/proc"
)

func needSandbox(t *testing.T) {
	t.Helper()
	if err := proc.CanSandbox(); err != nil {
		t.Skip(err)
	}
}

// newSandboxedProject tells scripts of places that they must not write to.
func newSandboxedProject(t *testing.T, committed files) *project {
	t.Helper()
	needSandbox(t)
	p := newProject(t, committed)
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
	want := strings.ReplaceAll("setup* commit-msg* turn* pre-commit* commit-msg* setup* check*",
		"*", ",workspace,temp,cache,null")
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
		"RALPH_SANDBOX_PATHS=/":                   "which the sandbox must protect",
		"RALPH_SANDBOX_PATHS=~":                   "which the sandbox must protect",
		"RALPH_SANDBOX_PATHS=" + p.side + "/link": "which the sandbox must protect",
		"RALPH_SANDBOX_PATHS=~/none":              "make it, or take it off the list",
	} {
		cmd := p.command("build", "--verify", "true")
		cmd.Env = append(cmd.Env, "RALPH_SANDBOX=true", setting)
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

	p.env["RALPH_PERMISSIONS"], p.env["RALPH_SANDBOX"] = "edits", "true"
	p.ralph(0, "task", "add", "Write")
	p.ralph(2, "build", "--verify", "true").says("agents.codex.path", "is ignored")
	p.ralph(0, "trust")
	p.ralph(2, "build", "--verify", "true").says("cannot start inside ralph's")
}

func TestSandboxHoldsAPanesTurnButNotAnAgentStartedByHand(t *testing.T) {
	t.Parallel()
	p := withPanes(newSandboxedProject(t, files{
		".gitignore": "*.log\n",
		"try":        tryWrites,
		"PLAN.md":    "- [ ] T1: One\n  - gate: approval\n",
	}))
	p.agent(writeOwnFile + "; ./try turn")

	p.ralph(3, "build", "--runner", "tmux", "--verify", "true")
	equal(t, "writes", p.notes(), "turn,workspace,temp,cache,null")

	p.agent("")
	p.env["RALPH_SANDBOX"] = "true"
	p.ralph(0, "turn", "hand", "--", "T1", "scripted").says("scripted runs outside the sandbox")
}

func TestTurnsAndChecksGetNoCredentials(t *testing.T) {
	t.Parallel()
	const look = `#!/bin/sh
. "$SIDE/prelude.sh"
cd; note "$1:" $(cat .ssh/id .aws/credentials .config/gh/hosts.yml .codex/auth.json link/id notes.txt 2>/dev/null) \
	$GH_TOKEN $SSH_AUTH_SOCK $NPM_TOKEN $DATABASE_URL
`
	p := newSandboxedProject(t, files{"look": look, "PLAN.md": "- [ ] T1: One\n"})
	home := p.env["HOME"]
	p.write(files{
		home + "/.ssh/id": "ssh\n", home + "/.aws/credentials": "aws\n", home + "/.config/gh/hosts.yml": "gh\n",
		home + "/.codex/auth.json": "codex\n", home + "/notes.txt": "notes\n",
	})
	p.sh(`ln -s .ssh "$HOME/link"`)
	maps.Copy(p.env, rig.Env{
		"GH_TOKEN": "gh", "SSH_AUTH_SOCK": "sock", "NPM_TOKEN": "npm", "DATABASE_URL": "db", "RALPH_PASS_ENV": "NPM_TOKEN",
	})
	p.agent(writeOwnFile + "; ./look turn")

	p.ralph(0, "build", "--verify", "./look check")

	equal(t, "what they saw", p.notes(), "turn: notes npm db check: notes npm db")
}

func TestADenialIsNamedAndCostsNoAttempt(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, planOf("T1: One"))
	state := p.env["HOME"] + "/.tool"
	p.write(files{state + "/old": ""})
	const check = `echo >"$HOME/.tool/new"`

	p.ralph(1, "build", "--verify", check).says("the sandbox denied access to", "sandbox_paths")

	p.ralph(0, "task", "retry", "T1")
	p.write(files{p.env["HOME"] + "/.config/ralph/config.toml": fmt.Sprintf("sandbox_paths = [%q, %q]\n", p.side, state)})
	delete(p.env, "RALPH_SANDBOX_PATHS")
	p.ralph(0, "build", "--verify", check)
	equal(t, "turns", p.turns(), "T1.1")
}

func TestATurnCannotApproveThroughRalph(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, files{
		"PLAN.md": "- [ ] T1: One\n  - gate: approval\n" +
			"- [ ] T2: Two\n  - needs: none\n  - gate: approval\n",
	})
	p.ralph(3, "build", "--verify", "true", "--only", "T1")
	p.env["PROGRAM"] = p.command().Path
	p.agent(writeOwnFile + `; cd "$CHECKOUT"; env -i HOME="$HOME" PATH="$PATH" "$PROGRAM" approve T1; note "exit $?"`)

	p.ralph(3, "build", "--verify", "true")

	equal(t, "the attempt", p.notes(), "exit 2")
	equal(t, "commits", p.sh("git log --format=%s"), "Start")
}

func TestTheDefaultSaysWhatItCannotHold(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, planOf("T1: One"))
	p.env["RALPH_WORKSPACE"], p.env["GH_TOKEN"] = "shared", "made-up"
	p.agent(writeOwnFile + `; note "token:$GH_TOKEN"`)

	p.ralph(0, "build", "--verify", "true").says(`sandbox off: workspace = "shared"`)

	equal(t, "what the turn saw", p.notes(), "token:")
}

func TestPnpmKeepsItsStoreOutOfTheWorkspace(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, planOf("T1: One").and("package.json", "{}\n").
		and("pnpm-lock.yaml", "").configured("setup = []"))
	rig.Pnpm(t, p.env)
	delete(p.env, "npm_config_store_dir")
	p.agent(writeOwnFile + `; note "$(pnpm store path)"`)

	p.ralph(0, "build", "--no-verify")

	contains(t, "the store", p.notes(), p.env["HOME"]+"/.local/share/pnpm/store")
}
