package app

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/fleet"
	"ralph/internal/project"
	"ralph/internal/sandbox"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Terms are what a run tells the user before it starts.
type Terms struct {
	Plan        string        `json:"plan"` // or whatever else the run is of
	Reading     []string      `json:"-"`    // the plan's format and counts, and then its first tasks
	Branch      string        `json:"branch"`
	Agent       string        `json:"agent"`
	AgentChosen bool          `json:"-"` // by ralph, since none was set
	Model       string        `json:"model,omitempty"`
	Reviewer    string        `json:"review,omitempty"`
	Permissions string        `json:"permissions"`
	Sandbox     bool          `json:"sandbox,omitempty"`
	Unconfined  string        `json:"unconfined,omitempty"` // what the sandbox cannot hold here, and why
	Checks      []string      `json:"checks"`
	DetectedIn  []string      `json:"detected_in,omitempty"`
	StandIn     string        `json:"-"` // the task whose checks stand in until the project has some
	Setup       []string      `json:"setup,omitempty"`
	SetupFrom   []string      `json:"-"`
	Imports     []string      `json:"-"` // the folders that PYTHONPATH names in each workspace
	Final       []string      `json:"verify_final,omitempty"`
	Parallel    int           `json:"max_parallel_turns"`
	Attempts    int           `json:"max_attempts"`
	Budget      []string      `json:"budget,omitempty"`
	Fallback    []string      `json:"fallback,omitempty"`
	Escalate    []work.Author `json:"escalate,omitempty"`
	BestOf      int           `json:"best_of,omitempty"` // 0 for one try
	Reserve     int           `json:"reserve,omitempty"`
	Remote      string        `json:"push_to,omitempty"`
	PullRequest string        `json:"pull_request,omitempty"` // where it is opened
	PushesWork  bool          `json:"push_work,omitempty"`
	Warnings    []string      `json:"warnings,omitempty"`

	DoubtsReader string `json:"doubts_review,omitempty"` // with no Reviewer, who reads the run's agent's work

	Fleet   string        `json:"fleet,omitempty"`
	Workers []fleet.Offer `json:"workers,omitempty"`
}

// Delegates reports whether the turns go to an operator.
func (t Terms) Delegates() bool { return t.Agent == agent.Operator || t.Agent == agent.OperatorStdio }

// Detected reports whether ralph found that its caller is the operator, who then
// cannot answer while it waits for the command.
func (t Terms) Detected() bool { return t.AgentChosen && t.Agent == agent.Operator }

// DescribeChecks says which checks apply to every task, and where they come from.
func (t Terms) DescribeChecks() string {
	switch {
	case len(t.Checks) == 0 && t.StandIn != "":
		return "none yet: each task's own, or else " + t.StandIn + "'s, until some are detected"
	case len(t.Checks) == 0:
		return "none, apart from a task's own verify lines"
	}
	return describeCommands(t.Checks, t.DetectedIn)
}

// DescribeSetup says how a workspace is prepared, or returns "".
func (t Terms) DescribeSetup() string { return describeCommands(t.Setup, t.SetupFrom) }

// describeCommands names a file after the last of the commands in a row that were detected from it.
func describeCommands(commands, from []string) string {
	described := slices.Clone(commands)
	for i := range min(len(commands), len(from)) {
		if i+1 == len(from) || from[i+1] != from[i] {
			described[i] += " (detected from " + from[i] + ")"
		}
	}
	return strings.Join(described, "; ")
}

// DescribeImports says what is done about an editable Python install, or returns "".
func (t Terms) DescribeImports() string {
	if len(t.Imports) == 0 {
		return ""
	}
	return "imports from each workspace, in place of your checkout (" + strings.Join(t.Imports, ", ") + ")"
}

// DescribeWorkers says what the fleet's workers offer, a line for each kind of
// them, or nothing if that is not known.
func (t Terms) DescribeWorkers() (lines []string) {
	if t.Workers == nil {
		return nil
	}
	if len(t.Workers) == 0 {
		return []string{"none yet; to add one, run this in a clone: " + fleet.Program + " worker"}
	}
	slots, names := 0, map[string][]string{}
	for _, w := range t.Workers {
		slots += w.Slots
		names[w.Capacity()] = append(names[w.Capacity()], w.Name)
	}
	for capacity, alike := range names {
		who := strings.Join(alike, ", ")
		if len(alike) > 4 {
			who = fmt.Sprintf("%s and %d like it", alike[0], len(alike)-1)
		}
		lines = append(lines, text.Line(who+": "+capacity, 200))
	}
	slices.Sort(lines)
	if t.Parallel > 1 && slots > t.Parallel { // a single job has no use for more
		lines = append(lines, fmt.Sprintf("to use all their slots, build with -j %d", slots))
	}
	return append(lines, t.unserved()...)
}

// unserved says what the build would wait for.
func (t Terms) unserved() (lines []string) {
	for _, name := range slices.Compact([]string{t.Agent, t.Reviewer}) {
		has := func(w fleet.Offer) bool { return w.Slots > 0 && slices.Contains(w.Agents, name) }
		if name != "" && name != agent.Operator && name != agent.OperatorStdio && !slices.ContainsFunc(t.Workers, has) {
			lines = append(lines, "none has the agent "+name+" yet")
		}
	}
	if len(t.Checks) > 0 && !slices.ContainsFunc(t.Workers, func(w fleet.Offer) bool { return w.CheckSlots > 0 }) {
		lines = append(lines, "none runs checks yet")
	}
	return lines
}

func describeBudget(env *project.Env) (limits []string) {
	if env.Config.MaxCost > 0 {
		limits = append(limits, fmt.Sprintf("$%.2f", env.Config.MaxCost))
	}
	if tokens := env.Flags.Budget.MaxTokens; tokens > 0 {
		limits = append(limits, fmt.Sprintf("%d tokens", tokens))
	}
	if at, _ := env.Flags.Budget.Deadline(time.Now()); !at.IsZero() {
		limits = append(limits, "until "+status.Clock(at))
	}
	return limits
}

// describeSandbox says whether a run's commands are confined, and why they or its agent's turns cannot be.
func describeSandbox(r *Run) (confined bool, obstacle string) {
	rules, cfg := r.workspaces.Sandbox(), r.env.Config
	if cfg.Sandbox == config.Off {
		return false, ""
	}
	if err := rules.Obstacle(); err != nil {
		return false, "off: " + err.Error()
	}
	program, _ := r.env.OwnAgents().Find(r.Agent) // the preflight reports an agent that is missing
	if err := sandbox.AgentObstacle(cfg, program); err != nil {
		return true, "for checks only: " + err.Error()
	}
	return true, ""
}

// DescribeSandbox says what is confined, or returns "" if the user has turned that off.
func (t Terms) DescribeSandbox() string {
	if t.Sandbox && t.Unconfined == "" {
		return "writes go only to the workspace, caches and the agent's state"
	}
	return t.Unconfined
}
