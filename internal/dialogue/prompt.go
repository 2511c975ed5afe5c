package dialogue

import (
	"os"
	"slices"
	"strings"
	"sync"

	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Dialogue is that of one run.
type Dialogue struct {
	Env *project.Env
	// Briefers add to each prompt, in their order.
	Briefers []work.Briefer
	// OwnPython says that the user's Python environment imports from the workspace.
	OwnPython bool
	// Propose, if set, adds a task to the source and returns its id, or "" if it has one like it.
	Propose func(plan.Draft) (id string, err error)
	// Splitter is nil unless the source can take the parts of a task that is too big.
	Splitter Splitter

	mu        sync.Mutex
	suggested []string
}

// Prompt is whole each time, so that it serves a fresh agent as well as a resumed one.
func (d *Dialogue) Prompt(a work.Action) (string, error) {
	instructions, err := a.Def.Instructions()
	if err != nil {
		return "", err
	}
	c := &prompt.Context{}
	t := &a.Task
	if d.OwnPython {
		c.AddCommon("Python", "The Python environment is the user's own, and already imports from this folder. "+
			"Install nothing into it: `pip install -e .` would break it for them.")
	}
	a.Def.Brief(c, a.Needs)
	notes, _ := os.ReadFile(d.Env.LivePath(project.NotesFile)) // most projects have none
	c.AddCommon("Lessons from earlier tasks", text.Tail(string(notes), 2*notesSize))
	if t.ReadOnly {
		c.Add("This task is read-only",
			"Change no files: nothing that you write is kept. Your last message is the result, so make it complete.")
	}
	if a.Def.Kind == work.PlanKind { // a build's source says this with the rest of its outbox
		c.Add("If there is nothing sound to write", "Do not make something up. Append one of these lines to the file "+
			"`.ralph-outbox` in this folder, and stop: `incomplete: WHY` if this cannot be done honestly, "+
			"or `already-done: WHY` if the files do all of it already. A person reads why.")
	}
	for _, b := range d.Briefers {
		b.Brief(c, a)
	}
	if a.Def.Kind == work.ChatKind {
		addProposal(c, t)
	} else {
		addEarlierTurns(c, a)
	}
	addConflicts(c, t)
	said := strings.Join(t.EarlierRemarks(), "\n\n")
	if a.Def.Kind == work.ChatKind { // a conversation moves on, while each word to a task still holds
		said = text.Tail(said, 2*work.EvidenceSize)
	}
	c.Add("What the user has said before", said)
	if remark := t.Remark(); remark != "" {
		c.Add("From the user, now", remark,
			"This comes first, even where it differs from the task or from the instructions below.")
	}
	return c.Then(instructions), nil
}

// addProposal is addEarlierTurns for work that a person judges, and that never lands.
func addProposal(c work.Prompt, t *work.Task) {
	if t.Work != nil {
		c.Add("The proposal so far", "Your earlier changes are in this folder, and are not yet in the user's files: "+
			"see `git status` and `git diff HEAD`. Carry on from them.")
	}
	addOmissions(c, t)
	if f := t.Failure; f != nil {
		c.Add("What last went wrong", "In short: "+f.Summary+".", prompt.Fence(text.Tail(f.Output, work.EvidenceSize)),
			"If a test seems wrong, tell the user, and leave it as it is.")
	}
}

func addEarlierTurns(c work.Prompt, a work.Action) {
	t := &a.Task
	if t.MayNotChange {
		c.Add("A change may not be needed", "If the task turns out to need no change, make none and say why.")
	}
	if t.Work != nil {
		c.Add("Work so far", "An earlier turn's work on this task is in this folder, on top of the latest commit: "+
			"see `git diff HEAD`. Carry on from it.")
	}
	if t.Repeats.Afresh {
		c.Add("Start afresh", "The last two attempts ended with the same files and the same failure. Do not go on in "+
			"that way: read the task again, and take another approach, discarding any of the work so far.")
	}
	addOmissions(c, t)
	if t.LeftOut.PlanEdit {
		c.Add("The plan is not yours to edit",
			"An earlier turn's edits to the plan were left out. ralph ticks the task when it lands.")
	}
	if t.GaveUp != "" {
		c.Add("An earlier turn gave up", "A person has read its reason, and wants the task tried again:",
			prompt.Fence(t.GaveUp))
	}
	addTried(c, a)
	if f := t.Failure; f != nil {
		before, advice := "", ""
		if f.Preexisting {
			before = "This check already failed before the task, without your work. It still has to pass for the work to land."
		}
		if f.Race && !f.Conflict {
			before = "Your work did not fail this on the commit that it began on. It fails together with newer work, " +
				"which is now in HEAD: see `git log`. Make the two fit, and keep what the newer work does."
		}
		if f.Carried {
			before = strings.TrimSpace(before + " " + carriedAdvice)
		}
		if a.Def.Kind == work.BuildKind && !f.Conflict {
			advice = repairAdvice
		}
		c.Add("Why the last attempt did not land", "In short: "+f.Summary+".", before,
			prompt.Fence(text.Tail(f.Output, work.EvidenceSize)), advice)
	}
}

// addTried is for an agent or a model that takes a task over, and so remembers none of its attempts.
func addTried(c work.Prompt, a work.Action) {
	own, tried := work.Author{Agent: a.Agent, Model: a.Model}, a.Task.Tried
	if !slices.ContainsFunc(tried, func(t work.Tried) bool { return t.Author != own }) {
		return
	}
	paragraphs := []string{"These attempts failed, oldest first. Keep only what is sound of their work."}
	for i, t := range tried {
		paragraphs = append(paragraphs, "## By "+t.String(), prompt.Fence(text.Clean(t.Words)),
			"It failed: "+t.Failure.Summary+".")
		if i < len(tried)-1 || a.Task.Failure == nil { // the last one's output follows in full
			paragraphs = append(paragraphs, prompt.Fence(text.Clean(t.Failure.Output)))
		}
	}
	c.Add("What has been tried", paragraphs...)
}

// carriedAdvice explains the gaps in the task's side of a conflict, and keeps an agent from filling them.
const carriedAdvice = "This task began on another task's work, which was then sent back. HEAD has what landed " +
	"instead, and the refused lines and files have been taken out of this task's side of any conflict. " +
	"Fit this task's own changes to HEAD, and put back nothing of the other task's that HEAD lacks."

// repairAdvice goes with a failure, since that is when an agent is most tempted to change the test.
const repairAdvice = "Find the cause, and mend that. A test that seems wrong is to be reported, not changed, " +
	"unless the task itself asks for other behaviour. To report one, or if you see no honest way to finish, " +
	"append `incomplete: WHY` to `.ralph-outbox` and stop. That is a good answer, and your work is kept."

func addConflicts(c work.Prompt, t *work.Task) {
	if t.Workspace == nil || len(t.Workspace.Conflicts) == 0 || t.Work == nil {
		return
	}
	c.Add("Conflicts to resolve", "Newer commits changed the same places as this task, in the files below. "+
		"Between the markers, the branch's side comes first and this task's second. "+
		"Edit each file so that both purposes are served and no marker is left.",
		prompt.Fence(strings.Join(t.Workspace.Conflicts, "\n")),
		"A file with no markers is binary, or one side deleted it. The branch's side is in HEAD and this task's in commit "+
			t.Work.Commit+". If the right thing is to keep such a file as it is here, "+
			"append the line `keep: FILE` to `.ralph-outbox`.")
}

var omissionAdvice = map[work.OmissionKind]string{
	work.OmittedIgnored: "Git ignores these new files, so they would not land. If they are source, " +
		"change the ignore rule or `git add -f` them. If they are build output, leave them.",
	work.OmittedSurplus: "Git ignores these files, so they would not land. They have been taken out.",
	work.OmittedLink: "These links pointed into the user's checkout or a workspace, where nobody else could " +
		"follow them. They have been taken out. Do without them.",
	work.OmittedNested: "This folder was a git repository or worktree of its own, and has been taken out. " +
		"If its files belong to the task, put them in this folder as plain files.",
	work.OmittedBranch: "These files were changed on a branch that is not checked out, so they would not land. " +
		"If they belong to the task, bring them into this folder.",
	work.OmittedSubmodule: "Changes inside this submodule belong to another repository, so they cannot land. " +
		"They have been taken out. Do the task without them, or ask.",
}

func addOmissions(c work.Prompt, t *work.Task) {
	var paragraphs []string
	for _, o := range t.LeftOut.Omitted {
		if advice := omissionAdvice[o.Kind]; advice != "" {
			if o.Kind == work.OmittedSurplus {
				advice += " If you need any, copy it from " + o.Ref + "."
			} else if o.Tree != "" && o.Kind != work.OmittedIgnored {
				advice += " Git has what was there as the tree " + o.Tree + "."
			}
			paragraphs = append(paragraphs, advice, prompt.Fence(strings.Join(o.Paths, "\n")))
		}
	}
	c.Add("What was left out of the work", paragraphs...)
}
