package e2e

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"ralph/e2e/rig/forges"
)

// Every planted value has this in it, so that a part of one is found too.
const planted = "7f3a9c"

// plant gives a project one secret in ralph's environment, and one in a file that it copies.
func (p *project) plant() {
	p.env["SHOP_API_KEY"] = "made-up-" + strings.Repeat(planted, 5)
	p.env["RALPH_COPY"] = "api/.env"
	p.write(files{"api/.env": "SHOP=copied" + strings.Repeat(planted, 4) + "\n", ".git/info/exclude": ".env\n"})
}

// leak prints both, the first in two writes.
const leak = `printf 'saw %s' "${SHOP_API_KEY%%9c*}"; printf '9c%s\n' "${SHOP_API_KEY#*9c}"; ` +
	`cat api/.env; echo $SHOP_API_KEY >&2`

// storesNoSecret reads every file of the project, its home and its side, but the planted one and its copies.
func (p *project) storesNoSecret() {
	p.t.Helper()
	for _, top := range []string{filepath.Dir(p.dir), p.env["HOME"], p.env["TMPDIR"]} {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(path, "api/.env") &&
				strings.Contains(p.read(path), planted+planted[:3]) {
				p.t.Errorf("a secret is in %s", path)
			}
			return nil
		})
	}
}

func TestAPlantedSecretIsInNoStoredOrSentByte(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, forges.Start(t, forges.Gitea), planOf("T1: Lands", "T2: Asks", "T3: Fails"))
	p := tm.project
	p.plant()
	p.env["RALPH_MAX_ATTEMPTS"], p.env["RALPH_VERIFY"] = "2", leak+"; ! test -e T3.txt"
	p.write(files{
		".git/hooks/commit-msg": "#!/bin/sh\n" + leak + "\nprintf '\\nSigned with %s\\n' $SHOP_API_KEY >>\"$1\"\n",
	})
	p.agent(leak + `; case $RALPH_TASK in
T1) printf '%s: use %s\n' commit $SHOP_API_KEY lesson $SHOP_API_KEY task $SHOP_API_KEY >"$RALPH_OUTBOX" ;;
T2) echo "question: is $SHOP_API_KEY right?" >"$RALPH_OUTBOX" ;;
esac; ` + writeOwnFile)

	sent := map[string]string{"build": p.ralph(1, "build", "--pr", "--push-work", "--independent").output()}
	p.ralph(0, "task", "retry", "T2", "-m", "No, use "+p.env["SHOP_API_KEY"])
	for _, command := range []string{"status", "status --json", "report", "logs T1", "logs T3", "diff T1", "viz"} {
		sent[command] = p.ralph(0, strings.Fields(command)...).output()
	}
	site := p.serve()
	for _, route := range []string{"status", "overview", "runs", "tasks/T2", "tasks/T3", "tasks/T1/diff"} {
		sent["the page"] += site.ask(200, "GET /api/"+route, "")
	}
	sent["MCP"] = p.connectMCP().call("status", nil)
	sent["the terminal view"] = p.dashboard("watch").WaitFor(`T3 +(?i:failed)`)
	sent["the REPL"] = p.sit("Try it", "y", "n", "")
	sent["the remote"] = p.sh(`git clone -q --mirror ` + tm.Remote + ` "$SIDE/remote" &&
		git -C "$SIDE/remote" cat-file --batch-all-objects --batch`)
	sent["git"] = p.sh(`git log --format=%B ralph/PLAN`)
	sent["the next prompt"], sent["the notes"] = p.prompt("T3.2"), p.read(".ralph/notes.md")
	sent["notifications"], sent["the pull request"] = p.read(p.side+"/events"), tm.pull("ralph/PLAN").Body

	for what, bytes := range sent {
		lacks(t, what, bytes, planted+planted[:3])
	}
	for _, what := range []string{
		"logs T3", "status --json", "the page", "MCP", "the REPL", "the remote", "git", "the next prompt", "the notes",
		"notifications", "the pull request",
	} {
		contains(t, what, sent[what], "SHOP_API_KEY]")
	}
	contains(t, "the next prompt", sent["the next prompt"], "SHOP=[$SHOP]")
	p.storesNoSecret()
}

