package provision_test

import (
	"os"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"ralph/internal/clash"
	"ralph/internal/provision"
	"ralph/internal/work"
	"ralph/internal/workspace"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestConformance(t *testing.T) {
	open := func(p *worktest.Project) work.Workspaces { return provision.New(p.Env) }
	t.Run("private", worktest.Workspaces{New: open}.Test)
	t.Run("shared", worktest.Workspaces{Config: `workspace = "shared"`, New: open}.Test)
}

func TestEachTaskHasAFolderOfItsOwnOutsideTheCheckout(t *testing.T) {
	p := worktest.New(t, "", nil)
	first, a := p.Turn().Task.Workspace, p.Action(work.StepOpen)
	a.Task.ID = "T2"
	second, err := p.Workspaces.Open(t.Context(), a)
	worktest.Must(t, err)
	worktest.Equal(t, "they share a folder", first.Path == second.Path, false)
	worktest.Lacks(t, "the folders", first.Path+second.Path, p.Dir)
}

func TestAWorkspaceThatWasDeletedIsLostAndNotEmptyWork(t *testing.T) {
	p := worktest.New(t, "", nil)
	task := p.Turn().Task
	worktest.Must(t, os.RemoveAll(task.Workspace.Path))
	snapshot, err := p.Workspaces.Collect(t.Context(), task)
	worktest.Must(t, err)
	if !snapshot.Lost || snapshot.Work != nil || snapshot.Tree != task.Workspace.Tree {
		t.Errorf("the snapshot is %+v", snapshot)
	}
}

func TestAFailedSetupIsAnErrorUnlessTheTasksOwnWorkMayHaveBrokenIt(t *testing.T) {
	p := worktest.New(t, "setup = ['echo no network; false']", nil)
	_, err := p.Workspaces.Open(t.Context(), p.Action(work.StepOpen))
	worktest.Fails(t, err, "setup failed", "no network")
	worktest.Equal(t, "claimed workspaces", p.Claimed(), "")

	_, err = p.Workspaces.Open(t.Context(), p.Judging(work.StepOpen, "touch one"))
	worktest.Must(t, err)
}

func TestASetupThatFailsBesideAnotherRunsAgainAloneAndWaitsForNoCheck(t *testing.T) {
	p := worktest.New(t, `setup = ['echo ran >>"$SIDE/notes"; test "$(wc -l <"$SIDE/notes")" -gt 1']`, nil)
	check, err := clash.Admit(t.Context(), p.Env.Repo.StateDir(), clash.ChecksAndHooks, true)
	worktest.Must(t, err)
	defer check.Leave()
	another, err := clash.Admit(t.Context(), p.Env.Repo.StateDir(), clash.Setup, false)
	worktest.Must(t, err)
	leave := sync.OnceValue(another.Leave)
	p.Workspaces.Timed = func(work.Command, time.Duration, bool) { leave() }

	_, err = p.Workspaces.Open(t.Context(), p.Action(work.StepOpen))

	worktest.Must(t, err)
	worktest.Equal(t, "runs", p.Notes(), "ran ran")
}

func TestASetupThatRunsAgainAloneHasNothingOfItsFailure(t *testing.T) {
	p := worktest.New(t, `setup = ['test -d deps || { mkdir deps; touch deps/half; echo no such package; false; }']`, nil)
	another, err := clash.Admit(t.Context(), p.Env.Repo.StateDir(), clash.Setup, false)
	worktest.Must(t, err)
	leave := sync.OnceValue(another.Leave)
	p.Workspaces.Timed = func(work.Command, time.Duration, bool) { leave() }

	_, err = p.Workspaces.Open(t.Context(), p.Action(work.StepOpen))

	worktest.Fails(t, err, "setup failed", "no such package")
}

func TestAJudgesSetupIsHeldAgainstTheWorkOnlyIfItPassesWithout(t *testing.T) {
	const setup = `setup = ['sh "$SIDE/network" && ! grep -s bad requirements.txt && echo made >made']`
	for name, c := range map[string]struct{ network, requirement, want string }{
		"the work breaks it":  {"true", "bad", "a failure"},
		"an outage":           {"false", "good", "an error"},
		"an outage that ends": {`echo true >"$SIDE/network"; exit 1`, "good", "ready"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, setup, nil)
			p.Write(worktest.Files{p.Side + "/network": "true\n"})
			prepared(p, p.Tip()) // of which a copy would hide the outage
			p.Write(worktest.Files{p.Side + "/network": c.network + "\n"})
			a := p.Judging(work.StepTest, "echo "+c.requirement+" >requirements.txt")
			lease, err := p.Workspaces.Acquire(t.Context(), a)
			worktest.Must(t, err)
			defer lease.Close()

			failure, err := lease.Prepare(t.Context(), workspace.Layout{Commit: a.Task.Candidate.Commit})

			got := "ready"
			switch {
			case err != nil:
				got = "an error"
				worktest.Fails(t, err, "setup failed", "without the task's work")
			case failure != nil:
				got = "a failure"
			default:
				worktest.Equal(t, "the files", p.ShIn(lease.Path, "cat made requirements.txt | xargs"), "made good")
			}
			worktest.Equal(t, "the outcome", got, c.want)
		})
	}
}

