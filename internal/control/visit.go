package control

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"ralph/internal/agent"
	"ralph/internal/app"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/pane"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/talk"
	"ralph/internal/work"
)

// reserve keeps ralph from working on a task until release is called, and lays its
// workspace out.
func (c Control) reserve(ctx context.Context, id string) (t work.Task, release func(), err error) {
	if _, err := c.Task(id); err != nil {
		return t, nil, err
	}
	visitor, err := c.Panes(c.Scope).Of(id).Visit()
	if err != nil {
		return t, nil, err
	}
	release = func() { _ = visitor.Close() }
	driven, err := c.Drive(ctx, nil, core.Visit{On: core.On{Task: id}}, showNothing)
	if err == nil && driven.Record.Workspace == nil {
		err = fmt.Errorf("%s has no workspace: %s", id, driven.Task.Reason)
	}
	if err != nil {
		release()
	}
	return driven.Record, release, err
}

// handBack saves what a person has done in a task's workspace, unless they
// still hold it or its agent is at work.
func (c Control) handBack(ctx context.Context, id string) error {
	state, err := c.Now()
	if err != nil {
		return err
	}
	if t := state.Tasks[id]; t.Occupied || t.Workspace == nil || t.Doing() == work.StepTurn {
		return nil
	}
	_, err = c.Drive(context.WithoutCancel(ctx), nil, core.Presence{On: core.On{Task: id}}, showNothing)
	return err
}

// Visit lends a person the task's workspace for as long as use takes, and then saves their edits.
func (c Control) Visit(ctx context.Context, id string, use func(dir string) error) error {
	t, release, err := c.reserve(ctx, id)
	if err != nil {
		return err
	}
	err = use(t.Workspace.Path)
	release()
	return errors.Join(err, c.handBack(ctx, id))
}

// Attach puts the terminal on a task's pane: with no id, that of a running task.
// It returns the task's id once the person has left, or "" if it has only
// switched their tmux client there.
func (c Control) Attach(ctx context.Context, id string) (left string, err error) {
	state, err := c.Now()
	if err != nil {
		return "", err
	}
	if id == "" {
		if id = busiestPane(c.Panes(c.Scope), state.State); id == "" {
			return "", errors.New("no task has a pane open; name one: ralph attach TASK")
		}
	}
	release, err := c.readyPane(ctx, state, id)
	if err != nil {
		return "", err
	}
	// From then on their client holds the task, for just as long as it is on that window.
	switched, err := c.Panes(c.Scope).Of(id).Enter(ctx, release)
	release()
	if switched {
		return "", nil
	}
	return id, errors.Join(err, c.handBack(ctx, id))
}

