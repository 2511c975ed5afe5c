package work

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Decision is the kind of a verdict.
type Decision string

// The decisions.
const (
	Pass          Decision = "pass"
	SendBack      Decision = "send_back"     // to the agent, with a Failure; it costs an attempt
	HoldForPerson Decision = "hold"          // with Findings, until approval; a Hold is another thing
	CouldNotRun   Decision = "could_not_run" // the judge is asked again; with a Failure, only so many times
)

// Verdict is what a judge says.
type Verdict struct {
	Decision Decision `json:"decision"`
	Failure  *Failure `json:"failure,omitempty"`
	Findings []string `json:"findings,omitempty"` // each starts with a file, and perhaps a line
	Secrets  []string `json:"secrets,omitempty"`  // the files among them that no agent may see

	Amendment // only at StepAmend

	Proof  *Proof `json:"proof,omitempty"`  // only at StepTest
	Unread bool   `json:"unread,omitempty"` // it is a pass only in that the reviewer gave no answer
	// Turn is set by a judge that has run an agent, so that the cost and any limit are counted.
	Turn *Outcome `json:"turn,omitempty"`
}

// Amendment is what a judge has rewritten.
type Amendment struct {
	Work    *Work  `json:"work,omitempty"`
	Ref     string `json:"ref,omitempty"`
	Message string `json:"message,omitempty"` // of the commit
}

// SendBackIf sends work back for a failure, and passes it for nil. A denial says nothing of the work.
func SendBackIf(f *Failure) Verdict {
	if f == nil {
		return Verdict{Decision: Pass}
	}
	if f.Denied {
		return Verdict{Decision: CouldNotRun, Failure: f}
	}
	return Verdict{Decision: SendBack, Failure: f}
}

// HoldIf holds work for some findings, and passes it for none.
func HoldIf(findings []string) Verdict {
	if len(findings) == 0 {
		return Verdict{Decision: Pass}
	}
	return Verdict{Decision: HoldForPerson, Findings: findings}
}

// Failure is the evidence against an attempt.
type Failure struct {
	Summary     string `json:"summary"`
	Output      string `json:"output,omitempty"`
	Preexisting bool   `json:"preexisting,omitempty"` // it fails without the work too
	Conflict    bool   `json:"conflict,omitempty"`    // the work does not merge, or has conflict markers
	Race        bool   `json:"race,omitempty"`        // newer work is the cause: without that it merges, or passes
	Carried     bool   `json:"carried,omitempty"`     // it was begun on work that was then sent back
	Denied      bool   `json:"denied,omitempty"`      // the sandbox is the cause, and not the work
}

// The bounds on what the journal keeps, and an agent is shown, of one verdict.
const (
	EvidenceSize = 8 << 10
	FindingsKept = 20
	mostShown    = 200 // of the findings or doubts that a person decides on
)

const moreFindings = "and %d more"

// Bounded returns as many findings as a person is shown, and then the number of the rest.
func Bounded(findings []string) []string {
	if len(findings) <= mostShown {
		return findings
	}
	return append(findings[:mostShown:mostShown], fmt.Sprintf(moreFindings, len(findings)-mostShown))
}

// CountFindings counts those that were cut from a list too.
func CountFindings(findings []string) (n int) {
	for _, finding := range findings {
		stands := 1
		_, _ = fmt.Sscanf(finding, moreFindings, &stands) // any other line is one finding
		n += stands
	}
	return n
}

// FirstFew returns as much of a list as is kept.
func FirstFew[T any](all []T) []T { return all[:min(len(all), FindingsKept)] }

// Verdicts are those that still stand for a task's work.
type Verdicts struct {
	Amended *Verdict `json:"amended,omitempty"`
	Tested  Passed   `json:"tested,omitzero"` // the last tree to get through StepTest
	Read    Passed   `json:"read,omitzero"`   // the last work to get through StepRead
	Proof   *Proof   `json:"proof,omitempty"` // the last that owes no run
	Size    int      `json:"size,omitempty"`  // that of its last candidate

	AmendedOn string `json:"amended_on,omitempty"` // the Under of the step that gave Amended

	Shown    []string `json:"shown,omitempty"`    // the findings that the task waits with, or last did
	Cleared  []string `json:"cleared,omitempty"`  // those that were on show when a person approved
	Approved string   `json:"approved,omitempty"` // the version that an approval is for; "" for any
	Redone   string   `json:"redone,omitempty"`   // work that has landed once, and so is past all findings

	Breakdowns int      `json:"breakdowns,omitempty"` // how often in a row a judge could not run
	BrokeAt    StepKind `json:"broke_at,omitempty"`
}

