package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/pane"
)

// reserve keeps ralph's hands off a task until release is called, and lays its
// workspace out.
func (b *Board) reserve(ctx context.Context, id string) (it core.Item, release func(), err error) {
	if _, err := b.Task(id); err != nil {
		return it, nil, err
	}
	visitor, err := b.paneOf(b.scope, id).Visit()
	if err != nil {
		return it, nil, err
	}
	release = func() { _ = visitor.Close() }
	driven, err := b.Drive(ctx, nil, core.Visit{On: core.On{Task: id}}, func(string, LogEntry) {})
	if err == nil && driven.Item.Desk == nil {
		err = fmt.Errorf("%s has no workspace: %s", id, driven.Task.Reason)
	}
	if err != nil {
		release()
	}
	return driven.Item, release, err
}

// handBack saves what a person has done in a task's workspace, unless they
// still hold it or its agent is at work.
func (b *Board) handBack(ctx context.Context, id string) error {
	state, _, err := b.load()
	if err != nil {
		return err
	}
	if it := state.Items[id]; it.Occupied || it.Desk == nil || it.Step == core.StepTurn {
		return nil
	}
	_, err = b.Drive(context.WithoutCancel(ctx), nil, core.Presence{On: core.On{Task: id}}, func(string, LogEntry) {})
	return err
}

// Attach puts the terminal on a task's pane: with no id, that of a running task.
// It returns the task's id once the person has left, or "" if it has only
// switched their tmux client there.
func (b *Board) Attach(ctx context.Context, id string) (left string, err error) {
	state, _, err := b.load()
	if err != nil {
		return "", err
	}
	if id == "" {
		if id = b.busiestPane(state); id == "" {
			return "", errors.New("no task has a pane open; name one: ralph attach TASK")
		}
	}
	release, err := b.readyPane(ctx, state, id)
	if err != nil {
		return "", err
	}
	// From then on their client holds the task, for just as long as it is on that window.
	switched, err := b.paneOf(b.scope, id).Enter(ctx, release)
	if release(); switched {
		return "", nil
	}
	return id, errors.Join(err, b.handBack(ctx, id))
}

// readyPane sees that a task has a pane, which stays until release is called.
func (b *Board) readyPane(ctx context.Context, state *core.State, id string) (release func(), err error) {
	if _, err := b.find(state, id); err != nil {
		return nil, err
	}
	cfg, err := b.Config(flagsOf(state).Config)
	if err != nil {
		return nil, err
	}
	window := b.paneOf(b.scope, id)
	if cfg.Runner != "tmux" && !window.Exists() {
		return nil, fmt.Errorf("%s has no pane, since runner is %q and not \"tmux\".\n"+
			"To watch it: ralph logs %[1]s -f\nTo talk with its agent between turns: ralph attach %[1]s --chat", id, cfg.Runner)
	}
	if err := errors.Join(pane.Available(), b.refuseInTurn()); err != nil {
		return nil, err
	}
	it, release, err := b.reserve(ctx, id)
	if err != nil {
		if window.Exists() { // a task that has a turn running, or is done, can still be looked at
			return func() {}, nil
		}
		return nil, err
	}
	if err := b.openPane(ctx, b.scope, cfg, id, *it.Desk); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (b *Board) busiestPane(state *core.State) (id string) {
	for _, other := range state.Order {
		it := state.Items[other]
		if it.Desk != nil && (id == "" || it.Step == core.StepTurn && state.Items[id].Step != core.StepTurn) && b.paneOf(b.scope, other).Exists() {
			id = other
		}
	}
	return id
}

// Chat opens the agent's own interactive screen in a task's workspace, on the
// task's conversation where there is one, and records that as a turn.
func (b *Board) Chat(ctx context.Context, id string) error {
	r, err := b.passiveRun(core.Visit{On: core.On{Task: id}})
	if err != nil {
		return err
	}
	state, _, err := b.load()
	if err != nil {
		return err
	}
	items, _ := r.source.items(state) // load has reported any fault in the plan
	r.adopt(items)
	r.state = state
	def := r.items[id]
	r.Agent, _ = b.chooseProgram(r.cfg)
	talk := &Talk{Agent: cmp.Or(def.agent, r.Agent), Config: r.cfg}
	if talk.program, err = b.findAgent(r.cfg, talk.Agent); err == nil {
		_, _, err = talk.program.Interactive(agent.Conversation{}, "")
	}
	if err != nil {
		return err
	}
	it, release, err := b.reserve(ctx, id)
	if err != nil {
		return err
	}
	c := agent.Conversation{Model: def.model}
	if talk.program.CanResume() {
		c.Session = sessionOf(&it, talk.Agent)
	}
	if c.Session == "" {
		def.instructions = b.promptFile("chat.md")
		c.Prompt, err = r.promptFor(def, &it)
	}
	if err == nil {
		talk.dir, talk.env = it.Desk.Path, b.chatEnvironment(&it)
		err = b.recordTalk(ctx, id, talk.Agent, c.Session, talk.Hold(c))
	}
	release()
	return errors.Join(err, b.handBack(ctx, id))
}

// sessionOf returns the task's conversation, if that agent can go on with it in
// the task's workspace.
func sessionOf(it *core.Item, agentName string) string {
	if last := it.Turn; last != nil && last.Agent == agentName && last.Workspace == it.Desk.Path && !last.Remote {
		return last.Session
	}
	return ""
}

// Hand runs an agent that a person has started by name in a task's pane, with
// their own arguments, and records that as a turn.
func (b *Board) Hand(ctx context.Context, id, name string, args []string) error {
	state, it, err := b.loadTask(id)
	if err != nil {
		return err
	}
	if it.Desk == nil || it.Mark != core.Open {
		return fmt.Errorf("%s is finished, so no work done here would land", id)
	}
	cfg, err := b.Config(flagsOf(state).Config)
	if err != nil {
		return err
	}
	program, err := b.findAgent(cfg, name)
	if err != nil {
		return err
	}
	argv := program.Command
	if program.Path != "" {
		argv = append([]string{program.Path}, program.Args...)
	} else if path, err := exec.LookPath(name); err == nil { // a program of that very name is what they meant
		argv = []string{path}
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	warnUnconfined(cfg, name)
	ended := handOver(name, slices.Concat(argv, args), append(agent.Environ(), b.chatEnvironment(it)...), dir)
	// Its own id is not known, so the task keeps the conversation that it had.
	return b.recordTalk(ctx, id, name, sessionOf(it, name), ended)
}

func (b *Board) chatEnvironment(it *core.Item) []string {
	return []string{
		"RALPH_TASK=" + it.ID,
		"RALPH_ATTEMPT=" + strconv.Itoa(it.Attempts+1),
		"RALPH_BASE=" + it.Desk.Base,
		"RALPH_SLOT=" + strconv.Itoa(b.pool.Slot(it.Desk.Path)),
		"RALPH_KIND=chat",
		repoVariable + "=" + b.Repo.Common,
	}
}

func (b *Board) recordTalk(ctx context.Context, task, agentName, session string, ended error) error {
	talked := core.Talked{On: core.On{Task: task}, ID: "talk-" + rand.Text()[:8], Agent: agentName, Outcome: core.Outcome{Ending: core.Finished, Session: session}}
	if ended != nil {
		talked.Ending, talked.Error = core.Errored, ended.Error()
	}
	return errors.Join(ended, b.Tell(context.WithoutCancel(ctx), talked))
}
