package engine

import (
	"context"
	"errors"

	"ralph/internal/core"
	"ralph/internal/prompt"
	"ralph/internal/text"
)

// Message is one thing that the user says to the agent.
type Message struct {
	Text     string
	Prompt   string // the name of the role's prompt file
	ReadOnly bool
	// Diff is a change for the agent to look at. Unlike Text, later turns are not reminded of it.
	Diff string
}

// diffSize bounds a Message's Diff.
const diffSize = 64 << 10

// Reply is how a message's turn ended.
type Reply struct {
	core.Outcome
	Question string
	Changed  bool // the turn altered the proposal
}

// Say runs one turn, on top of the user's files and any proposal. Ending ctx
// ends the turn, and its work so far is part of the proposal.
func (s *Sitting) Say(ctx context.Context, m Message, observer Observer) (Reply, error) {
	before, err := s.item()
	if err != nil {
		return Reply{}, err
	}
	_, it, err := s.run(ctx, m, core.Send{On: core.On{Task: sittingItem}, Text: m.Text}, observer)
	switch {
	case err != nil:
		return Reply{}, err
	case it.Turn != nil && (before.Turn == nil || it.Turn.ID != before.Turn.ID):
		return Reply{it.Turn.Outcome, it.Question, it.Work != nil && (before.Work == nil || it.Work.Commit != before.Work.Commit)}, nil
	case it.Failed:
		return Reply{}, errors.New(it.Failure.Summary)
	}
	return Reply{Outcome: core.Outcome{Ending: core.Interrupted}}, nil
}

// Verdict is what the checks make of the user's files with any proposal on top.
type Verdict struct {
	Checks  []string      // none, if the project has none
	Failure *core.Failure // nil if they pass
}

// Check takes in any edits to the proposal's workspace, and runs the checks.
func (s *Sitting) Check(ctx context.Context, observer Observer) (Verdict, error) {
	r, it, err := s.run(ctx, Message{}, core.Verify{On: core.On{Task: sittingItem}}, observer)
	if err != nil {
		return Verdict{}, err
	}
	if it.Check {
		return Verdict{}, context.Canceled
	}
	return Verdict{r.Checks, it.Failure}, nil
}

func (s *Sitting) run(ctx context.Context, m Message, intent core.Intent, observer Observer) (*Run, *core.Item, error) {
	r, err := s.newRun(Flags{Config: s.Flags, byHand: intent})
	if err == nil {
		err = r.chooseChecks()
	}
	if _, sends := intent.(core.Send); err == nil && sends {
		r.DetectedIn = nil // a check that this machine cannot run is no reason not to talk
		_, err = s.readyAgent(r.cfg, r.Agent)
	}
	if err != nil {
		return nil, nil, err
	}
	// A turn that is not resumed must still know what was being talked about.
	last, err := s.item()
	if err != nil {
		return nil, nil, err
	}
	setting, err := s.promptFile(sittingPrompt)()
	if err != nil {
		return nil, nil, err
	}
	chat := item{
		Spec: core.Spec{ID: sittingItem, Title: "Sitting " + s.ID, Mark: core.Open, Gate: core.ManualGate, ReadOnly: m.ReadOnly, MayNotChange: true},
		kind: chatKind, instructions: s.promptFile(m.Prompt),
		brief: func(c *prompt.Context, _ *core.State) {
			c.Add("Where you are", setting)
			c.Add("The user's uncommitted changes", prompt.Fence(text.Head(m.Diff, diffSize)))
			c.Add("What the user said when your last turn was cut short", last.Message)
			if last.Turn != nil {
				c.Add("Your last answer", text.Head(last.Turn.Text, answerSize))
			}
		},
	}
	r.Plan, r.scope, r.first = s.ID, s.scope, intent
	r.source, r.target = &listSource{[]item{chat}}, &checkoutTarget{Project: s.Project}
	if last.Work == nil { // with no proposal, a failed check need not be tried without it
		tip, err := r.target.tip()
		if err != nil {
			return nil, nil, err
		}
		r.baselines.vouch(tip, r.Checks)
	}
	defer r.Close()
	if err := r.Start(ctx); err != nil {
		return nil, nil, err
	}
	if _, err := r.Execute(ctx, nil, observer); err != nil {
		return nil, nil, err
	}
	return r, r.state.Items[sittingItem], nil
}
