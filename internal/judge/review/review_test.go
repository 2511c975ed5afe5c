package review_test

import (
	"context"
	"strings"
	"testing"

	"ralph/internal/executor/process"
	"ralph/internal/judge/guard"
	"ralph/internal/judge/review"
	prompts "ralph/internal/prompt"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

const config = `review = "scripted"`

func newJudge(p *worktest.Project) work.Judge {
	reader := process.Executor{Env: p.Env, Workspaces: p.Workspaces}
	return review.New(p.Env, reader, func(work.Definition, string) []string { return []string{"make test"} })
}

func TestConformance(t *testing.T) {
	worktest.Judge{
		Config: config,
		New: func(p *worktest.Project) work.Judge {
			p.Script(`touch scribble; if cat bad 2>/dev/null; then echo 'VERDICT: FAIL'; else echo 'VERDICT: PASS'; fi`)
			return newJudge(p)
		},
		Bad: "echo No rhyme. >bad", Decision: work.SendBack, Evidence: "No rhyme.",
	}.Test(t)
}

// says is a reader whose turn has this outcome.
type says work.Outcome

func (s says) Read(context.Context, work.Action) (work.Outcome, error) { return work.Outcome(s), nil }
func (says) Ready(string) error                                        { return nil }

func TestOnlyAnExplicitPassInTheLastLinePasses(t *testing.T) {
	p := worktest.New(t, config, nil)
	a := p.Judging(work.StepRead, "touch one")
	const unclear = "the reviewer did not end with VERDICT: PASS"
	for _, c := range []struct {
		ending   work.Ending
		words    string
		want     work.Decision
		evidence string
	}{
		{work.Finished, "VERDICT: PASS", work.Pass, ""},
		{work.Finished, "Good.\n**Verdict: pass**\n", work.Pass, ""},
		{work.Finished, "`VERDICT: PASS`.", work.Pass, ""},
		{work.Finished, "No rhyme.\nVERDICT: FAIL", work.SendBack, "the reviewer asks for changes\nNo rhyme."},
		{work.Finished, "I cannot say VERDICT: PASS", work.SendBack, unclear + "\nI cannot say VERDICT: PASS"},
		{work.Finished, "VERDICT: PASS\nOr not.", work.SendBack, unclear + "\nVERDICT: PASS\nOr not."},
		{work.Finished, "", work.SendBack, unclear},
		{work.Finished, "UNMET 1: no rhyme\nVERDICT: PASS", work.SendBack,
			"the reviewer asks for changes\nUNMET 1: no rhyme"},
		{work.Errored, "VERDICT: PASS", work.CouldNotRun, "the reviewer failed: why\nVERDICT: PASS"},
		{work.Limited, "VERDICT: PASS", work.CouldNotRun, ""},
		{work.Interrupted, "VERDICT: PASS", work.CouldNotRun, ""},
	} {
		reader := says{Ending: c.ending, Text: c.words, Error: "why"}
		v, err := review.New(p.Env, reader, func(work.Definition, string) []string { return nil }).Judge(t.Context(), a)
		worktest.Must(t, err)
		worktest.Equal(t, "the decision on "+c.words, v.Decision, c.want)
		worktest.Equal(t, "the evidence", worktest.Evidence(v), c.evidence)
	}
}

func TestTheReviewerSeesTheTaskAndTheWorkButNoSecret(t *testing.T) {
	p := worktest.New(t, config, nil)
	p.Script(`cat >"$SIDE/prompt"; cat poem .env >"$SIDE/notes"; echo 'VERDICT: PASS'`)
	a := p.Judging(work.StepRead, "echo roses >poem; echo KEY=hunter2 >.env")
	a.Task.Candidate.Secrets, a.Task.Remarks = []string{".env"}, []string{"Keep it short."}
	a.Task.Turn = &work.Turn{Outcome: work.Outcome{Text: "I wrote a poem."}}
	a.Def.Body = "- It has four lines\n```\n- no criterion\n```\n"
	brief := a.Def.Brief
	a.Def.Brief = func(c work.Prompt, needs []work.Task) { prompts.AddProtocol(c); brief(c, needs) }
	a.Task.Candidate.Proof = &work.Proof{Grave: []string{".env:1: has hunter2"}, Untested: "poem:1: no test"}

	_, err := newJudge(p).Judge(t.Context(), a)

	worktest.Must(t, err)
	prompt := p.Read(p.Side + "/prompt")
	worktest.Contains(t, "the prompt", prompt,
		"It must rhyme.", "Keep it short.", "make test", "I wrote a poem.", "+roses", ".env", "# How to review",
		"2. It has four lines\n```", "poem:1: no test")
	worktest.Lacks(t, "the prompt", prompt, "hunter2", "RALPH_OUTBOX")
	worktest.Equal(t, "its files", p.Notes(), "roses")
}

func TestAReviewerThatCouldNotReviewIsRefusedBeforeAnyTurn(t *testing.T) {
	for reviewer, why := range map[string]string{"nobody": "nobody", "operator": "the operator cannot review"} {
		p := worktest.New(t, "review = '"+reviewer+"'", nil)
		worktest.Fails(t, newJudge(p).(work.Preflighter).Preflight(t.Context(), nil), "review:", why)
	}
}

func TestWithNoReviewerNamedAnUnreadableReplyIsNeitherPassNorRefusal(t *testing.T) {
	p := worktest.New(t, "", nil)
	a := p.Judging(work.StepRead, "touch one")
	a.Def.Body = "1. It rhymes"
	for _, c := range []struct {
		ending work.Ending
		words  string
		want   work.Decision
		unread bool
	}{
		{work.Finished, "VERDICT: PASS", work.Pass, false},
		{work.Finished, "```\nMET 1: one\n- **MET 2**: one:1\nVERDICT: PASS\n```", work.Pass, false},
		{work.Finished, "MET 1: one\nVERDICT: PASS", work.Pass, true},
		{work.Finished, "MET 1: one\nUNMET 2: it does not\nVERDICT: PASS", work.SendBack, false},
		{work.Finished, "UNMET 2: it does not", work.SendBack, false},
		{work.Finished, "FINDING: one:1: empty\n**Verdict:** fail", work.SendBack, false},
		{work.Finished, "Looks fine to me.", work.Pass, true},
		{work.Finished, "I cannot say VERDICT: PASS", work.Pass, true},
		{work.Errored, "VERDICT: PASS", work.Pass, true},
		{work.Limited, "VERDICT: PASS", work.CouldNotRun, false},
	} {
		reader := says{Ending: c.ending, Text: c.words}
		v, err := review.New(p.Env, reader, func(work.Definition, string) []string { return nil }).Judge(t.Context(), a)
		worktest.Must(t, err)
		worktest.Equal(t, "the decision on "+c.words, v.Decision, c.want)
		worktest.Equal(t, "unread, after "+c.words, v.Unread, c.unread)
	}
}

func TestAReviewerGetsNoFileWithASecretInItsName(t *testing.T) {
	const token = "ghp" + "_m4deUpQ8zR2xK7vB1nT5wY9cL3hJ6fD0sG4a"
	p := worktest.New(t, config, nil)
	p.Script(`{ cat; ls; } >"$SIDE/notes"; echo 'VERDICT: PASS'`)
	a := p.Judging(work.StepRead, "echo Rhyme | tee one >"+token)
	held, err := guard.New(p.Env, func(string) []string { return nil }).Judge(t.Context(), a)
	worktest.Must(t, err)
	a.Task.Candidate.Secrets = held.Secrets

	_, err = newJudge(p).Judge(t.Context(), a)

	worktest.Must(t, err)
	if got := p.Notes(); strings.Contains(got, token) || !strings.Contains(got, "+Rhyme") {
		t.Errorf("the reviewer got: %s", got)
	}
}
