package phase

import (
	"slices"

	"ralph/internal/work"
)

// NoteRepeat compares a failed attempt with the one before. Each turn starts from
// the work so far, so one that ends with the same diff leaves the same Work.
func NoteRepeat(t *work.Task, f work.Failure) {
	if t.Turn == nil {
		return
	}
	try, r := f.Summary, &t.Repeats
	if t.Work != nil {
		try += " in " + t.Work.Commit
	}
	if r.Afresh = try == r.LastTry; r.Afresh {
		r.Agents = slices.DeleteFunc(slices.Clone(r.Agents), func(agent string) bool { return agent == t.Turn.Agent })
		r.Agents = append(r.Agents, t.Turn.Agent)
	}
	r.LastTry = try
}

// NoteTried keeps a failed attempt for whoever takes the task over.
func NoteTried(t *work.Task, f work.Failure) {
	if t.Turn != nil && t.Attempts > 0 {
		t.Tried = work.WithTried(t.Tried, t.Turn, f)
	}
}

// NoteProof has the candidate built again if its message says otherwise. That changes no file, so its pass stands.
func NoteProof(t *work.Task, p *work.Proof) {
	if p == nil {
		return
	}
	if t.Verdicts.Proof = p; p.Agrees(t.Candidate.Proof) {
		t.Candidate.Proof = p
	} else {
		t.Candidate = nil
	}
}

// NoteReworded marks the candidates that stand on a commit whose message is to change.
func NoteReworded(tasks map[string]*work.Task, queue []string, commit string) {
	for _, id := range queue {
		if c := tasks[id].Candidate; c != nil && c.Onto == commit && c.Failure == nil {
			c.Reworded, commit = true, c.Commit
		}
	}
}

// NoteOmitted takes in a snapshot's omissions, and reports whether a submodule has edits that were not known.
func NoteOmitted(t *work.Task, found []work.Omission) (newInSubmodule bool) {
	if t.MidTurn() {
		found = slices.Concat(found, t.Turn.Omitted)
	}
	// A workspace that was laid out again lacks them, and the agent is yet to hear of them.
	if t.ReadOnly || len(found) == 0 && !t.MidTurn() {
		return false
	}
	known := t.LeftOut.Omitted
	t.LeftOut.Omitted = found
	return slices.ContainsFunc(t.OmittedAs(work.OmittedSubmodule), func(o work.Omission) bool {
		return !slices.ContainsFunc(known, func(other work.Omission) bool { return other.Ref == o.Ref })
	})
}
