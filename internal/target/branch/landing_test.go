package branch_test

import (
	"testing"

	"ralph/internal/judge/checks"
	"ralph/internal/source/planfile"
	"ralph/internal/target/branch"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

const open, ticked = "- [ ] T1: One\n", "- [x] T1: One\n"

// targetOf returns the branch main, with a plan.
func targetOf(p *worktest.Project, plan string) (work.Target, *planfile.File) {
	p.Env.Plan = plan
	file := planfile.Open(p.Env.Project, plan, "main", p.Env.Flags)
	_, err := file.Read(p.Tip())
	worktest.Must(p.T, err)
	return branch.New(p.Env, file, otherPlans), file
}

// land merges a task's work, has it pass the project's checks, and delivers it. It returns any conflict.
func land(p *worktest.Project, target work.Target, task work.Task) *work.Failure {
	p.T.Helper()
	_, err := target.Tip() // which takes back an agent's commits
	worktest.Must(p.T, err)
	a := p.Action(work.StepTest)
	a.Task.ID, a.Task.Phase, a.Task.Work = task.ID, work.Judging{}, task.Work
	a.Task.Title = map[string]string{"T1": "One", "T2": "Two"}[task.ID]
	c, err := target.Candidate(a)
	worktest.Must(p.T, err)
	if a.Task.Candidate = &c; c.Failure != nil {
		return c.Failure
	}
	list, err := checks.Choose(p.Env)
	worktest.Must(p.T, err)
	v, err := checks.New(list, checks.NewLocal(p.Env, p.Workspaces)).Judge(p.T.Context(), a)
	worktest.Must(p.T, err)
	worktest.Equal(p.T, "what the checks found", worktest.Evidence(v), "")
	worktest.Must(p.T, target.Deliver(p.T.Context(), a))
	return nil
}

// build lands what a script writes in a task's turn.
func build(p *worktest.Project, target work.Target, id, script string) {
	p.T.Helper()
	task, _ := p.Wrote(id, nil, script)
	worktest.Equal(p.T, "the conflict", land(p, target, task), nil)
}

func TestThePlanIsTickedWhereverItStands(t *testing.T) {
	const edit = "\nMy note.\n"
	for name, c := range map[string]struct{ plan, user, status, file, committed string }{
		"untracked": {"new.md", "cp PLAN.md new.md", "?? new.md", ticked, ""},
		"added":     {"new.md", "cp PLAN.md new.md; git add new.md", "AM new.md", ticked, ""},
		"dirty":     {"PLAN.md", "printf '" + edit + "' >>PLAN.md", " M PLAN.md", ticked + edit, ticked},
		"staged":    {"PLAN.md", "printf '" + edit + "' >>PLAN.md; git add PLAN.md", "M  PLAN.md", ticked + edit, ticked},
		"with CRLF": {
			"PLAN.md", "git config core.autocrlf true; rm PLAN.md; git checkout PLAN.md", "", "- [x] T1: One\r\n", ticked,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"PLAN.md": open})
			p.Sh(c.user)
			target, _ := targetOf(p, c.plan)

			build(p, target, "T1", "touch one")

			worktest.Equal(t, "the plan", p.Read(c.plan), c.file)
			worktest.Equal(t, "the committed plan", p.Sh("git cat-file blob main:"+c.plan+" || true; echo"), c.committed)
			worktest.Equal(t, "git status", p.Sh("git status --porcelain"), c.status)
			worktest.Equal(t, "files", p.FilesIn("main"), "one")
		})
	}
}

func TestWorkLandsOnItsBranchWhenTheUserLeavesIt(t *testing.T) {
	for name, leave := range map[string]string{
		"for a new one":         "git switch -qc side",
		"for none":              "git switch -q --detach",
		"for one with no plan":  "git switch -qc side; git rm -q PLAN.md; git commit -qm Unplan",
		"for one with its own":  "git switch -qc side; echo '- [ ] T9: Other' >PLAN.md; git commit -qam Replan",
		"for one with no files": "git switch -q --orphan side",
	} {
		t.Run(name, func(t *testing.T) {
			const second = "- [ ] T2: Two\n"
			p := worktest.New(t, "", worktest.Files{"PLAN.md": open + second})
			target, file := targetOf(p, "PLAN.md")
			p.Sh(leave)
			worktest.Equal(t, "the tasks before", worktest.Follow(p, file).Marks(), "T1=open T2=open")

			build(p, target, "T1", "touch one")

			worktest.Equal(t, "the tasks", worktest.Follow(p, file).Marks(), "T1=done T2=open")
			worktest.Equal(t, "the branch", p.Sh("git show main:PLAN.md")+"\n"+p.FilesIn("main"), ticked+second+"one")
			worktest.Equal(t, "the checkout", p.Sh("git status --porcelain; test ! -e one"), "")
		})
	}
}

func TestOddFilesLand(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"to-folder": "", "to-file/f": "", "to-run": ""})
	const change = `for name in ' a b ' -rf '*' ':(top)x' 'q"\' 'ü' 'line
break'; do echo odd >"./$name"; done
rm -r to-folder to-file; mkdir to-folder; touch to-folder/f to-file; chmod +x to-run; ln -s nowhere link`
	want := p.Sh("git clone -q . ../twin; cd ../twin; " + change + "; git add -A; git write-tree")

	build(p, branch.New(p.Env, nil, otherPlans), "T1", change)

	worktest.Equal(t, "the tree, and git status", p.Sh("git rev-parse main^{tree}; git status --porcelain"), want)
}

