package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// fieldsOf picks fields of a JSON object as they are written, so that a null
// shows, and an absent field is an empty word.
func fieldsOf(t *testing.T, object []byte, names string) string {
	t.Helper()
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(object, &fields); err != nil {
		t.Fatal(err)
	}
	var values []string
	for name := range strings.FieldsSeq(names) {
		values = append(values, string(fields[name]))
	}
	return strings.Join(values, " ")
}

func TestJSONFollowsTheContract(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three"))

	build := p.ralph(0, "build", "--no-verify", "--only", "T1", "--auto", "--headless")

	equal(t, "the headless object", fieldsOf(t, []byte(build.stdout.String()), "ok cost_usd error counts"),
		`true null null {"total":3,"done":1}`)
	if o := build.object(); o.Session == "" || o.Result == "" || len(o.Tasks) != 3 {
		t.Errorf("the headless object is %+v", o)
	}
	contains(t, "stderr", build.stderr.String(), "landed")

	status := []byte(p.ralph(0, "status", "--json").stdout.String())
	equal(t, "status", fieldsOf(t, status, "plan format branch mode running cost_usd counts"),
		`"PLAN.md" "markdown" "main" "auto" false null {"total":3,"done":1}`)
	var listed struct{ Tasks []json.RawMessage }
	if err := json.Unmarshal(status, &listed); err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{
		`"T1" "One" "done" null null [] 1 "` + p.sh("git rev-parse main") + `" null null null ""`,
		`"T2" "Two" "ready" null null ["T1"] 0 null null null null ""`,
		`"T3" "Three" "blocked" "dependency" "upstream" ["T2"] 0 null null null null "needs T2"`,
	} {
		equal(t, "a task",
			fieldsOf(t, listed.Tasks[i], "id title state blocked cause needs attempts commit ref workspace cost_usd reason"),
			want)
	}

	misused := p.ralph(2, "status", "--headless").stdout.String()
	equal(t, "a mode that the command lacks", fieldsOf(t, []byte(misused), "ok session_id cost_usd"), "false null null")
}

func TestTaskCommandsWithNoBuildRunning(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{}.configured("verify = []\nmax_attempts = 1"))
	p.agent(`case $prompt in *"Try harder"*) ` + writeOwnFile + `;; esac`)

	p.ralph(0, "task", "add", "One").says("T1")
	p.ralph(0, "task", "add", "Two")
	p.ralph(0, "task", "add", "Three", "--verify", "test -e T3.txt")
	p.ralph(2, "task", "add", "Four", "--needs", "T9").says("T9")
	p.ralph(0, "task", "done", "T1")
	p.ralph(0, "task", "skip", "T2")
	equal(t, "standings", p.standings(), "T1=done T2=skipped T3=ready")
	contains(t, "the plan", p.read("PLAN.md"), "- [x] T1: One\n- [-] T2: Two\n- [ ] T3: Three\n")

	p.ralph(1, "build")
	p.ralph(0, "task", "retry", "T3", "-m", "Try harder")
	p.ralph(0, "build")
	equal(t, "turns", p.turns(), "T3.1 T3.1")

	p.ralph(2, "task", "retry", "T3").says("already done")
	p.ralph(2, "task", "skip", "T3").says("already done")
	p.ralph(0, "task", "retry", "T2")
	equal(t, "standings", p.standings(), "T1=done T2=ready T3=done")
	for _, command := range []string{"task retry", "task skip", "task done", "logs", "diff"} {
		p.ralph(2, strings.Fields(command+" T9")...).says("T9")
	}
}

func TestTaskCommandsSteerARunningBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Skipped", "T2: Ticked", "T3: Retried", "T4: Last"))
	p.agent(`case $RALPH_TASK in
T3) case $prompt in *"Try harder"*) ` + writeOwnFile + `;; esac;;
*) ` + writeOwnFile + `; hold "$RALPH_TASK";;
esac`)
	p.release("T5")
	build := p.start("build", "--no-verify", "--independent", "-j", "4", "--max-attempts", "1")
	p.held("T1", "T2", "T4")
	p.reaches("T3", "failed")

	p.ralph(2, "task", "retry", "T4").says("running")
	p.ralph(0, "task", "skip", "T1")
	p.ralph(0, "task", "done", "T2")
	p.ralph(0, "task", "retry", "T3", "-m", "Try harder")
	p.reaches("T3", "done")
	p.ralph(0, "task", "add", "Added")
	p.reaches("T5", "done")
	p.release("T4")
	build.exits(0)

	equal(t, "standings", p.standings(), "T1=skipped T2=done T3=done T4=done T5=done")
	equal(t, "commits", p.subjects("main"), "Start, Retried, Added, Last")
	equal(t, "the skipped task's work", p.sh("git show "+p.task("T1").Ref+":T1.txt"), "T1")
}

