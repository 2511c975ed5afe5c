package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/text"
	"ralph/internal/work"
)

// narrator turns one task's events into moments. Work is merged and checked again whenever
// the branch moves, so it tells only what is new since the last turn.
type narrator struct {
	attempt  int
	author   string
	question string // that is open
	stuck    bool   // a retry is a person's doing, and not that of a job which resumes
	landed   bool
	review   string      // the latest, which its failure would repeat
	proof    *work.Proof // that is yet to be told
	told     []string
}

func (n *narrator) take(r journal.Record) (moments []Moment) {
	_, collected := r.Event.(core.Collected)
	for _, m := range slices.Concat(n.ofAgent(r.Event), n.ofJudges(r.Event), n.ofPerson(r.Event)) {
		id := core.TaskOf(r.Event)
		if m.Kind == GuardSaid || m.Kind == ChecksPassed || m.Kind == ProofShown || collected {
			gist := fmt.Sprint(m.Summary, m.Findings)
			if slices.Contains(n.told, gist) {
				continue
			}
			n.told = append(n.told, gist)
		}
		if m.Kind == Aside {
			id += ":"
		}
		m.Time, m.Attempt, m.Summary = r.Time, n.attempt, id+" "+m.Summary
		moments = append(moments, m)
	}
	return moments
}

func (n *narrator) ofAgent(event core.Event) (moments []Moment) {
	switch e := event.(type) {
	case core.Began:
		if e.Kind == work.StepTurn {
			*n = narrator{attempt: n.attempt + 1, author: work.Author{Agent: e.Agent, Model: e.Model}.String()}
		}
	case core.Talked:
		*n = narrator{attempt: n.attempt + 1}
		return []Moment{{Kind: TurnTaken, Summary: "had a turn by hand, with " + e.Agent, Agent: e.Agent, Output: e.Error}}
	case core.TurnEnded:
		author := cmp.Or(n.author, e.Agent)
		summary := fmt.Sprintf("had turn %d, by %s", n.attempt, author)
		if e.Ending != work.Finished {
			summary += " (" + strings.ReplaceAll(string(e.Ending), "_", " ") + ")"
		}
		words := strings.TrimSpace(e.Text + "\n" + e.Error)
		moments = []Moment{{Kind: TurnTaken, Summary: summary, Agent: author, Cost: e.Usage.Cost, Output: words}}
		n.question = e.Question
		n.stuck = e.Question != "" || e.Incomplete != "" || e.Ending == work.Unanswered
		if e.Question != "" {
			moments = append(moments, Moment{Kind: Question, Summary: "asked:", Words: e.Question})
		} else if e.Incomplete != "" {
			moments = append(moments, Moment{Kind: GaveUp, Summary: "gave up:", Words: e.Incomplete})
		}
	case core.Collected:
		for _, o := range e.Omitted {
			if o.Kind == work.OmittedSurplus { // no ref would lead a person to these
				moments = append(moments, Moment{Kind: Aside, Summary: DescribeOmission(o)})
			}
		}
	case core.Received:
		n.question, n.stuck = e.Question, true
		summary := "its work was fetched from " + e.From + ". Its logs are in the clone that pushed it."
		return []Moment{{Kind: Aside, Summary: summary}}
	case core.TriesBegan, core.Picked, core.Joined:
		return []Moment{{Kind: Aside, Summary: DescribeEffort(e)}}
	}
	return moments
}

func (n *narrator) ofJudges(event core.Event) []Moment {
	switch e := event.(type) {
	case core.Merged:
		n.proof = e.Candidate.Proof
		return heldFor(e.Candidate.Findings)
	case core.VerdictGiven:
		switch v := e.Verdict; {
		case e.Step == work.StepRead && v.Turn != nil:
			n.review = v.Turn.Text
			return []Moment{reviewOf(e)}
		case e.Step == work.StepTest && v.Failure == nil && v.Decision != work.CouldNotRun:
			n.proof = cmp.Or(v.Proof, n.proof)
			passed := []Moment{{Kind: ChecksPassed, Summary: "passed its checks."}}
			return slices.Concat(passed, heldFor(v.Findings), n.evidence())
		}
		return heldFor(e.Verdict.Findings)
	case core.VerdictCounted:
		if e.Failure == nil {
			return n.evidence()
		}
	case core.FailureNoted:
		m := Moment{Kind: SentBack, Summary: "did not pass: " + e.Failure.Summary}
		n.stuck = true
		if !strings.Contains(n.review, e.Failure.Output) {
			m.Output = e.Failure.Output
		}
		return []Moment{m}
	case core.Held:
		n.stuck = true
		return []Moment{{Kind: Decision, Summary: "could not land:", Words: e.Hold.Reason}}
	case core.Landed:
		n.landed = !n.landed
		if !n.landed { // it had landed before, so this is its revert
			return []Moment{{Kind: Undoing, Summary: fmt.Sprintf("was undone by %.7s.", e.Commit), Commit: e.Commit}}
		}
		landing := Moment{Kind: Landing, Summary: fmt.Sprintf("landed as %.7s.", e.Commit), Commit: e.Commit}
		return append(n.evidence(), landing)
	}
	return nil
}

func heldFor(findings []string) []Moment {
	if len(findings) == 0 {
		return nil
	}
	summary := "has " + text.Count(work.CountFindings(findings), "finding") + " of the guard:"
	return []Moment{{Kind: GuardSaid, Summary: summary, Findings: findingsOf(findings)}}
}

func (n *narrator) evidence() []Moment {
	p := n.proof
	n.proof = nil
	if p == nil || p.Owed() {
		return nil
	}
	summary := "has its evidence: " + string(p.Evidence)
	return []Moment{{Kind: ProofShown, Summary: summary, Evidence: p.Evidence, Findings: findingsOf(p.Doubts())}}
}

func reviewOf(e core.VerdictGiven) Moment {
	v, verdict := e.Verdict, "who passed it."
	if v.Unread || v.Decision == work.CouldNotRun {
		verdict = "who gave no verdict."
	} else if v.Failure != nil {
		verdict = "who sent it back."
	}
	return Moment{
		Kind: ReviewerSaid, Summary: "was reviewed by " + e.Agent + ", " + verdict, Agent: e.Agent,
		Cost: v.Turn.Usage.Cost, Output: v.Turn.Text, Findings: findingsOf(v.Findings),
	}
}

func (n *narrator) ofPerson(event core.Event) []Moment {
	m := Moment{Kind: Decision}
	switch e := event.(type) {
	case core.Approve:
		m.Summary = "was approved."
	case core.Undo:
		m.Summary, n.landed = "is to be undone.", true
	case core.Redo:
		m.Summary, n.landed = "is to be redone.", false
	case core.Reject:
		m = Moment{Kind: Rejection, Summary: "was rejected.", Words: e.Feedback}
	case core.Send:
		m = Moment{Kind: Told, Summary: "was sent a message:", Words: e.Text}
	case core.Note:
		m = Moment{Kind: Told, Summary: "was told:", Words: e.Text}
	case core.Retry:
		if e.Message != "" {
			m = Moment{Kind: Told, Summary: "was retried.", Words: e.Message}
		} else if n.stuck {
			m.Summary = "was retried."
		}
	}
	if m.Summary == "" {
		return nil
	}
	if m.Kind == Told && n.question != "" {
		m.Kind, m.Summary, m.Question = Answer, "was answered:", n.question
		n.question = ""
	}
	return []Moment{m}
}