func TestWhoseConversationATurnGets(t *testing.T) {
	p := worktest.New(t, "model = 'run'", nil)
	for name, c := range map[string]struct {
		agent string
		round bool
		want  string
	}{
		"the same agent":      {agent: worktest.Agent, want: "chosen/earlier"},
		"another":             {agent: "other", want: "chosen/"},
		"a round of the loop": {agent: worktest.Agent, round: true, want: "chosen/"},
	} {
		a := p.Action(work.StepTurn)
		a.Agent, a.Model, a.Def.Round = c.agent, "chosen", c.round
		a.Task.Workspace = &work.Workspace{}
		a.Task.Turn = &work.Turn{Agent: worktest.Agent, Outcome: work.Outcome{Session: "earlier"}}
		request := p.Workspaces.Turn(a).Request
		worktest.Equal(t, name, request.Model+"/"+request.Session, c.want)
	}
}

func TestSetupRunsAgainWhenAnInputChanges(t *testing.T) {
	const named = `setup_inputs = ["schema/*.proto"]`
	for changed, c := range map[string]struct {
		config string
		again  bool
	}{
		"src/code.js":                {"", false},
		"packages/a/b/package.json":  {"", true},
		"services/api/Cargo.lock":    {"", true},
		"tools/requirements-dev.txt": {"", true},
		"tools/called.py":            {"", true},
		"data/new.csv":               {"", true},
		"data/first.md":              {"", true},
		"data/new/deep/file":         {"", true},
		"data/notes.md":              {"", false},
		"data/unlisted/new.csv":      {"", false},
		"new.list":                   {"", true},
		"README":                     {"", false},
		"app/new.js":                 {"", false},
		"linked/file":                {"", true},
		"scripts/install.sh":         {"", true},
		"schema/api.proto":           {named, true},
		"package.json":               {named, false},
	} {
		t.Run(changed, func(t *testing.T) {
			const install = "ls *.txt >made; ls app; cat $(cat *.list) data/*.csv; ln linked/* link\n"
			p := worktest.New(t, c.config+"\nsetup = ['sh scripts/install.sh']", worktest.Files{
				".gitignore": "made\nlink\n", "scripts/install.sh": install,
				"first.txt": "", "files.list": "tools/called.py", "tools/called.py": "", "linked/file": "",
				"src/old.js": "", "data/old.csv": "", "data/notes.md": "", "data/unlisted/old.csv": "", "app/go.mod": "",
			})
			made := func(commit string) string {
				lease, err := p.Workspaces.Acquire(t.Context(), p.Action(work.StepTest))
				worktest.Must(t, err)
				defer lease.Close()
				failure, err := lease.Prepare(t.Context(), workspace.Layout{Commit: commit})
				worktest.Must(t, err)
				worktest.Equal(t, "the setup's failure", failure, nil)
				return p.Read(lease.Path + "/made")
			}
			worktest.Equal(t, "what the first setup made", made(p.Tip()), "first.txt\n")

			next := made(p.Work(p.Tip(), "touch second.txt; mkdir -p "+path.Dir(changed)+"; echo >>"+changed).Commit)

			worktest.Contains(t, "what the next check gets", next, "first.txt")
			worktest.Equal(t, "it had a new setup", strings.Contains(next, "second.txt"), c.again)
		})
	}
}

func TestATurnHasTheConfigsTimeouts(t *testing.T) {
	p := worktest.New(t, "turn_timeout = '7m'\nidle_timeout = '2m'", nil)
	turn := p.Workspaces.Turn(p.Turn())
	worktest.Equal(t, "timeouts", turn.Timeout.String()+" "+turn.Idle.String(), "7m0s 2m0s")
}

// prepared returns a locked workspace that is ready for a check on a commit.
func prepared(p *worktest.Project, commit string) *provision.Lease {
	p.T.Helper()
	lease, err := p.Workspaces.Acquire(p.T.Context(), p.Action(work.StepTest))
	worktest.Must(p.T, err)
	p.T.Cleanup(lease.Close)
	failure, err := lease.Prepare(p.T.Context(), workspace.Layout{Commit: commit})
	worktest.Must(p.T, err)
	worktest.Equal(p.T, "the setup's failure", failure, nil)
	return lease
}

