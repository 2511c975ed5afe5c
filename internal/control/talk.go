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
	"ralph/internal/project"
	"ralph/internal/sandbox"
	"ralph/internal/talk"
	"ralph/internal/work"
)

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
		def.Instructions, now.Tasks[id] = c.Instructions("chat.md"), &t
		conversation.Prompt, err = r.Prompt(now.State, def)
	}
	if err == nil {
		with.Dir, with.Env = t.Workspace.Path, chatEnvironment(c.Project, &t)
		err = c.recordTalk(ctx, id, with.Agent, conversation.Session, with.Hold(conversation))
	}
	release()
	return errors.Join(err, c.handBack(ctx, id))
}

// sessionOf returns the task's conversation, if that agent can go on with it in
// the task's workspace.
func sessionOf(t *work.Task, agentName string) string {
	last := t.Turn
	if last != nil && last.Agent == agentName && last.Workspace == t.Workspace.Path && last.Executor != config.Temporal {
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
	cfg, err := c.LoadConfig(project.FlagsOf(state.State).Config)
	if err != nil {
		return err
	}
	program, err := c.Agents(cfg).Find(name)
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
	sandbox.WarnUnconfined(cfg, name)
	env := append(agent.Environ(), chatEnvironment(c.Project, t)...)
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
