package e2e

import (
	"strings"
	"testing"
)

const (
	planOfOne = "- [ ] T1: One\n"
	planOfTwo = planOfOne + "- [ ] T2: Two\n"
)

func TestSetupIsDetectedAndRunsAgainOnlyWhenItsLockFileChanges(t *testing.T) {
	t.Parallel()
	const lockFile, command = "package-lock.json", "npm ci --no-audit --no-fund"
	p := newProject(t, files{lockFile: "old\n", "PLAN.md": planOfTwo + "- [ ] T3: Three\n"})
	program := strings.Fields(command)[0]
	p.ralph(2, "build", "--verify", "true").says(program + " is not on the PATH")

	p.ralph(0, "build", "--verify", "true", "--dry-run").says(command + " (detected from " + lockFile + ")")

	p.write(files{
		p.side + "/bin/" + program: "#!/bin/sh\nmkdir -p node_modules; touch node_modules/dep; " +
			"echo " + program + ` "$@" "$(cat ` + lockFile + `)" >>"$SIDE/notes"`,
	})
	p.env["PATH"] += ":" + p.side + "/bin"
	p.agent(writeOwnFile + "\n[ $RALPH_TASK != T2 ] || echo new >" + lockFile)
	p.ralph(0, "build", "--verify", "true")

	equal(t, "setups", p.notes(), command+" old "+command+" new")
}

func TestSubmodulesAreCheckedOutFromTheUsersOwnCopy(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": planOfTwo})
	p.withSubmodule()
	p.sh(`rm -rf "$SIDE/lib"`)
	gitConfig := p.read(".git/config")
	p.agent(writeOwnFile + "; note $(cat lib/version) $(git -C lib tag); git -C lib tag -d v2")

	p.ralph(0, "build", "--verify", "grep -x v1 lib/version")

	equal(t, "what the agents saw", p.notes(), "v1 v1 v2 v1 v1 v2")
	equal(t, "the checkout", words(p.sh("git status --porcelain; git -C lib tag")), "v1 v2")
	equal(t, "git's config", p.read(".git/config"), gitConfig)
}

func TestTheAgentsOwnFilesComeAlongAndNeverLand(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": planOfOne, "AGENTS.md": "committed\n"})
	p.write(files{
		"AGENTS.md": "edited\n", "CLAUDE.md": "claude\n", "GEMINI.md": "gemini\n",
		".claude/settings.local.json": "{}\n", ".clinerules/style.md": "cline\n",
		".git/hooks/pre-commit": "#!/bin/sh\nmkdir -p node_modules && touch node_modules/cache && git add -A\n",
	})
	p.agent(writeOwnFile + `
note $(cat AGENTS.md CLAUDE.md GEMINI.md .claude/settings.local.json .clinerules/style.md)
git add -A`)

	p.ralph(0, "build", "--verify", "! test -e CLAUDE.md")

	equal(t, "what the agent saw", p.notes(), "edited claude gemini {} cline")
	equal(t, "files", p.landedFiles("main"), "AGENTS.md PLAN.md T1.txt")
	equal(t, "the landed AGENTS.md", p.sh("git show main:AGENTS.md"), "committed")
	equal(t, "the user's files", p.read("AGENTS.md")+p.read("CLAUDE.md"), "edited\nclaude\n")
}

func TestTheAgentsLocalSettingsComeAlongAndDoNotLandEvenIfEdited(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": planOfOne, ".gitignore": ".claude/\n.mcp.json\n"})
	p.write(files{
		".claude/settings.json": "claude\n", ".claude/skills/a/SKILL.md": "skill\n", ".mcp.json": "mcp\n",
		".codex/config.toml": "codex\n", ".pi/settings.json": "pi\n", ".claude/worktrees/mine/big": "",
	})
	p.agent(`note $(cat .claude/settings.json .claude/skills/a/SKILL.md .mcp.json .codex/config.toml)
note $(cat .pi/settings.json) $(ls .claude)
if [ $RALPH_ATTEMPT = 1 ]; then echo >early.txt; else rm early.txt; ` + writeOwnFile + `; fi
echo more >>.claude/settings.json; echo more >>.codex/config.toml; git add -Af`)

	p.ralph(0, "build", "--verify", "test -e T1.txt && ! test -e .mcp.json", "--max-attempts", "2")

	const seen = "claude skill mcp codex pi settings.json skills"
	equal(t, "what the turns saw", p.notes(), seen+" "+seen)
	equal(t, "what landed", words(p.sh("git show --format= --name-only main")), "PLAN.md T1.txt")
	equal(t, "the user's files", p.read(".claude/settings.json")+p.read(".codex/config.toml"), "claude\ncodex\n")
}

