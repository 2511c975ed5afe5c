package e2e

import (
	"fmt"
	"os"
	"strconv"
	"testing"

	"ralph/e2e/rig"
)

func TestABuildIsRefusedBeforeAnyAgentStarts(t *testing.T) {
	t.Parallel()
	type say = []string
	one := func() files { return planOf("T1: One") }
	for name, c := range map[string]struct {
		files files
		setup string
		args  []string
		says  say
	}{
		"no plan":        {files: files{}, says: say{"no plan at PLAN.md"}},
		"no tasks":       {files: files{"PLAN.md": "# Plan\n"}, says: say{"PLAN.md", "no tasks"}},
		"an unknown id":  {files: planOf("T1: One", "T2: Two | needs: T7"), says: say{"PLAN.md:3", "T7"}},
		"a task's agent": {files: planOf("T1: One", "T2: Two | agent: nobody"), says: say{"PLAN.md:2", "nobody"}},

		"an unknown key": {files: one().configured("\nmax_atempts = 2"), says: say{"config.toml:2", "max_attempts"}},

		"no agent": {files: one().and(".ralph/config.toml", ""), says: say{"no coding agent", "claude"}},
		"none chosen": {files: one().and(".ralph/config.toml", "[agents.mine]\ncommand = ['true']\n"),
			says: say{"no agent is chosen", `agent = "mine"`}},
		"an absent agent": {files: one(), args: []string{"--agent", "codex"}, says: say{"codex", "npm install"}},
		"no repository":   {files: one(), setup: "rm -rf .git", says: say{"git init"}},
		"no commit":       {files: one(), setup: "git update-ref -d HEAD", says: say{"no commit"}},
		"no identity": {files: one(),
			setup: `printf '[user]\nuseConfigOnly = true\n' >"$HOME/.gitconfig"`, says: say{"user.email"}},
		"an old git":       {files: one(), setup: oldGit, says: say{"2.30", "2.38"}},
		"an unknown flag":  {files: one(), args: []string{"--bogus"}, says: say{"--bogus", "ralph build --help"}},
		"two plans":        {files: one(), args: []string{"a.md", "b.md"}, says: say{"b.md"}},
		"no turns at once": {files: one(), args: []string{"-j", "0"}, says: say{"-j", "from 1"}},
		"checks and none":  {files: one(), args: []string{"--no-verify"}, says: say{"--no-verify"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, c.files)
			p.sh(c.setup)

			refused := p.ralph(2, append(append([]string{"build", "--verify", "true"}, c.args...), "--headless")...)

			contains(t, "stderr", refused.stderr.String(), c.says...)
			contains(t, "the object's error", refused.object().Error, c.says...)
			equal(t, "ok", refused.object().OK, false)
			equal(t, "turns", p.turns(), "")
		})
	}
}

// oldGit replaces the link on the made-up PATH with a git that claims to be old.
const oldGit = `link=$(command -v git); real=$(readlink "$link"); rm "$link"
printf '#!/bin/sh\ncase "$*" in *version) echo git version 2.30.1;; *) exec %s "$@";; esac\n' "$real" >"$link"
chmod +x "$link"`

func TestClaudeAsRootIsRefusedUnlessItOnlyEdits(t *testing.T) {
	t.Parallel()
	if os.Getuid() != 0 {
		t.Skip("only root is refused")
	}
	p := newProject(t, planOf("T1: One").
		and(".ralph/config.toml", "[agents.claude]\npath = \"./stand-in\"\n").
		and("stand-in", "#!/bin/sh\n"+writeOwnFile+claudeResult))

	p.ralph(2, "build", "--no-verify").says("root", `permissions = "edits"`)

	p.env["RALPH_PERMISSIONS"] = "edits"
	p.ralph(0, "build", "--no-verify").says("permissions edits")
}

func TestASecondBuildIsRefusedAndPointsAtTheFirst(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").and("sub/file", ""))
	p.agent("hold turn; " + writeOwnFile)
	first := p.start("build", "--no-verify")
	p.held("turn")

	p.ralph(2, "-C", "sub", "build", "../PLAN.md", "--no-verify").
		says("already running", strconv.Itoa(first.cmd.Process.Pid))

	p.release("turn")
	first.exits(0)
	equal(t, "turns", p.turns(), "T1.1")
}

func TestATurnCannotBuildOrTickItsOwnRepositoryButMayBuildAnother(t *testing.T) {
	t.Parallel()
	other := newProject(t, planOf("X1: Elsewhere"))
	p := newProject(t, planOf("T1: One").and("OTHER.md", "- [ ] O1: Other\n"))
	p.env["BINARY"], p.env["CHECKOUT"], p.env["OTHER"] = rig.Binary(t), p.dir, other.dir
	p.write(files{
		p.env["HOME"] + "/.config/ralph/config.toml": fmt.Sprintf("sandbox_paths = [%q, %q]\n", p.side, other.dir),
	})
	delete(p.env, "RALPH_SANDBOX_PATHS")
	p.agent(`try() { "$BINARY" "$@"; note $?; }
if [ "$RALPH_TASK" = T1 ]; then
	try build --no-verify
	try -C "$CHECKOUT" build OTHER.md --no-verify
	try task done T1
	try status
	XDG_STATE_HOME=$TMPDIR RALPH_SANDBOX=false try -C "$OTHER" build --no-verify
fi
` + writeOwnFile)

	p.ralph(0, "build", "--no-verify")

	equal(t, "exit codes", p.notes(), "2 2 2 0 0")
	p.ralph(0, "logs", "T1").says("inside a turn")
	equal(t, "the other repository", other.subjects("main"), "Start, Elsewhere")
}

func TestAMissingCheckProgramCostsNoTurns(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").and("Cargo.toml", "[package]\n"))
	p.agent(`echo $RALPH_ATTEMPT >n`)
	p.ralph(2, "doctor")
	p.ralph(2, "build").says("cargo")
}
