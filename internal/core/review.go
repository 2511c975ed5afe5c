package core

import (
	"slices"
	"strings"
)

// A reviewer reads work that has passed the checks. Its verdict is on the work
// and not on the candidate, so it counts at once and outlasts a rebuild.

// Reviewed ends StepReview.
type Reviewed struct {
	On
	Agent string `json:"agent"`
	Work  string `json:"work"` // the commit that was read
	Outcome
}

// The lines with which a reviewer ends.
const (
	verdictPass = "VERDICT: PASS"
	verdictFail = "VERDICT: FAIL"
)

// Objection returns why a review that Finished is no pass, or nil if it is one.
func (e Reviewed) Objection() *Failure {
	words := strings.TrimSpace(e.Text)
	last := strings.LastIndexByte(words, '\n') + 1
	switch strings.ToUpper(strings.Trim(strings.ReplaceAll(words[last:], "*", ""), " \t`.")) {
	case verdictPass:
		return nil
	case verdictFail:
		return &Failure{Summary: "the reviewer asks for changes", Output: strings.TrimSpace(words[:last])}
	}
	return &Failure{Summary: "the reviewer did not end with " + verdictPass, Output: words}
}

func (e Reviewed) apply(s *State) {
	it := s.Items[e.Task]
	it.Step = ""
	s.spend(it, e.Usage)
	s.heedEnding(e.Agent, e.Outcome)
	if it.Mark != Open || !it.Worked || it.Work == nil || it.Work.Commit != e.Work { // a person has had their say since
		return
	}
	switch e.Ending {
	case Finished:
		it.ReviewErrors = 0
		if objection := e.Objection(); objection != nil {
			it.Check = false
			s.fail(it, *objection)
		} else {
			it.Reviewed = e.Work
		}
	case Errored: // no turn of the item's own could mend that
		if it.ReviewErrors++; it.ReviewErrors >= s.Run.Rules.MaxAttempts {
			it.ReviewErrors, it.Failed, it.Approval = 0, true, ""
			it.Failure = &Failure{Summary: "the reviewer failed: " + e.Error, Output: e.Text}
			s.noteFailed(it, *it.Failure)
		}
	}
}

// wantsReview reports whether the item's work has yet to get the reviewer's pass.
func (s *State) wantsReview(it *Item) bool {
	return s.Run.Rules.Reviewer != "" && it.Work != nil && it.Work.Commit != it.Reviewed && s.upForJudgement(it)
}

// reviewersFor lists who may review the item's work, best first. No agent stands
// in to pass its own.
func (s *State) reviewersFor(it *Item) []string {
	reviewers := []string{s.Run.Rules.Reviewer}
	for _, agent := range s.Run.Rules.ReviewFallback {
		if it.Turn == nil || agent != it.Turn.Agent {
			reviewers = append(reviewers, agent)
		}
	}
	return reviewers
}

// AwaitsReviewer reports whether checked work needs a review that cannot start.
// It waits outside the queue, so that it holds up no other.
func (s *State) AwaitsReviewer(it *Item) bool {
	if !s.wantsReview(it) || it.Passed == "" || it.Step == StepReview {
		return false
	}
	stop := s.Run.Stop
	return !slices.ContainsFunc(s.reviewersFor(it), s.Available) || stop != nil && (stop.Cause == AtLimit || stop.Cause == Fault)
}
