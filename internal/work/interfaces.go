// Package work has the nouns that all of ralph shares, and the five interfaces
// through which the engine does everything. It imports nothing of ours.
//
// The engine calls an interface's methods for several tasks at once, except
// where one says otherwise.
package work

import (
	"context"
	"errors"
	"slices"
)

// A Source says what tasks there are. Only the loop calls it.
type Source interface {
	// Kind keeps its history apart from that of other kinds of source. It is stored.
	Kind() string
	// Tasks returns them as they stand, and whether they differ from the last
	// answer. After an error, the run goes on with whatever it returns.
	// A later call may change marks and needs in that slice, but puts no other task in a task's place.
	Tasks(History) (tasks []Definition, changed bool, err error)
	// Watched names the folders in which a change can change the tasks.
	Watched() []string
}

// History is what a source may know of its run. It must not keep or change it.
type History struct {
	Tip      string
	Order    []string
	Tasks    map[string]*Task
	Stopping bool
	// Setback, if set, says why no task is to have its first turn for now, unless it is Ahead.
	Setback string
}

// Workspaces gives a task a folder, and saves what was written there.
type Workspaces interface {
	// Open lays out the task's work on top of the action's Onto.
	Open(context.Context, Action) (Workspace, error)
	// Collect saves the task's workspace under refs/ralph/.
	Collect(context.Context, Task) (Snapshot, error)
	// Release gives up the task's workspace, which has been collected.
	Release(context.Context, Task) error
}

// An Executor is a place where turns run.
type Executor interface {
	// Name is stored with each turn, so that a later run finds it again.
	Name() string
	// Takes reports whether it runs an agent's turns. The first that does gets them.
	Takes(agent string) bool
	// Ready returns why such a turn could not start, or nil.
	Ready(agent string) error
	// Outlives reports whether a turn goes on when its run dies.
	Outlives() bool
	// Run starts a turn under the action's ID or, if the action is Resumed,
	// attaches to it. Ending ctx cancels it. The work is then in the task's workspace.
	Run(context.Context, Action) TurnResult
}

// ExecutorFor returns the first executor that takes an agent. The last of a run's takes any.
func ExecutorFor(all []Executor, agent string) Executor {
	return all[slices.IndexFunc(all, func(x Executor) bool { return x.Takes(agent) })]
}

// A Judge decides whether a candidate may land.
type Judge interface {
	// Step says when it is asked: at StepAmend, StepMerge, StepTest or StepRead.
	Step() StepKind
	// Judge returns an error if no task could be judged. That stops the run, and costs no attempt.
	Judge(context.Context, Action) (Verdict, error)
}

// A judge may be any of these too.
type (
	// A Briefer has something to tell an agent before its turn.
	Briefer interface{ Brief(Prompt, Action) }
	// A Preflighter can tell before a turn is paid for that it could not judge the open tasks.
	Preflighter interface {
		Preflight(ctx context.Context, open []Definition) error
	}
	// A Versioned judge has rules. When its version changes, its earlier verdicts no longer stand.
	Versioned interface{ Version() string }
	// A Concurrent judge may start with its step. Its verdict still counts in its order.
	Concurrent interface{ Concurrent(Action) bool }
)

// A Target is where work lands.
type Target interface {
	// Tip returns the commit that work starts from. Only the loop calls it.
	Tip() (string, error)
	// Candidate merges the task's work onto the action's Onto. A conflict is its Failure.
	Candidate(Action) (Candidate, error)
	// Deliver lands the task's candidate, and is safe to repeat after a crash.
	// After ErrMoved or a *Hold it has changed nothing.
	Deliver(context.Context, Action) error
	// Obstructed reports whether what held a candidate up is still there.
	Obstructed(Candidate) bool
}

// Branches is a Target on which each task lands on the branch that it names.
type Branches interface {
	// TipOf returns "" while a branch is not ready for work. Only the loop calls it.
	TipOf(branch string) (string, error)
	// Prepare makes a task's branch ready. If it cannot, the source then has the task closed, or says why it waits.
	Prepare(context.Context, Action) error
}

// ErrMoved means that the target's tip is no longer the one that a candidate was built on.
var ErrMoved = errors.New("the target has moved")

// A Prompt takes the sections of what an agent is told. It drops one that is empty.
type Prompt interface {
	Add(heading string, paragraphs ...string)
	// AddCommon is for a section that other tasks get too.
	AddCommon(heading string, paragraphs ...string)
}