func TestARenameThatChangesOnlyCaseLands(t *testing.T) {
	for _, ignoreCase := range []string{"true", "false"} {
		t.Run(ignoreCase, func(t *testing.T) {
			p := worktest.New(t, "verify = ['test -f GUIDE.md -a -f Docs/a']",
				worktest.Files{"guide.md": "text\n", "docs/a": "a\n"})
			p.Sh("git config core.ignoreCase " + ignoreCase)

			build(p, branch.New(p.Env, nil, otherPlans), "T1", "mv guide.md GUIDE.md; mv docs Docs")

			worktest.Equal(t, "files", p.FilesIn("main"), "Docs/a GUIDE.md")
			worktest.Equal(t, "the checkout", p.Words("ls; cat GUIDE.md Docs/a; git status --porcelain"),
				"Docs GUIDE.md README text a")
		})
	}
}

func TestOnlyAConflictThatWasRepairedLands(t *testing.T) {
	const one, two = "echo one >f", "echo two >f"
	for name, c := range map[string]struct {
		first, second, repair string
		lands                 bool
		want                  string // every file's lines, as landed
	}{
		"repaired":              {one, two, `grep -v '^[<=>]' f >g; mv g f`, true, "f:one f:two"},
		"given up on":           {one, two, `true`, false, "f:one"},
		"markers left":          {one, two, `echo more >>f`, false, "f:one"},
		"markers moved":         {one, two, `mv f g`, false, "f:one"},
		"markers staged":        {one, two, `echo more >g; git add -A; git commit -qm Done`, false, "f:one"},
		"both added":            {"echo one >g", "echo two >g", `echo both >g`, true, "f:base g:both"},
		"modified and deleted":  {"rm f", two, `mv f g`, true, "g:two"},
		"deleted and modified":  {one, "rm f", `true`, false, "f:one"},
		"binary, repaired":      {`printf 'one\0' >f`, `printf 'two\0' >f`, `echo both >f`, true, "f:both"},
		"binary, given up on":   {`printf 'one\0' >f`, `printf 'two\0' >f`, `true`, false, "f:one\x00"},
		"a file and a folder":   {"echo one >g", "mkdir g; echo two >g/h", `mv g~* g/i`, true, "f:base g/h:two g/i:one"},
		"a name with a newline": {"echo one >'g\nh'", "echo two >'g\nh'", "rm g?h; echo both >g", true, "f:base g:both"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"f": "base\n"})
			target := branch.New(p.Env, nil, otherPlans)
			task, _ := p.Wrote("T2", nil, c.second)
			build(p, target, "T1", c.first)
			if failure := land(p, target, task); failure == nil || !failure.Conflict {
				t.Fatalf("got %+v, want a conflict", failure)
			}

			task, _ = p.Wrote("T2", task.Work, c.repair)

			worktest.Equal(t, "its agent is told of conflicts", len(task.Workspace.Conflicts) > 0, true)
			worktest.Equal(t, "the repair lands", land(p, target, task) == nil, c.lands)
			worktest.Equal(t, "landed", p.Words("git grep -a '' main -- 'f*' 'g*' | cut -c6-"), c.want)
			worktest.Equal(t, "git status", p.Sh("git status --porcelain"), "")
		})
	}
}

func TestWhateverAnAgentDoesASharedCheckoutComesBack(t *testing.T) {
	for name, c := range map[string]struct{ deed, status string }{
		"commits":           {"git add -A; git commit -qm Mine", ""},
		"switches branch":   {"git switch -qC other; git add -A; git commit -qm Mine", ""},
		"commits on main":   {"git switch -q main; git add -A; git commit -qm Mine", ""},
		"ticks the plan":    {"sed -i.bak 's/\\[ \\]/[x]/' PLAN.md; rm PLAN.md.bak", ""},
		"deletes the plan":  {"rm PLAN.md", ""},
		"commits .env":      {"git add -f .env; git commit -qm Mine", ""},
		"un-ignores .env":   {"echo other >.gitignore", "?? .env "},
		"negates .env":      {"echo '!.env' >.gitignore", "?? .env "},
		"ignores its own":   {"echo out >>.gitignore; mkdir -p out; touch out/f", ""},
		"installs packages": {"mkdir -p node_modules/a; touch node_modules/a/f", "?? node_modules/ "},
	} {
		t.Run(name, func(t *testing.T) {
			const second = "- [ ] T2: Two\n"
			p := worktest.New(t, "workspace = 'shared'\nverify = ['test -f one']",
				worktest.Files{"PLAN.md": open + second, ".gitignore": ".env\n"})
			p.Write(worktest.Files{".env": "secret\n"})
			target, _ := targetOf(p, "PLAN.md")

			build(p, target, "T1", "touch one; "+c.deed)
			build(p, target, "T2", "touch two; "+c.deed)

			worktest.Equal(t, "commits", p.Words("git log --format=%s main"), "Two One Start")
			worktest.Equal(t, "files", p.FilesIn("main"), ".gitignore one two")
			worktest.Equal(t, "the plan", p.Read("PLAN.md"), ticked+"- [x] T2: Two\n")
			worktest.Equal(t, "the checkout", p.Words("git status --porcelain --branch; cat .env"), "## main "+c.status+"secret")
		})
	}
}
