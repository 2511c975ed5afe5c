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

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/pane"
)

// visit keeps ralph's hands off a task, lays its workspace out, and calls stay.
// Unless stay says that the person is still there, it then hands the task back,
// which saves their edits.
func (b *Board) visit(ctx context.Context, id string, stay func(core.Item) (stillThere bool, err error)) error {
	if _, err := b.Task(id); err != nil {
		return err
	}
	visitor, err := b.paneOf(b.scope, id).Visit()
	if err != nil {
		return err
	}
	defer visitor.Close()
	on, quiet := core.On{Task: id}, func(string, LogEntry) {}
	driven, err := b.Drive(ctx, nil, core.Visit{On: on}, quiet)
	if err != nil {
		return err
	}
	if driven.Item.Desk == nil {
		return fmt.Errorf("%s has no workspace: %s", id, driven.Task.Reason)
	}
	stillThere, err := stay(driven.Item)
	if stillThere {
		return err
	}
	_ = visitor.Close()
	_, backErr := b.Drive(context.WithoutCancel(ctx), nil, core.Presence{On: on}, quiet)
	return errors.Join(err, backErr)
}

// Attach puts the terminal on a task's pane: with no id, that of a running task.
func (b *Board) Attach(ctx context.Context, id string) error {
	state, _, err := b.load()
	if err != nil {
		return err
	}
	if id == "" {
		if id = b.busiestPane(state); id == "" {
			return errors.New("no task has a pane open; name one: ralph attach TASK")
		}
	}
	it, err := b.find(state, id)
	if err != nil {
		return err
	}
	window := b.paneOf(b.scope, id)
	if (it.Step == core.StepTurn || it.Mark != core.Open) && window.Exists() {
		_, err := window.Enter()
		return err
	}
	cfg, err := b.Config(flagsOf(state).Config)
	if err != nil {
		return err
	}
	if cfg.Runner != "tmux" && !window.Exists() {
		return fmt.Errorf("%s has no pane, since runner is %q and not \"tmux\".\nTo talk with its agent here: ralph attach %[1]s --chat", id, cfg.Runner)
	}
	if err := pane.Available(); err != nil {
		return err
	}
	return b.visit(ctx, id, func(it core.Item) (bool, error) {
		if err := b.openPane(ctx, b.scope, cfg, id, *it.Desk); err != nil {
			return false, err
		}
		return window.Enter()
	})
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
	pane.Unshim()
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
	talk := &Talk{Agent: cmp.Or(def.agent, r.Agent), Config: r.cfg}
	if talk.program, err = b.findAgent(r.cfg, talk.Agent); err == nil {
		_, _, err = talk.program.Interactive(agent.Conversation{}, "")
	}
	if err != nil {
		return err
	}
	return b.visit(ctx, id, func(it core.Item) (bool, error) {
		c := agent.Conversation{Model: def.model}
		if last := it.Turn; last != nil && last.Agent == talk.Agent && last.Workspace == it.Desk.Path && talk.program.CanResume() {
			c.Session = last.Session
		}
		if c.Session == "" {
			def.instructions = b.promptFile("chat.md")
			if c.Prompt, err = r.promptFor(def, &it); err != nil {
				return false, err
			}
		}
		talk.dir, talk.env = it.Desk.Path, b.chatEnvironment(id)
		return false, b.recordTalk(ctx, id, talk.Agent, c.Session, talk.Hold(c))
	})
}

// Hand runs an agent that a person has started by name in a task's pane, with
// their own arguments, and records that as a turn.
func (b *Board) Hand(ctx context.Context, id, name string, args []string) error {
	pane.Unshim()
	cfg, err := b.Config(nil)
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
	ended := handOver(name, slices.Concat(argv, args), append(agent.Environ(), b.chatEnvironment(id)...), dir)
	return b.recordTalk(ctx, id, name, "", ended)
}

func (b *Board) chatEnvironment(task string) []string {
	return []string{"RALPH_TASK=" + task, "RALPH_KIND=chat", repoVariable + "=" + b.Repo.Common}
}

func (b *Board) recordTalk(ctx context.Context, task, agentName, session string, ended error) error {
	talked := core.Talked{On: core.On{Task: task}, ID: "talk-" + rand.Text()[:8], Agent: agentName, Outcome: core.Outcome{Ending: core.Finished, Session: session}}
	if ended != nil {
		talked.Ending, talked.Error = core.Errored, ended.Error()
	}
	return errors.Join(ended, b.Tell(context.WithoutCancel(ctx), talked))
}
