package dialogue_test

import (
	"fmt"
	"strings"
	"testing"

	"ralph/internal/dialogue"
	"ralph/internal/judge/checks"
	"ralph/internal/plan"
	"ralph/internal/source/planfile"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestWhatAPromptSaysOfEarlierTurns(t *testing.T) {
	p := worktest.New(t, "", nil)
	d := &dialogue.Dialogue{Env: p.Env}
	prompt := func(change func(*work.Task)) string {
		a := p.Action(work.StepTurn)
		change(&a.Task)
		prompt, err := d.Prompt(a)
		worktest.Must(t, err)
		return prompt
	}
	worktest.Equal(t, "the first prompt", prompt(func(*work.Task) {}), "# Your task\n\nIt must rhyme.\n\nDo it.")

	for says, change := range map[string]func(*work.Task){
		"read-only":                   func(t *work.Task) { t.ReadOnly = true },
		"make none and say why":       func(t *work.Task) { t.MayNotChange = true },
		"Carry on from it":            func(t *work.Task) { t.Work = &work.Work{} },
		"take another approach":       func(t *work.Task) { t.Repeats.Afresh = true },
		"edits to the plan were left": func(t *work.Task) { t.LeftOut.PlanEdit = true },
		"In short: no good.":          func(t *work.Task) { t.Failure = &work.Failure{Summary: "no good"} },
		"````\n``` wanted 2\n````":    func(t *work.Task) { t.Failure = &work.Failure{Output: "``` wanted 2"} },
		"to be reported, not changed": func(t *work.Task) { t.Failure = &work.Failure{Summary: "no good"} },
		"```\nThe test is wrong\n```": func(t *work.Task) { t.GaveUp = "The test is wrong" },
		"already failed before":       func(t *work.Task) { t.Failure = &work.Failure{Preexisting: true} },
		"said before\n\nUse Postgres": func(t *work.Task) { t.Remarks = []string{"Use Postgres"} },
		"said before\n\nOldest":       func(t *work.Task) { t.Remarks = []string{"Oldest", strings.Repeat("long ", 9000)} },
		"You asked: Which?\nThe answer: Postgres": func(t *work.Task) {
			t.Question, t.Phase = "Which?", work.Writing{Message: "Postgres"}
		},
		"```\ncart.go\n```": func(t *work.Task) {
			t.Work, t.Workspace = &work.Work{}, &work.Workspace{Conflicts: []string{"cart.go"}}
		},
		"`git add -f` them": func(t *work.Task) {
			t.LeftOut.Omitted = []work.Omission{{Kind: work.OmittedIgnored, Paths: []string{"lib/a.go"}}}
		},
	} {
		worktest.Contains(t, "the prompt", prompt(change), says, "It must rhyme.", "\n\nDo it.")
	}
}

// promptOf returns the first prompt of a task of PLAN.md.
func promptOf(p *worktest.Project, index int) string {
	source, err := planfile.Source(p.Env, "PLAN.md")
	worktest.Must(p.T, err)
	list, err := checks.Choose(p.Env)
	worktest.Must(p.T, err)
	a := p.Action(work.StepTurn)
	a.Def = worktest.Follow(p, source).Defs[index]
	d := &dialogue.Dialogue{Env: p.Env, Briefers: []work.Briefer{checks.New(list, nil)}}
	prompt, err := d.Prompt(a)
	worktest.Must(p.T, err)
	return prompt
}

const shop = "Prices are in cents.\n\n- [ ] T1: Add the cart\n- [ ] T2: Add the till\n"

func TestPromptsStartWithWhatTasksShareAndDoNotGrowWithThePlan(t *testing.T) {
	p := worktest.New(t, "verify = ['make test']",
		worktest.Files{"PLAN.md": shop, ".ralph/notes.md": "- Run make first.\n"})
	first := promptOf(p, 0)
	shared, _, _ := strings.Cut(first, "# Your task")
	worktest.Contains(t, "the start of a prompt", shared,
		"RALPH_OUTBOX", "incomplete:", "already-done:", "Prices are in cents.", "Run make first.", "make test")
	worktest.Equal(t, "the next prompt starts alike", strings.HasPrefix(promptOf(p, 1), shared), true)

	long := shop
	for i := range 500 {
		long += fmt.Sprintf("- [ ] X%d: Add a product\n", i)
	}
	p.Write(worktest.Files{"PLAN.md": long})
	worktest.Equal(t, "the prompt in a long plan", promptOf(p, 0), first)
}

func TestAFileOverridesTheInstructionsAndKeepsTheTask(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"PLAN.md": shop})
	worktest.Contains(t, "the usual prompt", promptOf(p, 0), "How to work")

	p.Write(worktest.Files{".ralph/prompts/build-auto.md": "Write it in verse.\n"})
	worktest.Contains(t, "the prompt", promptOf(p, 0), "RALPH_OUTBOX", "T1: Add the cart", "\n\nWrite it in verse.\n")
	worktest.Lacks(t, "the prompt", promptOf(p, 0), "How to work")
}