func TestASecretInAGoalAJobOrAPlanGoesNoFurther(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{}).withOrigin()
	p.plant()
	key := p.env["SHOP_API_KEY"]
	p.env["RALPH_VERIFY"], p.env["RALPH_PUSH"] = "true", "true"
	p.agent(`case $RALPH_KIND.$RALPH_ATTEMPT in
plan.1) echo "- [ ] T1: Use $SHOP_API_KEY" >"$RALPH_PLAN" ;;
plan.2) echo '- [ ] T1: Use the key' >"$RALPH_PLAN" ;;
*) ` + writeOwnFile + `; esac`)

	var sent string
	for _, args := range [][]string{
		{"build", "--goal", "Pay with " + key, "--yes"}, {"tell", "T1", "Refund with " + key}, {"build"},
		{"do", "Ship with " + key}, {"jobs"}, {"status"}, {"report"}, {"review"}, {"replay"},
	} {
		sent += p.ralph(0, args...).output()
	}
	p.sit("Try "+key, "y", "n", "") // which echoes its input

	equal(t, "commits", p.subjects("origin/main"),
		"Start, Use the key, Refund with [$SHOP_API_KEY], Ship with [$SHOP_API_KEY]")
	contains(t, "the planner's second prompt", p.prompt("goal.2"), "PLAN.md has what looks like a secret")
	lacks(t, "the output", sent, planted+planted[:3])
	p.storesNoSecret()
}

func TestAPanesLogAndAnOperatorsAnswerAreMasked(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One"))
	p.tmux("new-session", "-d", "-n", "mine") // so the server lacks the secret
	p.plant()
	p.agent(leak + "; " + writeOwnFile)
	p.waitsInPane()
	p.typeAt("T1", "echo by hand $SHOP_API_KEY $(cat api/.env)\r")
	p.await("the pane's log", func() bool {
		return strings.Contains(p.sh("cat .ralph/logs/*/pane-T1.log"), "by hand [$SHOP_API_KEY] SHOP=[$SHOP]")
	})
	p.storesNoSecret()

	other := newProject(t, planOf("T1: One"))
	other.plant()
	build := other.start("build", "--agent", "operator", "--verify", "true", "--max-iterations", "1")
	answer := other.request().Metadata.ResponseFile
	other.write(files{answer + ".new": `{"result": "I used ` + other.env["SHOP_API_KEY"] + `"}`})
	other.sh("mv " + answer + ".new " + answer)
	<-build.exited
	other.ralph(0, "logs", "T1").says("I used [$SHOP_API_KEY]")
	other.storesNoSecret()
}

func TestASecretAddedToSourceIsHeldAndNotPushed(t *testing.T) {
	t.Parallel()
	const old = "OLD = 'ghp" + "_m4deUpQ8zR2xK7vB1nT5wY9cL3hJ6fD0sG4a'\n"
	p := newProject(t, planOf("T1: Edits", "T2: Adds").and("a.py", old).and("b.py", "B = 1\n")).withOrigin()
	p.plant()
	p.agent(`case $RALPH_TASK in T1) cat a.py >copy.py; echo 'A = 1' >>a.py ;;
		T2) echo "K = '$SHOP_API_KEY'" >>b.py ;; esac`)

	p.ralph(3, "build", "--push-work", "--no-verify").
		says("b.py:2: adds what looks like a secret: the value of SHOP_API_KEY")

	equal(t, "the tasks", p.standings(), "T1=done T2=blocked/approval/guard")
	p.ralph(0, "diff", "T2").says("+K = '[$SHOP_API_KEY]'")
	lacks(t, "the remote", p.sh(`git -C "$SIDE/origin" cat-file --batch-all-objects --batch`), planted+planted)
}

func TestStoredFilesArePrivateAndOldOnesBecomeSo(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	const stored = `.git/ralph .ralph/logs "$HOME"/.local/state/ralph/*/ralph-*.*`
	open := func() string { return p.sh("find " + stored + " -perm -040 -o -perm -004") }
	p.ralph(0, "build", "--verify", "true")
	equal(t, "what others can read", open(), "")

	p.sh("chmod -R go+rX " + stored)
	p.ralph(0, "status")
	equal(t, "what others can read of an older ralph's", open(), "")
}
