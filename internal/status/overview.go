package status

import (
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/runner"
	"ralph/internal/work"
)

// Overview is all that a dashboard shows of a plan.
type Overview struct {
	Status
	// Tasks stand in for those of Status in JSON, and are in the same order.
	Tasks []TaskOverview `json:"tasks"`
	At    time.Time      `json:"at"` // when it was taken

	// Of the current or last run.
	Run     string    `json:"run,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Elapsed float64   `json:"elapsed_seconds"`
	RunCost *float64  `json:"run_cost_usd"`
	Slots   int       `json:"max_parallel_turns"`
	Stop    string    `json:"stop,omitempty"` // why it winds down, or ended early
	Died    bool      `json:"died,omitempty"` // its process went without ending it
	Panes   bool      `json:"panes"`          // its turns run where a person can attach
	// Left is an estimate, in which people answer at once. It is nil until a turn
	// has finished, and when no build is running.
	Left *float64 `json:"left_seconds"`

	// LastBuild is as Builds has it.
	LastBuild *BuildSummary `json:"last_build,omitempty"`

	Tokens  int64  `json:"tokens"`
	Resume  string `json:"resume"` // the command that builds the plan
	Actions []Verb `json:"actions"`
	// Releases are the tasks whose work would land if the mode became auto.
	Releases []string `json:"releases"`
	Spans    []Span   `json:"spans"` // of all runs
}

// TaskOverview is how a task stands, and what can be done about it.
type TaskOverview struct {
	TaskStatus
	Step  work.StepKind `json:"step,omitempty"`  // in flight
	Doing string        `json:"doing,omitempty"` // the same in a word or two
	// Since is when its step began or, with none, when it last moved.
	Since   time.Time    `json:"since,omitzero"`
	Agent   string       `json:"agent,omitempty"`  // of its last turn
	Latest  *agent.Event `json:"latest,omitempty"` // of a turn or review that goes on
	Waits   bool         `json:"needs_person"`     // blocked or failed, and nothing but a person will move it
	Actions []Verb       `json:"actions"`

	// AwaitsBuild is set if it has been begun or sent back, and no build runs that would go on with it.
	AwaitsBuild bool      `json:"awaits_build,omitempty"`
	Failure     string    `json:"failure,omitempty"`  // the latest in a line, until it is put right
	Findings    []Finding `json:"findings,omitempty"` // that it is held for
	Rank        int       `json:"risk,omitempty"`     // its Risk
}

// Overview says how the plan stands. It reads only those events that are new
// since the project was last asked, so it suits every change.
func (v *View) Overview() (Overview, error) {
	owned := v.Running()
	t, err := v.timeline()
	if err != nil {
		return Overview{}, err
	}
	state, err := v.overlay(t.state, owned)
	if err != nil {
		return Overview{}, err
	}
	t.closeCutShort()
	o := Overview{
		Status: state.status(), At: time.Now(), Run: state.Run.ID,
		Started: t.started, Elapsed: t.latest.Sub(t.started).Seconds(),
		RunCost: state.Run.Usage.Cost, Slots: state.Run.Rules.MaxParallelTurns, Panes: state.Run.Rules.Panes,
		Tokens: state.Usage.Input + state.Usage.Output, Actions: []Verb{SetMode}, Spans: t.spans(),
		Releases: state.HeldByMode(),
	}
	o.Resume, o.Stop, o.Died = o.Status.Resume, o.Stopped, o.Crashed // which the JSON of Status leaves out
	if o.Running {
		o.Elapsed = o.At.Sub(t.started).Seconds()
		o.Left = t.secondsLeft(o.At)
	}
	if o.Running && o.Stop == "" {
		o.Actions = append(o.Actions, Stop)
	}
	t.settle(v)
	if len(t.builds) > 0 {
		o.LastBuild = &t.builds[len(t.builds)-1]
	}
	o.Tasks = make([]TaskOverview, len(o.Status.Tasks))
	for i, status := range o.Status.Tasks {
		o.Tasks[i] = t.task(status)
		if span, ok := t.open[status.ID]; ok && span.Agent != "" {
			o.Tasks[i].Latest = runner.LatestEvent(v.Project.Logs(v.Scope).Turn(span.ID))
		}
	}
	if o.Buildable() {
		o.Actions = append(o.Actions, Start)
	}
	return o, nil
}

func (t *timeline) task(status TaskStatus) TaskOverview {
	record := t.state.Tasks[status.ID]
	standing := t.state.Standing(record)
	task := TaskOverview{
		TaskStatus: status, Step: record.Doing(), Doing: doing(record, standing), Since: t.touched[record.ID],
		Waits: standing.Rests(), Actions: actionsOn(t.state, record, standing.Rests()), Rank: status.Risk(),
	}
	if span, ok := t.open[record.ID]; ok {
		task.Since = span.Start
	}
	building := t.state.Live() && !t.state.Run.Rules.Passive
	begun := record.Turn != nil || record.Failure != nil || record.Writing().Message != ""
	task.AwaitsBuild = standing.Status == core.Ready && begun && !building
	if record.Failure != nil {
		task.Failure = record.Failure.Summary
	}
	if record.Approval() == work.Due {
		task.Findings = findingsOf(record.Verdicts.Shown)
	}
	if record.Turn != nil {
		task.Agent = record.Turn.Agent
	}
	return task
}

var stepWords = map[work.StepKind]string{
	work.StepOpen: "preparing", work.StepTurn: "working", work.StepCollect: "saving", work.StepRelease: "saving",
	work.StepAmend: "commit hooks", work.StepMerge: "merging", work.StepTest: "checking", work.StepRead: "in review",
	work.StepLand: "landing", work.StepBranch: "preparing",
}

func doing(t *work.Task, standing core.Standing) string {
	switch {
	case t.Step.Unplaced():
		return "no worker"
	case t.Step == nil && standing.Status == core.Verifying:
		return "queued"
	}
	return stepWords[t.Doing()]
}