// Passed is a verdict of Pass or HoldForPerson, and what it was on.
type Passed struct {
	On       string   `json:"on"`
	Findings []string `json:"findings,omitempty"`
	Unread   bool     `json:"unread,omitempty"`
}

// Findings returns all that the judges hold the task's candidate for.
func (t *Task) Findings() []string {
	v, all := t.Verdicts, t.Candidate.Findings
	if t.Undoing() {
		return all
	}
	if v.Amended != nil {
		all = slices.Concat(all, v.Amended.Findings)
	}
	if v.Tested.On == t.Candidate.Tree {
		all = slices.Concat(all, v.Tested.Findings)
	}
	if v.Read.On == t.Judged() {
		all = slices.Concat(all, v.Read.Findings)
	}
	if p := t.Candidate.Proof; p != nil && !t.Reviewed(p) {
		all = slices.Concat(all, p.Grave)
	}
	return all
}

// AsReview reads the verdict of an agent that was asked to end with a line that says it.
func (o Outcome) AsReview() Verdict {
	const pass, fail = "VERDICT: PASS", "VERDICT: FAIL"
	words := strings.TrimSpace(o.Text)
	last := strings.LastIndexByte(words, '\n') + 1
	line := strings.ToUpper(strings.Trim(strings.ReplaceAll(words[last:], "*", ""), " \t`."))
	v := Verdict{Decision: CouldNotRun}
	switch {
	case o.Ending == Errored:
		v.Failure = &Failure{Summary: "the reviewer failed: " + o.Error, Output: o.Text}
	case o.Ending != Finished:
	case line == pass:
		v.Decision = Pass
	case line == fail:
		v = SendBackIf(&Failure{Summary: "the reviewer asks for changes", Output: strings.TrimSpace(words[:last])})
	default:
		v = SendBackIf(&Failure{Summary: "the reviewer did not end with " + pass, Output: words})
	}
	v.Turn = &o
	return v
}

// Then returns the verdict of two judges together, of whom the first let the work through.
func (v Verdict) Then(next Verdict) Verdict {
	if next.Decision != Pass {
		v.Decision, v.Failure = next.Decision, next.Failure
	}
	v.Findings, v.Secrets = slices.Concat(v.Findings, next.Findings), slices.Concat(v.Secrets, next.Secrets)
	v.Work, v.Ref, v.Message = cmp.Or(next.Work, v.Work), cmp.Or(next.Ref, v.Ref), cmp.Or(next.Message, v.Message)
	if v.Turn != nil && next.Turn != nil {
		next.Turn.Usage = next.Turn.Usage.Plus(v.Turn.Usage)
	}
	v.Turn, v.Proof, v.Unread = cmp.Or(next.Turn, v.Turn), cmp.Or(next.Proof, v.Proof), v.Unread || next.Unread
	return v
}

// FindingsCleared reports whether the approval covers all the findings on the candidate.
func (t *Task) FindingsCleared() bool {
	if t.Work != nil && t.Work.Commit == t.Verdicts.Redone {
		return true
	}
	covered := slices.Clone(t.Verdicts.Cleared)
	for _, finding := range t.Findings() {
		i := slices.IndexFunc(covered, func(seen string) bool { return onAnyLine(seen) == onAnyLine(finding) })
		if i < 0 {
			return false
		}
		covered = slices.Delete(covered, i, i+1)
	}
	return true
}

// onAnyLine drops a finding's line number, which moves with the branch.
func onAnyLine(finding string) string {
	place, what, _ := strings.Cut(finding, ": ")
	if file, numbered := strings.CutSuffix(strings.TrimRight(place, "0123456789"), ":"); numbered {
		return file + ": " + what
	}
	return finding
}
