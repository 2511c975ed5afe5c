package status

import (
	"slices"
	"strconv"
	"time"

	"ralph/internal/core"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Story is all that has become of a task, in order.
type Story struct {
	Moments  []Moment  `json:"story"`    // oldest first, starting with the ask
	Attempts []Attempt `json:"attempts"` // every turn, whether or not it counted against the task
}

// Attempt is a turn on a task, and what came of it.
type Attempt struct {
	Steps   []Span        `json:"steps"` // in order; the log has their prompts and output, under the same ids
	Failure *work.Failure `json:"failure,omitempty"`
	Commit  string        `json:"commit,omitempty"` // as landed
}

// MomentKind says who speaks in a moment, or what happened.
type MomentKind string

// The kinds of moment.
const (
	TheAsk       MomentKind = "ask"
	TurnTaken    MomentKind = "turn"
	Question     MomentKind = "question"
	GaveUp       MomentKind = "gave-up"
	GuardSaid    MomentKind = "guard"
	ChecksPassed MomentKind = "checks"
	ProofShown   MomentKind = "evidence"
	ReviewerSaid MomentKind = "review"
	SentBack     MomentKind = "failure"
	Answer       MomentKind = "answer"
	Rejection    MomentKind = "rejection"
	Told         MomentKind = "told"     // any other words of a person
	Decision     MomentKind = "decision" // an approval, a retry, an undo or a redo
	Aside        MomentKind = "notice"
	Landing      MomentKind = "landed"
	Undoing      MomentKind = "undone"
)

// Moment is one thing in a story.
type Moment struct {
	Kind     MomentKind    `json:"kind"`
	Time     time.Time     `json:"time,omitzero"`
	Attempt  int           `json:"attempt,omitempty"`  // the latest by then, from 1
	Summary  string        `json:"summary"`            // ralph's own sentence
	Words    string        `json:"words,omitempty"`    // the ask, a question, or what a person said
	Question string        `json:"question,omitempty"` // that an answer is for
	Output   string        `json:"output,omitempty"`   // an agent's or a reviewer's last words, or what failed
	Agent    string        `json:"agent,omitempty"`    // as AGENT or AGENT:MODEL
	Cost     *float64      `json:"cost_usd,omitempty"`
	Evidence work.Evidence `json:"evidence,omitempty"`
	Findings []Finding     `json:"findings,omitempty"` // the doubts, if it has evidence
	Commit   string        `json:"commit,omitempty"`
}

// Finding is a judge's reason or a doubt, with the place that it names.
type Finding struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"` // left out for a whole file
	Text string `json:"text"`           // all of it, the place included
}

var findingPlace = text.Regexp(`^(?:(.+?):(\d+)|(\S+)): `)

func findingsOf(sentences []string) (all []Finding) {
	for _, sentence := range sentences {
		f := Finding{Text: sentence}
		if place := findingPlace().FindStringSubmatch(sentence); place != nil {
			f.File = place[1] + place[3]
			f.Line, _ = strconv.Atoi(place[2]) // there may be none
		}
		all = append(all, f)
	}
	return all
}

// Story tells a task's story. Logs and Tail have the same moments, among the output of its steps.
func (v *View) Story(id string) (Story, error) {
	now, t, err := v.Find(id)
	if err != nil {
		return Story{}, err
	}
	records, err := v.history(id, 0) // first, so that the spans cover it
	if err != nil {
		return Story{}, err
	}
	line, err := v.timeline()
	if err != nil {
		return Story{}, err
	}
	if !now.Live() {
		line.endRun()
	}
	spans := slices.DeleteFunc(line.spans(), func(s Span) bool { return s.Task != id })
	s := Story{Moments: []Moment{now.ask(t)}, Attempts: []Attempt{}}
	var n narrator
	var setup []Span // belongs with the step that it prepares
	for _, r := range records {
		s.Moments = append(s.Moments, n.take(r)...)
		step := Span{Task: id, Start: r.Time, End: r.Time}
		switch e := r.Event.(type) {
		case core.Began:
			step.Step, step.ID = e.Kind, e.ID
		case core.Talked:
			step.Step, step.ID, step.Agent, step.Verdict = work.StepTurn, e.ID, e.Agent, string(e.Ending)
		case core.FailureNoted:
			s.latest().Failure = &e.Failure
		case core.Landed:
			s.latest().Commit, s.latest().Failure = e.Commit, nil
		}
		if step.Step == work.StepOpen {
			setup = []Span{step}
		} else if step.ID != "" {
			s.addStep(step, setup, spans)
			setup = nil
		}
	}
	return s, nil
}

func (s *Story) addStep(step Span, setup, timed []Span) {
	if at := slices.IndexFunc(timed, func(span Span) bool { return span.ID == step.ID }); at >= 0 {
		step = timed[at]
	}
	if step.Step == work.StepTurn {
		s.Attempts = append(s.Attempts, Attempt{})
	}
	attempt := s.latest()
	attempt.Steps = append(append(attempt.Steps, setup...), step)
}

func (s *Story) latest() *Attempt {
	if len(s.Attempts) == 0 {
		s.Attempts = append(s.Attempts, Attempt{Steps: []Span{}})
	}
	return &s.Attempts[len(s.Attempts)-1]
}

// ask is what a task is for, as its source has it now.
func (n *Now) ask(t *work.Task) Moment {
	m := Moment{Kind: TheAsk, Summary: t.ID + ": " + t.Title}
	var defs []work.Definition
	for _, pull := range n.pulls {
		defs = append(defs, n.view.DefinePull(pull, n.History())...)
	}
	if n.view.IsJob() && n.view.Asked.Text != t.Title {
		m.Words = n.view.Asked.Text
	} else if n.File != nil && n.File.Parsed != nil {
		for _, written := range n.File.Parsed.Tasks {
			defs = append(defs, work.Definition{Spec: work.Spec{ID: written.ID}, Body: written.Body})
		}
	}
	if at := slices.IndexFunc(defs, func(d work.Definition) bool { return d.ID == t.OwnID() }); at >= 0 {
		m.Words = defs[at].Body
	}
	return m
}
