package app

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/notify"
	"ralph/internal/project"
	"ralph/internal/work"
)

// host is the engine's Host and Observer: all that goes on before, beside and after the loop.
type host struct {
	Observer
	run      *Run
	notifier *notify.Notifier // nil if nobody is to be told
	landed   []string
}

func (h *host) Event(state *core.State, e core.Event) {
	if landed, ok := e.(core.Landed); ok {
		h.landed = append(h.landed, landed.Task)
		if pusher := h.run.publisher.pusher; pusher != nil {
			pusher.Request()
		}
	}
	h.Observer.Event(state, e)
}

func (h *host) Fault() error {
	_, full := h.run.env.FreeDisk(project.DiskToGoOn)
	return errors.Join(full, h.run.fleet.Fault())
}

func (h *host) Presence(state *core.State) (events []core.Event, watch []string) {
	panes := h.run.env.Panes(h.run.env.Scope)
	if state.Run.Rules.Panes {
		for t := range state.Active() {
			if t.Workspace != nil {
				watch = append(watch, panes.Dir, panes.Of(t.ID).Dir)
			}
		}
	}
	return panes.Presence(state), watch
}

// Refusal is mostly for a passive run, which was only made sure to have checks for the task that it was started for.
func (h *host) Refusal(intent core.Intent) error {
	env := h.run.env
	if _, sends := intent.(core.Send); env.KindOf(env.Scope) == project.IssuesKind && (env.Passive() || !sends) {
		if _, err := branchOfIssue(env.Project, env.Flags, intent); err != nil {
			return err
		}
	}
	switch intent.(type) {
	case core.Send, core.Verify, core.Approve:
		if state := h.run.owned.State; h.run.env.Passive() {
			var all []work.Definition
			for _, id := range state.Order {
				all = append(all, work.Definition{Spec: state.Tasks[id].Spec})
			}
			return withoutFlags(h.run.checks.List.RefuseUnchecked(all, openOf(all, core.TaskOf(intent))))
		}
	}
	return nil
}

// mayCall reports whether the run could give an agent a turn or a review.
func (h *host) mayCall(agent string) bool {
	r := h.run
	return slices.Contains(slices.Concat([]string{r.Agent, r.Reviewer}, r.Fallback, r.readers), agent) ||
		slices.ContainsFunc(r.Escalate, func(a work.Author) bool { return a.Agent == agent }) ||
		slices.ContainsFunc(r.openTasks(), func(t work.Definition) bool { return t.Agent == agent })
}

func (h *host) Recorded(state *core.State) {
	if h.notifier != nil {
		h.notifier.Look()
	}
	if sender := h.run.publisher.sender; sender != nil {
		sender.Offer(state)
	}
	if follower := h.run.forge.follower; follower != nil {
		follower.Offer(state)
	}
	h.warm(state)
}

// warm makes the workspaces that checks will need, and those of the turns that
// start while the last ones' work is checked. It acts when every slot has an agent at work.
func (h *host) warm(state *core.State) {
	ws, rules, turns, tip := h.run.workspaces, state.Run.Rules, 0, ""
	if ws.IsWarm() || rules.Shared || rules.Unchecked {
		return
	}
	for t := range state.Active() {
		if t.Doing() == work.StepTurn {
			turns, tip = turns+1, state.Task(t.ID).Tip()
		}
	}
	if turns < rules.MaxParallelTurns {
		return
	}
	tasks, checks := 0, min(turns, rules.MaxParallelChecks)
	if waves := state.Waves(); len(waves) > 0 {
		tasks = min(len(waves[0]), turns+checks)
	}
	if h.run.env.Runner == config.Temporal {
		checks = 0
	}
	ws.Warm(tip, tasks, checks)
}

// stayAwake holds off idle sleep on macOS, until release is called or ralph dies.
func stayAwake() (release func()) {
	cmd := exec.Command("/usr/bin/caffeinate", "-i", "-w", strconv.Itoa(os.Getpid()))
	if runtime.GOOS != "darwin" || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}
