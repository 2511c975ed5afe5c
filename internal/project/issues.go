package project

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"ralph/internal/core"
	"ralph/internal/mask"
	"ralph/internal/work"
)

// IssueBranch names the first of an issue's branches.
func IssueBranch(number int) string { return "ralph/" + IssueID(number) }

// DefineIssues returns the tasks of a build of issues, each on its issue's branch. Those of begun issues start first.
func DefineIssues(p *Project, pulls []Pull, h work.History) (defs []work.Definition) {
	for _, pull := range pulls {
		issue := pull.Issue
		if issue.LongGone() {
			continue
		}
		for _, def := range p.DefinePull(pull, h) {
			def.Branch, def.Ahead, def.Waits = cmp.Or(pull.Branch, IssueBranch(issue.Number)), pull.Number != 0, issue.Trouble
			if pull.Branch == "" && issue.Blockers != "" {
				def.Waits = "needs " + issue.Blockers
			} else if pull.Branch != "" {
				def.Priority = 1
			}
			if pull.Branch != "" && h.Tasks[def.ID] == nil {
				if def.Earlier = earlier(p, issue, def.ID); def.Earlier != nil && def.Earlier.Phase.Commit != "" {
					def.Mark = work.Done
				}
			}
			defs = append(defs, def)
		}
	}
	return defs
}

// earlier returns what became of a task under the issue's former label, or in the scope that the issue once had.
func earlier(p *Project, issue Issue, id string) *work.Record {
	for _, s := range []Scope{p.ScopeOf(IssuesKind, IssuesName(issue.Former)), p.Pulls.OfIssue(issue.Number)} {
		if state, err := p.Load(s); err == nil && state.Tasks[id] != nil {
			state.Apply(core.Disowned{})
			return work.RecordOf(state.Tasks[id])
		}
	}
	return nil
}

// FollowUpsDir has a file for each follow-up, since any process may add one and only a build may save a Pull.
func (p Pulls) FollowUpsDir() string { return filepath.Join(p.Dir, "follow-ups") }

func (p Pulls) followUp(issue, nth int) (id, file string) {
	id = fmt.Sprint(IssueID(issue), "-", FromPerson, "-", nth)
	return id, filepath.Join(p.FollowUpsDir(), fmt.Sprint(p.OfIssue(issue).Slug(), "-", nth, ".json"))
}

// FollowUp leaves one more task for an issue, and returns its id.
func (p Pulls) FollowUp(issue int, t PullTask) (id string, err error) {
	data, err := json.Marshal(t)
	if err := cmp.Or(err, os.MkdirAll(p.FollowUpsDir(), 0o700)); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(p.Dir, "draft-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.Write(mask.JSON(data))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return "", err
	}
	for nth := 1; ; nth++ {
		id, file := p.followUp(issue, nth)
		if err := os.Link(draft.Name(), file); !errors.Is(err, fs.ErrExist) {
			return id, err
		}
	}
}

// AddFollowUps adds to an issue's tasks those that FollowUp has left since, and reports whether there were any.
func (p Pulls) AddFollowUps(pull *Pull) (added bool) {
	for pull.Issue.Number != 0 {
		var t PullTask
		id, file := p.followUp(pull.Issue.Number, pull.Issue.Told+1)
		if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &t) != nil {
			break
		}
		t.ID, t.Cause = id, FromPerson
		pull.Tasks, pull.Issue.Told, added = append(pull.Tasks, t), pull.Issue.Told+1, true
	}
	return added
}
