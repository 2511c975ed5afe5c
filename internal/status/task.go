package status

import (
	"cmp"
	"fmt"
	"strings"

	"ralph/internal/core"
	"ralph/internal/text"
	"ralph/internal/work"
)

// TaskStatus is how one task stands.
type TaskStatus struct {
	ID        string        `json:"id"`
	Title     string        `json:"title"`
	State     core.Status   `json:"state"`
	Blocked   *core.Blocker `json:"blocked"`
	Cause     *work.Cause   `json:"cause"`
	Needs     []string      `json:"needs"`
	Attempts  int           `json:"attempts"`
	Commit    *string       `json:"commit"` // once it has landed
	Ref       *string       `json:"ref"`    // holds its newest unlanded work
	Work      *string       `json:"work"`   // the id of its newest unlanded work
	Question  *string       `json:"question_id,omitempty"`
	Workspace *string       `json:"workspace"`        // its folder, while it has one to itself
	Worker    string        `json:"worker,omitempty"` // the fleet's worker that runs its turn or its checks
	Cost      *float64      `json:"cost_usd"`
	Reviews   *float64      `json:"review_cost_usd"` // the part of the cost that reviewers took
	Reason    string        `json:"reason"`
	Verify    []string      `json:"verify,omitempty"`
	Next      string        `json:"next,omitempty"` // the command that would move it on

	Issue       string `json:"issue,omitempty"`        // the address of the one that it is for
	PullRequest string `json:"pull_request,omitempty"` // likewise

	Tries []TryStatus `json:"tries,omitempty"`
	Parts []string    `json:"parts,omitempty"` // that it was split into

	Evidence *work.Evidence `json:"evidence"`
	Doubts   []string       `json:"doubts"`
	Reviewed bool           `json:"reviewed"` // a reviewer has passed its work
	Suspect  bool           `json:"-"`        // it has a doubt beyond that of being unproven
	Fails    bool           `json:"-"`        // its work has failed, and nobody has changed it since
}

// DescribeEvidence is the task's evidence in a few words, or "" before it is judged.
func (t TaskStatus) DescribeEvidence() string {
	if t.Evidence == nil {
		return ""
	}
	words := string(*t.Evidence)
	if t.Suspect {
		words += ", " + text.Count(work.CountFindings(t.Doubts), "doubt")
	}
	if t.Reviewed {
		words += ", reviewed"
	}
	return words
}

// Risk says how little green checks say about the task's work, from 0 to 3. The highest is to be read first.
func (t TaskStatus) Risk() int {
	switch evidence := *cmp.Or(t.Evidence, new(work.NotCode)); {
	case evidence == work.ChangedExpectations:
		return 3
	case t.Suspect:
		return 2
	case evidence == work.Unproven:
		return 1
	}
	return 0
}

// BlockedBy reports whether that is what the task waits for.
func (t TaskStatus) BlockedBy(blocker core.Blocker) bool {
	return t.Blocked != nil && *t.Blocked == blocker
}

// ReasonBesideDiff is the reason for a face that shows the diff too, and so need not point to it.
func (t TaskStatus) ReasonBesideDiff() string { return strings.Replace(t.Reason, seeDiff(t.ID), "", 1) }

// Label is the state as text shows it.
func (t TaskStatus) Label() string {
	if t.Blocked != nil {
		return fmt.Sprintf("BLOCKED(%s)", *t.Blocked)
	}
	return string(t.State)
}

// OfTask says how a task stands, and why.
func OfTask(state *core.State, task *work.Task) TaskStatus {
	standing := state.Standing(task)
	if task.Successor != nil {
		task = &work.Task{Spec: *task.Successor}
	}
	proof := task.Proof()
	t := TaskStatus{
		ID: task.ID, Title: task.Title, Needs: append([]string{}, task.Needs...), Verify: task.Verify,
		State: standing.Status, Blocked: orNull(standing.Blocker), Cause: orNull(standing.Cause),
		Attempts: task.Attempts, Cost: task.Usage.Cost, Reviews: task.Reviews.Cost,
		Commit: orNull(task.Commit()), Ref: orNull(task.Ref),
		Work: idOrNull(task.Version()), Question: idOrNull(task.QuestionID()),
		Doubts: proof.Doubts(), Reviewed: task.Reviewed(proof),
		Tries: triesOf(state, task), Parts: task.Split.Parts,
	}
	if proof != nil {
		t.Evidence = &proof.Evidence
		t.Suspect = len(proof.Grave)+len(proof.Lesser) > 0
	}
	t.Fails = task.Failure != nil && (task.Failed() || task.Hold() == nil) && !t.BlockedBy(core.ByApproval)
	if task.Workspace != nil {
		t.Workspace = &task.Workspace.Path
	}
	if task.Step != nil && task.Step.Placed != nil {
		t.Worker = task.Step.Placed.Worker
	}
	if !task.IsTry() { // no command acts on a try
		t.Reason, t.Next = explain(state, task, standing)
	}
	return t
}

func orNull[S ~string](s S) *S {
	if s == "" {
		return nil
	}
	return &s
}

func idOrNull(id string) *string {
	if id == work.None {
		return nil
	}
	return &id
}

// Seen is what a decision is bound to when it is made on this status.
func (t TaskStatus) Seen() core.Seen {
	none := new(work.None)
	return core.Seen{Work: *cmp.Or(t.Work, none), Question: *cmp.Or(t.Question, none)}
}
