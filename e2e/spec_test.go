package e2e

import (
	"strings"
	"syscall"
	"testing"
)

const writeSpec = "mkdir -p specs; echo Auth >specs/auth.md; "

// newSpecifier makes a project that pushes specifications to an origin, and notes each push.
func newSpecifier(t *testing.T, script string) *project {
	t.Helper()
	p := newProject(t, files{".ralph/config.toml": plannerConfig, "specs/old.md": "Old\n", "specs/gone.md": "Gone\n"})
	p.sh(`git init -q --bare "$SIDE/origin" && git remote add origin "$SIDE/origin" && git push -q origin main`)
	p.write(files{".git/hooks/pre-push": "#!/bin/sh\necho push >>\"$SIDE/notes\"\n"})
	p.env["RALPH_PUSH_SPECS"] = "true"
	p.talker(script)
	return p
}

func TestSpecCommitsJustWhatTheConversationChanged(t *testing.T) {
	t.Parallel()
	p := newSpecifier(t, writeSpec+`mkdir specs/sub; echo x >'specs/sub/a *.md'; rm specs/gone.md; echo x >code.go`)
	p.write(files{"specs/old.md": "My edit\n", "specs/draft.md": "Mine\n", "staged.txt": "Mine\n"})
	p.sh("git switch -qc topic; git add staged.txt")

	screen := p.converse(0, "plan", "auth")

	contains(t, "the screen", screen,
		"Specifying auth", "Pushed topic to origin.", "Next: ralph plan subtasks --spec specs/auth.md")
	contains(t, "the prompt", p.prompt("talk"), "\n\n## Initial Task\n\n**auth**\n", "Write the file specs/auth.md.")
	equal(t, "the commit", words(p.sh("git show --name-status --format=%s")),
		"ralph plan: Add auth specification A specs/auth.md D specs/gone.md A specs/sub/a *.md")
	equal(t, "the checkout", p.dirty(), "M specs/old.md A staged.txt ?? code.go ?? specs/draft.md")
	equal(t, "origin", p.sh(`git -C "$SIDE/origin" rev-parse topic`), p.sh("git rev-parse HEAD"))
	equal(t, "pushes", p.notes(), "push")
}

func TestSpecCommitAndPushRules(t *testing.T) {
	t.Parallel()
	const added = "Start, ralph plan: Add auth specification"
	for name, c := range map[string]struct {
		args                                  []string
		before, script, says, commits, pushes string
		code                                  int
	}{
		"no name": {args: []string{}, script: writeSpec,
			commits: "Start, ralph plan: Update specifications", pushes: "push"},
		"empty name": {args: []string{" "}, script: writeSpec,
			commits: "Start, ralph plan: Update specifications", pushes: "push"},
		"a level's": {args: []string{"spec", "roadmap"}, script: writeSpec,
			commits: "Start, ralph plan: Add roadmap specification", pushes: "push"},
		"a path": {args: []string{"../$(id) x"}, script: writeSpec, says: "writes specs/id-x.md",
			commits: "Start, ralph plan: Add ../$(id) x specification", pushes: "push"},
		"near miss": {args: []string{"roadmp"}, script: writeSpec, code: 2,
			says: "did you mean `ralph plan roadmap`?", commits: "Start"},
		"no change": {script: "touch specs/old.md", says: "No changes detected in specs/", commits: "Start"},
		"ignored": {before: "echo specs >.gitignore", script: writeSpec,
			says: "git ignores specs/auth.md", commits: "Start"},
		"no-push":   {args: []string{"auth", "--no-push"}, script: writeSpec, commits: added},
		"no remote": {before: "git remote remove origin", script: writeSpec, says: "warning: not pushed", commits: added},
		"detached":  {before: "git switch -q --detach", script: writeSpec, says: "HEAD is detached", commits: added},
		"failed push": {before: "echo 'exit 1' >>.git/hooks/pre-push", script: writeSpec,
			says: "warning: pushing main to origin failed", commits: added, pushes: "push"},
		"failed agent": {script: writeSpec + "exit 7", code: 1,
			says: "scripted failed (exit 7)", commits: added, pushes: "push"},
		"failed commit": {before: "ln -s \"$(which false)\" .git/hooks/pre-commit",
			script: writeSpec, code: 1, says: "could not be committed", commits: "Start"},
		"own commit": {script: writeSpec + "git add specs; git commit -qm Mine", commits: "Start, Mine", pushes: "push"},
		"unpushed": {before: "git commit -q --allow-empty -m Mine", script: writeSpec,
			says: "not pushed, as pushing would publish 1 commit", commits: "Start, Mine, ralph plan: Add auth specification"},
		"not a spec": {script: writeSpec + "echo x >x; git add x; git commit -qm Mine",
			says: "not pushed", commits: "Start, Mine, ralph plan: Add auth specification"},
		"first commit": {before: "git switch -q --orphan new; git checkout -q main -- .",
			script: writeSpec, commits: "ralph plan: Add auth specification", pushes: "push"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newSpecifier(t, c.script)
			p.sh(c.before)
			if c.args == nil {
				c.args = []string{"auth"}
			}
			contains(t, "the screen", p.converse(c.code, append([]string{"plan"}, c.args...)...), c.says)
			equal(t, "commits", p.subjects("HEAD"), c.commits)
			equal(t, "pushes", p.notes(), c.pushes)
			if strings.Contains(c.commits, "Update") {
				lacks(t, "the prompt", p.prompt("talk"), "Initial Task")
			}
		})
	}
}