func TestAnIgnoredEnvFileIsNamedOnceWithTheLineThatBringsIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": planOfTwo, ".gitignore": ".env*\n", "api/main.go": ""})
	p.write(files{".env": "KEY=1\n", "api/.env.local": "KEY=2\n"})
	const line = `copy = [".env", "api/.env.local"]`
	equal(t, "mentions", strings.Count(p.ralph(0, "build", "--no-verify").output(), line), 1)

	p.configure(line)
	p.ralph(0, "task", "add", "Three")
	lacks(t, "the output", p.ralph(0, "build", "--verify", "test -f .env -a -f api/.env.local").output(), "copy =")
}

func TestWhatAHookRewritesIsCheckedAndLands(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": planOfOne, ".gitignore": "hooks/\n"})
	p.write(files{
		// Like many formatters, it fails when it has had to rewrite.
		"hooks/pre-commit": "#!/bin/sh\ngit diff --cached --name-only >>\"$SIDE/notes\"\n" +
			"grep -q formatted T1.txt || { echo formatted >T1.txt; exit 1; }\n",
		"hooks/commit-msg": "#!/bin/sh\nprintf '\\nSee ticket 7.\\n' >>\"$1\"\n",
	})
	p.sh("git config core.hooksPath hooks")

	p.ralph(0, "build", "--verify", `cat T1.txt >>"$SIDE/notes"`)

	equal(t, "turns", p.turns(), "T1.1")
	equal(t, "the hook, twice, then the check", p.notes(), "T1.txt T1.txt formatted")
	equal(t, "the file", p.read("T1.txt"), "formatted\n")
	equal(t, "the message", p.sh("git log -1 --format=%B"),
		"One\n\nSee ticket 7.\n\nChecks that passed:\n- cat T1.txt >>\"$SIDE/notes\"\n\n"+
			"Ralph-Task: T1\nRalph-Plan: PLAN.md\nRalph-Evidence: not-code\n")
}

func TestHooksRunForTasksThatGoSideBySideOrShareTheCheckout(t *testing.T) {
	t.Parallel()
	for _, workspace := range []string{"worktree", "shared"} {
		p := newProject(t, files{
			"PLAN.md":            planOfTwo + "  - needs: none\n",
			".ralph/config.toml": "workspace = '" + workspace + "'\n" + scriptedConfig,
		})
		p.ralph(0, "trust")
		p.write(files{".git/hooks/pre-commit": "#!/bin/sh\ngit diff --cached --name-only | xargs sed -i s/T/task/\n"})

		p.ralph(0, "build", "--verify", "true")

		equal(t, "the files", p.sh("git show main:T1.txt main:T2.txt"), "task1\ntask2")
		equal(t, "the checkout", p.sh("git status --porcelain"), "")
	}
}

func TestARefusedCommitMessageGoesBackToTheAgent(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": planOfTwo})
	p.write(files{
		".git/hooks/commit-msg": "#!/bin/sh\n" +
			"head -1 \"$1\" | grep -qx 'T1 One\\|Better' || { echo 'say which task'; exit 1; }\n",
	})
	p.agent(writeOwnFile + "\n[ $RALPH_ATTEMPT = 1 ] || echo 'commit: Better' >>\"$RALPH_OUTBOX\"")
	p.ralph(2, "build", "--no-verify").says(`refuses "One", the subject for T1`, "say which task", "Set commit_message")
	p.ralph(2, "doctor").says("FAIL hooks")
	equal(t, "turns", p.turns(), "")

	p.configure(`commit_message = "{id} {title}"`)
	p.ralph(0, "build", "--no-verify")

	contains(t, "the repair prompt", p.prompt("T2.2"), "say which task", "commit: SUBJECT")
	equal(t, "commits", p.subjects("main"), "Start, T1 One, Better")
}

func TestInitCommitsWhatIsThereButNoDependenciesOrSecrets(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"main.py": "", ".env": "", "node_modules/a": "", ".venv/b": "", "target/c": ""})
	p.sh("rm -rf .git")

	p.ralph(0, "init", "--yes")

	equal(t, "files", p.landedFiles("main"), "main.py")
}