func TestTwentyTaskCommandsAtOnceAllHold(t *testing.T) {
	t.Parallel()
	for _, building := range []bool{false, true} {
		t.Run(fmt.Sprint("building=", building), func(t *testing.T) {
			t.Parallel()
			tasks := []string{"T0: Held"}
			for n := range 10 {
				tasks = append(tasks, fmt.Sprintf("T%d: Old | needs: T0", n+1))
			}
			p := newProject(t, planOf(tasks...))
			p.agent("hold turn")
			if building {
				p.start("build", "--no-verify")
				p.held("turn")
			}

			var commands []*process
			for n := range 10 {
				commands = append(commands,
					p.start("task", "add", fmt.Sprint("New ", n), "--needs", "T0"),
					p.start("task", []string{"skip", "done"}[n%2], fmt.Sprint("T", n+1)))
			}
			for _, command := range commands {
				command.exits(0)
			}

			counts := fieldsOf(t, []byte(p.ralph(0, "status", "--json").stdout.String()), "counts")
			equal(t, "counts", counts, `{"total":21,"done":5,"skipped":5}`)
		})
	}
}

func TestCommandsWorkFromAnywhereAndMeanTheLastPlan(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Default").and("docs/login.md", "- [ ] T1: Login\n"))

	build := p.command("build", "login.md", "--verify", "test -e T1.txt")
	build.Dir = p.path("docs")
	p.startCommand(build).exits(0)

	outside := p.command("-C", p.path("docs"), "status")
	outside.Dir = p.side
	p.startCommand(outside).exits(0).says("docs/login.md", "1 of 1 task done")
	p.ralph(0, "diff", "T1", "-C", "docs").says("+T1")
	equal(t, "the other plan's T1", p.status("PLAN.md").Tasks[0].State, "ready")
	p.ralph(0, "task", "skip", "T1", "--plan", "PLAN.md")
	equal(t, "the plans", p.read("PLAN.md")+p.read("docs/login.md"), "- [-] T1: Default\n- [x] T1: Login\n")
	p.ralph(2, "-C", "nowhere", "status").says("nowhere")
}

func TestInitWritesAConfigOnceAndDoctorSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"go.mod": "module m\n", "m.go": "package m\n"})
	p.sh("rm -r .ralph")
	equal(t, "ok", p.ralph(2, "doctor", "--json").object().OK, false)
	p.ralph(2, "doctor").says("FAIL agent", "go test ./...")

	p.write(files{p.side + "/bin/codex": "#!/bin/sh\nexit 1\n"})
	p.env["PATH"] += ":" + p.side + "/bin"
	p.ralph(0, "init").says(".ralph/config.toml")
	contains(t, "the config", p.read(".ralph/config.toml"), `agent = "codex"`, `"go test ./..."`)
	lacks(t, "doctor's output", p.ralph(0, "doctor").output(), "FAIL")

	p.write(files{".ralph/config.toml": "agnet = 1\n"})
	p.ralph(0, "init")
	equal(t, "the config", p.read(".ralph/config.toml"), "agnet = 1\n")
	p.ralph(2, "doctor").says("config.toml:1")
}

func TestVersionAndHelpNeedNoRepository(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)

	p.ralph(0, "-C", p.side, "version").says("ralph v")
	p.ralph(0, "-C", p.side, "version", "--json").says(`"version":`)
	p.ralph(0, "-C", p.side, "build", "--help").says("--headless")
	p.ralph(2, "biuld").says("build")
}

func TestTheDemoNeedsNoIdentityAndIgnoresTheUsersSettings(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	home := p.env["HOME"]
	p.write(files{
		home + "/hooks/pre-commit": "#!/bin/sh\nexit 1\n",
		home + "/.gitconfig": "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n" +
			"[init]\ndefaultBranch = trunk\n[core]\nautocrlf = true\n" +
			"hooksPath = ~/hooks\n[merge]\nconflictStyle = diff3\n",
		home + "/.config/ralph/config.toml": "agent = \"claude\"\npush = true\napproval = \"always\"\n" +
			"max_attempts = 1\nsetup = [\"false\"]\nagnet = \"a typo\"\n",
		home + "/.config/git/ignore": "*.sh\n",
	})
	p.env["RALPH_AGENT"], p.env["RALPH_VERIFY"] = "codex", "false"

	demo := p.ralph(0, "demo", "--headless").says("scripted agent", "check failed", "conflict with")
	inSequence(t, "its end", words(demo.stderr.String()),
		"## Done", "What ralph caught", "T4: Make trim", "tests/trim.sh:1: this changes what the tests expect",
		"reviewer trim now drops", "2 attempts, and the work is proven")

	equal(t, "tasks done", demo.object().Counts.Done, 6)
	equal(t, "the user's own commits", p.subjects("main"), "Start")
	samples, _ := filepath.Glob(p.env["TMPDIR"] + "/ralph-demo-*")
	if len(samples) != 1 {
		t.Fatalf("the demo left %q", samples)
	}
	p.sh(`sed -i /agnet/d "$HOME/.config/ralph/config.toml"`) // other commands do read it
	p.ralph(0, "-C", samples[0], "logs", "T2").says("landed")
}

func TestTheSuggestedCommandWorksFromAnyFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"docs/login.md": "- [ ] T1: One\n- [ ] T2: Two\n"})
	build := p.command("build", "login.md", "--no-verify", "--only", "T1")
	build.Dir = p.path("docs")
	p.startCommand(build).exits(0)

	_, next, _ := strings.Cut(p.ralph(0, "status").stdout.String(), "Next: ralph ")
	p.ralph(0, strings.Fields(next)...).says("2 of 2 tasks done")
}