// readyPane sees that a task has a pane, which stays until release is called.
func (c Control) readyPane(ctx context.Context, state *status.Now, id string) (release func(), err error) {
	if _, err := state.Find(id); err != nil {
		return nil, err
	}
	flags := project.FlagsOf(state.State)
	cfg, err := c.LoadConfig(flags.Config)
	if err != nil {
		return nil, err
	}
	window := c.Panes(c.Scope).Of(id)
	if cfg.Runner != config.Tmux && !window.Exists() {
		return nil, fmt.Errorf("%s has no pane, since runner is %q and not \"tmux\".\n"+
			"To watch it: ralph logs %[1]s -f\nTo talk with its agent between turns: ralph attach %[1]s --chat", id, cfg.Runner)
	}
	if err := errors.Join(pane.Available(), c.RefuseInTurn()); err != nil {
		return nil, err
	}
	t, release, err := c.reserve(ctx, id)
	if err != nil {
		if window.Exists() { // a task that has a turn running, or is done, can still be looked at
			return func() {}, nil
		}
		return nil, err
	}
	if err := c.Panes(c.Scope).Open(ctx, cfg, flags, id, t.Workspace.Path); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func busiestPane(panes project.Panes, state *core.State) (id string) {
	for _, other := range state.Order {
		t := state.Tasks[other]
		busier := id == "" || t.Doing() == work.StepTurn && state.Tasks[id].Doing() != work.StepTurn
		if t.Workspace != nil && busier && panes.Of(other).Exists() {
			id = other
		}
	}
	return id
}

// Chat opens the agent's own interactive screen in a task's workspace, on the
// task's conversation where there is one, and records that as a turn.
func (c Control) Chat(ctx context.Context, id string) error {
	r, err := app.ByHand(c.View, core.Visit{On: core.On{Task: id}})
	if err != nil {
		return err
	}
	now, err := c.Now()
	if err != nil {
		return err
	}
	def := r.Define(now.State, id)
	with, err := talk.New(c.Project, c.Flags(now.State).Config, def.Agent)
	if err != nil {
		return err
	}
	t, release, err := c.reserve(ctx, id)
	if err != nil {
		return err
	}
	conversation := agent.Conversation{Model: def.Model}
	if with.CanResume() {
		conversation.Session = sessionOf(&t, with.Agent)
	}
	if conversation.Session == "" {
		def.Instructions = c.Instructions("chat.md")
		now.Tasks[id] = &t // with its workspace
		conversation.Prompt, err = r.Prompt(now.State, def)
	}
	if err == nil {
		with.Dir, with.Env, with.Removed = t.Workspace.Path, chatEnvironment(c.Project, &t), c.Flags(now.State).Withheld()
		err = c.recordTalk(ctx, id, with.Agent, conversation.Session, with.Hold(conversation))
	}
	release()
	return errors.Join(err, c.handBack(ctx, id))
}

// sessionOf returns the task's conversation, if that agent can go on with it in
// the task's workspace.
func sessionOf(t *work.Task, agentName string) string {
	last := t.Turn
	if last != nil && last.Agent == agentName && last.Workspace == t.Workspace.Path && last.MovedFrom == "" &&
		last.Executor != config.Temporal {
		return last.Session
	}
	return ""
}

// Hand runs an agent that a person has started by name in a task's pane, with
// their own arguments, and records that as a turn.
func (c Control) Hand(ctx context.Context, id, name string, args []string) error {
	state, t, err := c.Find(id)
	if err != nil {
		return err
	}
	if t.Workspace == nil || t.Mark != work.Open {
		return fmt.Errorf("%s is finished, so no work done here would land", id)
	}
	flags := project.FlagsOf(state.State)
	cfg, err := c.LoadConfig(flags.Config)
	if err != nil {
		return err
	}
	program, err := c.Agents(cfg).Find(name)
	if err != nil {
		return err
	}
	argv, key := program.Command, "command"
	if program.Path != "" {
		argv, key = append([]string{program.Path}, program.Args...), "args"
	} else if path, err := exec.LookPath(name); err == nil { // a program of that very name is what they meant
		argv, key = []string{path}, ""
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	talk.Announce(cfg, name, key)
	env := append(agent.Without(agent.Environ(), flags.Withheld()), chatEnvironment(c.Project, t)...)
	ended := talk.OnTerminal(name, slices.Concat(argv, args), env, dir)
	// Its own id is not known, so the task keeps the conversation that it had.
	return c.recordTalk(ctx, id, name, sessionOf(t, name), ended)
}

func chatEnvironment(p *project.Project, t *work.Task) []string {
	return []string{
		"RALPH_TASK=" + t.ID,
		"RALPH_ATTEMPT=" + strconv.Itoa(t.Attempts+1),
		"RALPH_BASE=" + t.Workspace.Base,
		"RALPH_SLOT=" + strconv.Itoa(p.Pool.Slot(t.Workspace.Path)),
		"RALPH_KIND=chat",
		project.RepoVariable + "=" + p.Repo.Common,
	}
}

func (c Control) recordTalk(ctx context.Context, task, agentName, session string, ended error) error {
	talked := core.Talked{On: core.On{Task: task}, ID: "talk-" + rand.Text()[:8], Agent: agentName}
	talked.Outcome = work.Outcome{Ending: work.Finished, Session: session}
	if ended != nil {
		talked.Ending, talked.Error = work.Errored, ended.Error()
	}
	return errors.Join(ended, c.Tell(context.WithoutCancel(ctx), talked))
}