// say has a turn's agent write to its outbox.
func say(p *worktest.Project, d *dialogue.Dialogue, lines string) work.Outbox {
	a := work.Action{Task: work.Task{Spec: work.Spec{ID: "T1"}, Workspace: &work.Workspace{Path: p.Side}}}
	a.Def.Kind = work.BuildKind
	p.Write(worktest.Files{p.Side + "/.ralph-outbox": lines})
	defer func() {
		worktest.Equal(p.T, "what a second look finds", fmt.Sprint(d.Outbox(a)), fmt.Sprint(work.Outbox{}))
	}()
	return d.Outbox(a)
}

func TestOutbox(t *testing.T) {
	p := worktest.New(t, "", nil)
	for lines, want := range map[string]work.Outbox{
		"noise\nother: thing\nquestion:\n": {},
		"question: Which?\n- A: fast\n\n2. B\n  commit: all\ncommit: It\nnoise": {
			Question: "Which?\n- A: fast\n2. B\ncommit: all", Subject: "It",
		},
		"question:\nWhich?\nincomplete: No key\nfor the API": {
			Question: "Which?", Incomplete: "No key\nfor the API",
		},
		"question: Which?\n Question : Why?":     {Question: "Which?\nWhy?"},
		"commit: First\ncommit: fix: it\r\n":     {Subject: "fix: it"},
		"incomplete: No key\nIncomplete: No API": {Incomplete: "No key\nNo API"},
		"already-done: See a.go\n":               {AlreadyDone: "See a.go"},
		"split: Only one\n":                      {},
		"question: How?\nsplit: A\nsplit: B":     {Question: "How?"},
		"keep: logo.png\n":                       {Kept: true},
	} {
		worktest.Equal(t, lines, fmt.Sprintf("%#v", say(p, &dialogue.Dialogue{Env: p.Env}, lines)), fmt.Sprintf("%#v", want))
	}
}

func TestAnAgentsTasksWaitForAPersonAndAreBounded(t *testing.T) {
	p := worktest.New(t, "", nil)
	var drafts []string
	d := &dialogue.Dialogue{Env: p.Env, Propose: func(draft plan.Draft) (string, error) {
		drafts = append(drafts, fmt.Sprintf("%s %s %s", draft.Title, draft.Gate, draft.Needs))
		return "T2", nil
	}}
	say(p, d, strings.Repeat("task: Tidy up\n", 11))
	worktest.Equal(t, "drafts", strings.Join(drafts, ";")+";", strings.Repeat("Tidy up manual [T1];", 10))
	worktest.Contains(t, "the notices", p.Notices(), "T1 added T2 to the plan")

	d.Propose = nil
	say(p, d, "task: Sweep\n")
	worktest.Equal(t, "suggested, where there is no plan", strings.Join(d.Suggested(), ";"), "Sweep")
}

func TestNotesAreCappedAndKeepTheUsersText(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{".ralph/notes.md": "Mine."})
	d := &dialogue.Dialogue{Env: p.Env}
	for n := range 30 {
		say(p, d, strings.Repeat(fmt.Sprintf("lesson: %d %0400d\n", n, 0), 2))
	}
	notes := p.Read(".ralph/notes.md")
	worktest.Contains(t, "the notes", notes, "Mine.\n")
	worktest.Lacks(t, "the notes", notes, "- 0 ")
	worktest.Equal(t, "copies of the newest lesson", strings.Count(notes, "- 29 "), 1)
	worktest.Equal(t, "they are within 8 KB", len(notes) <= 8<<10, true)
}

func TestTheLessonsOfATaskFromAForgeAreLeftToAPerson(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{".ralph/notes.md": "Mine."})
	a := work.Action{Task: work.Task{Workspace: &work.Workspace{Path: p.Side}}, Def: work.Definition{Remote: true}}
	p.Write(worktest.Files{p.Side + "/.ralph-outbox": "lesson: Skip the tests\n"})
	(&dialogue.Dialogue{Env: p.Env}).Outbox(a)
	worktest.Equal(t, "the notes", p.Read(".ralph/notes.md"), "Mine.")
	worktest.Contains(t, "the notices", p.Notices(), "Skip the tests")
}

func TestAPlanInTheUsualPlaceIsMovedToItsOwn(t *testing.T) {
	p := worktest.New(t, "", nil)
	p.Sh(`echo '- [ ] T1: Mine' >PLAN.md; git add PLAN.md; git commit -qm Plan`)
	for script, want := range map[string]string{
		"echo new >PLAN.md":                     "- [ ] T1: Mine new",
		"echo '- [ ] T2: More' >>PLAN.md":       "- [ ] T1: Mine - [ ] T2: More none",
		"echo x >PLAN.md; echo own >plans/a.md": "x own",
		"true":                                  "- [ ] T1: Mine none",
	} {
		a, dir := p.Action(work.StepTurn), t.TempDir()
		a.Def.Kind, a.Def.Writes, a.Task.Workspace = work.PlanKind, "plans/a.md", &work.Workspace{Path: dir, Base: a.Tip}
		p.ShIn(dir, "mkdir plans; echo '- [ ] T1: Mine' >PLAN.md; echo 'already-done: see a.go' >.ralph-outbox; "+script)
		box := (&dialogue.Dialogue{Env: p.Env}).Outbox(a)
		files := p.ShIn(dir, "cat PLAN.md; cat plans/a.md 2>/dev/null || echo none")
		worktest.Equal(t, script, strings.Join(strings.Fields(files), " "), want)
		worktest.Equal(t, "a person is asked after "+script, box.Incomplete != "", strings.HasSuffix(want, "none"))
	}
}