func TestSetupRunsOnceWhereItsOutputCanBeCopied(t *testing.T) {
	const install = `echo ran >>"$SIDE/notes"; ` +
		`mkdir -p deps/bin; echo "echo good" >deps/tool; chmod +x deps/tool; ln -s ../tool deps/bin/; `
	for name, c := range map[string]struct{ more, runs string }{
		"plain files":       {"", "ran"},
		"its own path":      {"pwd >deps/home", "ran ran ran"},
		"a link to it":      {`ln -s "$PWD/README" deps/readme`, "ran ran ran"},
		"its slot":          {": $RALPH_SLOT", "ran ran ran"},
		"a file it has got": {"cat .env", "ran ran"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "copy = ['.env']\nsetup = ['"+install+c.more+"']", worktest.Files{".gitignore": "deps/\n"})
			p.Write(worktest.Files{".env": "A=1\n"})
			turn := p.Turn().Task.Workspace.Path
			p.ShIn(turn, "echo echo patched >deps/tool; touch deps/added")

			first := prepared(p, p.Tip()).Path
			worktest.Equal(t, "what a check gets", p.ShIn(first, "deps/bin/tool; test ! -e deps/added; echo >deps/tool"), "good")
			if strings.Contains(c.more, ".env") {
				p.Write(worktest.Files{".env": "A=22\n"})
			}
			worktest.Equal(t, "what the next gets", p.ShIn(prepared(p, p.Tip()).Path, "deps/bin/tool"), "good")
			worktest.Equal(t, "runs of setup", p.Notes(), c.runs)
		})
	}
}

func TestEveryWorkspaceHasTheFoldersThatSetupLeftEmpty(t *testing.T) {
	p := worktest.New(t, `setup = ['echo ran >>"$SIDE/notes"; mkdir -p deps tmp/cache out; touch deps/x tmp/made']`,
		worktest.Files{".gitignore": "deps/\n"})
	const list = "find deps tmp out | sort | xargs"
	const want = "deps deps/x out tmp tmp/cache tmp/made"
	worktest.Equal(t, "where it ran", p.ShIn(prepared(p, p.Tip()).Path, list), want)
	copied := prepared(p, p.Tip())
	worktest.Equal(t, "in a copy", p.ShIn(copied.Path, list+"; touch out/left"), want)
	_, err := copied.Prepare(t.Context(), workspace.Layout{Commit: p.Tip()})
	worktest.Must(t, err)
	worktest.Equal(t, "after a reset", p.ShIn(copied.Path, list), want)
	worktest.Equal(t, "runs of setup", p.Notes(), "ran")
}

func TestNoCopyComesFromASetupThatHadAnAgentsCache(t *testing.T) {
	const install = `echo ran >>"$SIDE/notes"; mkdir -p deps; cat warm/x >deps/x || echo good >deps/x; `
	for name, c := range map[string]struct{ more, turnGets, runs string }{
		"the cache is set aside": {"", "good\n", "ran ran"},
		"setup fills it too":     {"mkdir -p warm; touch warm/y", "bad\n", "ran ran ran"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "cache = ['warm/']\nsetup = ['"+install+c.more+"']",
				worktest.Files{".gitignore": "deps/\nwarm/\n"})
			task := p.Turn().Task
			p.ShIn(task.Workspace.Path, "mkdir -p warm; echo bad >warm/x")
			worktest.Must(t, p.Workspaces.Release(t.Context(), task))
			p.Sh("echo {} >package.json; git add package.json; git commit -qm Input")

			turn := p.Turn().Task.Workspace.Path
			worktest.Equal(t, "what the turn gets", p.Read(turn+"/deps/x"), c.turnGets)
			worktest.Equal(t, "its cache", p.Read(turn+"/warm/x"), "bad\n")
			worktest.Equal(t, "what a check gets", p.ShIn(prepared(p, p.Tip()).Path, "cat deps/x; test ! -e warm/x"), "good")
			worktest.Equal(t, "runs of setup", p.Notes(), c.runs)
		})
	}
}

func TestSetupRunsAgainWhenACopiedFileAmongItsInputsChanges(t *testing.T) {
	for inputs, want := range map[string]string{"[]": "A=22\n", "['.env']": "A=22\n", "['other']": "A=1\n"} {
		p := worktest.New(t, "copy = ['.env']\nsetup = ['cp .env made']\nsetup_inputs = "+inputs, nil)
		p.Write(worktest.Files{".env": "A=1\n"})
		lease := prepared(p, p.Tip())
		p.Write(worktest.Files{".env": "A=22\n"})

		_, err := lease.Prepare(t.Context(), workspace.Layout{Commit: p.Tip()})

		worktest.Must(t, err)
		worktest.Equal(t, "what setup made with the inputs "+inputs, p.Read(lease.Path+"/made"), want)
	}
}

func TestAStoredSetupThatWasAlteredIsNotCopied(t *testing.T) {
	p := worktest.New(t, "setup = ['echo good >made']", nil)
	prepared(p, p.Tip())
	p.ShIn(p.Env.Pool.Dir, "for f in setups/*/files/made; do test -f $f; echo altered >$f; done")
	worktest.Equal(t, "what a check gets", p.Read(prepared(p, p.Tip()).Path+"/made"), "good\n")
}
