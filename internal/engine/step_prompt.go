package engine

import (
	"fmt"
	"os"
	"strings"

	"ralph/internal/core"
	"ralph/internal/prompt"
	"ralph/internal/text"
)

// evidenceSize bounds the output that is kept of a failure, and shown to the agent.
const evidenceSize = 8 << 10

// promptFor writes the prompt for an item's next turn. It is whole each time,
// so that it serves a fresh agent as well as a resumed one.
func (r *Run) promptFor(def item, it *core.Item) (string, error) {
	instructions, err := def.instructions()
	if err != nil {
		return "", err
	}
	var c prompt.Context
	if len(r.Imports) > 0 {
		c.AddCommon("Python", "The Python environment is the user's own, and already imports from this folder. Install nothing into it: `pip install -e .` would break it for them.")
	}
	def.brief(&c, r.state)
	notes, _ := os.ReadFile(r.livePath(notesFile)) // most projects have none
	c.AddCommon("Lessons from earlier tasks", text.Tail(string(notes), 2*notesSize))

	commands := commandsOf(r.checksFor(def, r.state.Tip))
	if it.ReadOnly {
		c.Add("This task is read-only", "Change no files: nothing that you write is kept. Your last message is the result, so make it complete.")
	}
	if def.kind == chatKind {
		addSitting(&c, it, commands)
	} else {
		r.addGuard(&c, it)
		addTask(&c, it, commands)
	}
	addConflicts(&c, it)
	c.Add("What the user has said before", text.Tail(strings.Join(it.Remarks, "\n\n"), 2*evidenceSize))
	if it.Message != "" {
		c.Add("From the user, now", it.Remark(), "This comes first, even where it differs from the task or from the instructions below.")
	}
	return c.Then(instructions), nil
}

// promptFile reads a prompt at each turn, so that an edit applies in mid-run.
func (p *Project) promptFile(name string) func() (string, error) {
	return func() (string, error) { return prompt.Instructions(p.Repo.Checkout, name) }
}

func addProtocol(c *prompt.Context) { c.AddCommon("How ralph works", prompt.Protocol) }

// addSitting is addTask for work that a person judges, and that never lands.
func addSitting(c *prompt.Context, it *core.Item, checks []string) {
	if len(checks) > 0 {
		c.Add("The checks", "ralph runs these on a proposal, and tells the user whether they pass:", prompt.Fence(strings.Join(checks, "\n")))
	}
	if it.Work != nil {
		c.Add("The proposal so far", "Your earlier changes are in this folder, and are not yet in the user's files: see `git status` and `git diff HEAD`. Carry on from them.")
	}
	addOmissions(c, it)
	if f := it.Failure; f != nil {
		c.Add("What last went wrong", fmt.Sprintf("In short: %s.", f.Summary), prompt.Fence(text.Tail(f.Output, evidenceSize)))
	}
}

// addTask tells the agent what lets its work land, and what came of earlier turns.
func addTask(c *prompt.Context, it *core.Item, checks []string) {
	if len(checks) > 0 && !it.ReadOnly {
		c.AddCommon("The checks", "Your work lands only if each of these exits 0, in a fresh checkout that has none of your ignored files:", prompt.Fence(strings.Join(checks, "\n")))
	}
	if it.MayNotChange {
		c.Add("A change may not be needed", "If the task turns out to need no change, make none and say why.")
	}
	if it.Work != nil {
		c.Add("Work so far", "An earlier turn's work on this task is in this folder, on top of the latest commit: see `git diff HEAD`. Carry on from it.")
	}
	if it.Afresh {
		c.Add("Start afresh", "The last two attempts ended with the same files and the same failure. Do not go on in that way: read the task again, and take another approach, discarding any of the work so far.")
	}
	addOmissions(c, it)
	if it.PlanEdit {
		c.Add("The plan is not yours to edit", "An earlier turn's edits to the plan were left out. ralph ticks the task when it lands.")
	}
	if f := it.Failure; f != nil {
		before := ""
		if f.Preexisting {
			before = "This check already failed before the task, without your work. It still has to pass for the work to land."
		}
		c.Add("Why the last attempt did not land", fmt.Sprintf("In short: %s.", f.Summary), before, prompt.Fence(text.Tail(f.Output, evidenceSize)))
	}
}

func addConflicts(c *prompt.Context, it *core.Item) {
	if it.Desk != nil && len(it.Desk.Conflicts) > 0 && it.Work != nil {
		c.Add("Conflicts to resolve", "Newer commits changed the same places as this task, in the files below. Between the markers, the branch's side comes first "+
			"and this task's second. Edit each file so that both purposes are served and no marker is left.",
			prompt.Fence(strings.Join(it.Desk.Conflicts, "\n")),
			"A file with no markers is binary, or one side deleted it. The branch's side is in HEAD and this task's in commit "+it.Work.Commit+". "+
				"If the right thing is to keep such a file as it is here, append the line `keep: FILE` to `.ralph-outbox`.")
	}
}

var omissionAdvice = map[core.OmissionKind]string{
	core.OmittedIgnored: "Git ignores these new files, so they would not land. If they are source, change the ignore rule or " +
		"`git add -f` them. If they are build output, leave them.",
	core.OmittedLink: "These links pointed into the user's checkout or a workspace, where nobody else could follow them. " +
		"They have been taken out. Do without them.",
	core.OmittedNested: "This folder was a git repository or worktree of its own, and has been taken out. If its files " +
		"belong to the task, put them in this folder as plain files.",
	core.OmittedBranch: "These files were changed on a branch that is not checked out, so they would not land. " +
		"If they belong to the task, bring them into this folder.",
	core.OmittedSubmodule: "Changes inside this submodule belong to another repository, so they cannot land. They have been " +
		"taken out. Do the task without them, or ask.",
}

func addOmissions(c *prompt.Context, it *core.Item) {
	var paragraphs []string
	for _, o := range it.Omitted {
		if advice := omissionAdvice[o.Kind]; advice != "" {
			if o.Tree != "" && o.Kind != core.OmittedIgnored {
				advice += " Git has what was there as the tree " + o.Tree + "."
			}
			paragraphs = append(paragraphs, advice, prompt.Fence(strings.Join(o.Paths, "\n")))
		}
	}
	c.Add("What was left out of the work", paragraphs...)
}