func TestSpecIsCommittedAfterASignal(t *testing.T) {
	t.Parallel()
	for name, code := range map[string]int{"Ctrl-C": 130, "SIGTERM": 143} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newSpecifier(t, writeSpec+"hold talk")
			term := p.onScreen("plan", "auth")
			p.held("talk")
			if code == 130 {
				term.Press("C-c")
			} else if err := syscall.Kill(term.Pid(), syscall.SIGTERM); err != nil {
				t.Fatal(err)
			}
			equal(t, "the exit code", term.Wait(), code)
			equal(t, "commits", p.subjects("main"), "Start, ralph plan: Add auth specification")
		})
	}
}

func TestSpecArgumentsOfBuiltInAgents(t *testing.T) {
	t.Parallel()
	for agent, want := range map[string]string{
		"cline": "[-i] [--auto-approve] [false] [--plan] [--] " +
			"[Be brief. ## Initial Task **auth** Please begin the spec session.]",
		"claude": "[--append-system-prompt] [Be brief. ## Initial Task **auth** ] [--] [Please begin the spec session.]",
	} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{
				".ralph/config.toml":                 "[agents." + agent + "]\npath = \"./stand-in\"\n",
				".ralph/prompts/spec-interactive.md": "Be brief.\n",
				"stand-in":                           "#!/bin/sh\nprintf '[%s] ' \"$@\" >\"$SIDE/notes\"\n",
			})
			p.converse(0, "plan", "auth", "--agent", agent)
			equal(t, "its arguments", strings.Replace(p.notes(), "# What to write Write the file specs/auth.md. ", "", 1), want)
		})
	}
}

func TestAHugeSpecPromptGoesAsAPointer(t *testing.T) {
	t.Parallel()
	p := newSpecifier(t, `set -- $1; note "$(grep -c Thorough "$6")"`)
	p.write(files{".ralph/prompts/spec-interactive.md": strings.Repeat("Thorough.\n", 20000)})
	p.converse(0, "plan")
	equal(t, "the lines in the file", p.notes(), "20000")
}

func TestASpecIsPushedOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ flag, before, pushes string }{
		"by default":          {},
		"with the flag":       {flag: "--push", pushes: "push"},
		"at the repository's": {before: "sed -i '1i push_specs = true' .ralph/config.toml", pushes: "push"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newSpecifier(t, writeSpec)
			delete(p.env, "RALPH_PUSH_SPECS")
			p.sh(c.before)
			p.converse(0, strings.Fields("plan auth "+c.flag)...)
			equal(t, "commits", p.subjects("HEAD"), "Start, ralph plan: Add auth specification")
			equal(t, "pushes", p.notes(), c.pushes)
		})
	}
}

func TestASpecThatHoldsASecretIsNeitherCommittedNorPushed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		then, says, commits string
		code                int
	}{
		"left loose":          {"", "could not be committed:", "Start", 1},
		"committed by itself": {"git add specs; git commit -qm Mine", "not pushed, as", "Start, Mine", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newSpecifier(t, writeSpec+`echo "$SHOP_API_KEY" >>specs/auth.md; `+c.then)
			p.env["SHOP_API_KEY"] = "made-up-0123456789abcdef"

			screen := p.converse(c.code, "plan", "auth")

			contains(t, "the screen", words(screen), c.says+" there seems to be a secret in specs/auth.md")
			equal(t, "commits", p.subjects("HEAD"), c.commits)
			equal(t, "pushes", p.notes(), "")
		})
	}
}

func TestAProgramOfTheRepositorysGetsTheTerminalOnlyOpenly(t *testing.T) {
	t.Parallel()
	p := newSpecifier(t, "true")
	contains(t, "the screen", words(p.converse(0, "plan")), "is used on your terminal, outside the sandbox")

	p.write(files{"theirs": "#!/bin/sh\necho theirs >>\"$SIDE/notes\"\n"})
	p.sh(`chmod +x theirs; printf '\n[agents.pi]\npath = "./theirs"\n' >>.ralph/config.toml`)
	contains(t, "the screen", words(p.converse(0, "plan", "--agent", "pi")), "./theirs", "outside the sandbox")
	equal(t, "what ran", p.notes(), "theirs")
}
