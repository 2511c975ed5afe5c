package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/app"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/status/replay"
	"ralph/internal/text"
)

func roleNames() (names []string) {
	for _, ro := range roles {
		names = append(names, ro.name)
	}
	return names
}

func (r *repl) mode(_ context.Context, name string) error {
	i := slices.Index(roleNames(), name)
	switch {
	case name == "":
		for _, ro := range roles {
			mark := " "
			if ro == r.role {
				mark = "*"
			}
			r.ui.say(render.Plain, "%s %-7s %s", mark, ro.name, ro.summary)
		}
	case i < 0:
		return fmt.Errorf("there is no role %q%s; choose %s", name, text.Suggest(name, roleNames()), text.Or(roleNames()...))
	default:
		r.role = roles[i]
		r.ui.say(render.Plain, "The role is now %s: it %s.", r.role.name, r.role.summary)
	}
	return nil
}

func (r *repl) agentNames() []string {
	cfg, _ := r.project.LoadConfig(nil) // a broken config names none
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(agent.Builtins(), maps.Keys(cfg.Agents)))))
}

func (r *repl) agent(_ context.Context, choice string) error {
	old, _ := r.chat.Terms()
	if choice == "" {
		current := cmp.Or(describeAgent(old), "not set")
		r.ui.say(render.Plain, "The agent is %s. Choose from %s.", current, text.Or(r.agentNames()...))
		return nil
	}
	name, model, _ := strings.Cut(choice, " ")
	flags := maps.Clone(r.chat.Flags)
	// One agent's model means nothing to another.
	if r.chat.Flags["agent"] = name; model != "" || name != old.Agent {
		r.chat.Flags["model"] = strings.TrimSpace(model)
	}
	terms, err := r.chat.Terms()
	if err != nil {
		r.chat.Flags = flags
		return err
	}
	return r.ui.decided("The agent is now %s.", describeAgent(terms))
}

func describeAgent(terms app.Terms) string {
	if terms.Model != "" {
		return terms.Agent + " (" + terms.Model + ")"
	}
	return terms.Agent
}

func (r *repl) status(context.Context, string) error {
	terms, unready := r.chat.Terms()
	proposal, err := r.proposals.current()
	row := func(label, value string) {
		r.ui.out.HangStyled(fmt.Sprintf("%-10s", label), render.Dim, render.Plain, text.Clean(cmp.Or(value, "none")))
	}
	row("Mode", string(r.tasks.pace))
	row("Role", r.role.name)
	row("Agent", describeAgent(terms))
	row("Branch", r.project.CheckedOut())
	row("Checks", strings.Join(terms.Checks, "\n"))
	if len(proposal.files) > 0 {
		row("Proposal", proposal.size())
	}
	row("Running", strings.Join(r.jobs.running(), ", "))
	if view, err := r.project.Plan(""); err == nil {
		if s, err := view.Status(); err == nil { // many projects have no plan
			row("Plan", fmt.Sprintf("%s, %d of %d done", s.Plan, s.Counts.Done, s.Counts.Total))
		}
	}
	if spent := render.Spent(r.tasks.turns.usage); spent != "" {
		row("Spent", spent)
	}
	row("Chat", r.chat.ID)
	return errors.Join(unready, err)
}

const historyShown = 20

func (r *repl) showHistory(context.Context, string) error {
	entries := r.history.all()
	for i := max(0, len(entries)-historyShown); i < len(entries); i++ {
		r.ui.out.Printf("%4d  %s\n", i+1, text.Line(entries[i], r.ui.out.Width()-6))
	}
	return nil
}

func (r *repl) replay(ctx context.Context, id string) error {
	recording, err := replay.Find(r.project, id, r.chat.ID)
	if err != nil {
		return err
	}
	return r.ui.page(func(out *render.Stream) error {
		return replay.Play(ctx, r.project, recording, func(task string, e status.LogEntry) {
			if e.Prompt == "" || recording.Kind != "sitting" { // there, what the user typed says it in short
				render.LogEntry(out, task, e)
			}
		})
	})
}

func (r *repl) recordingIDs() (ids []string) {
	all, _ := replay.List(r.project)
	for _, recording := range all {
		ids = append(ids, recording.ID)
	}
	return ids
}

func (r *repl) clear(context.Context, string) error {
	if err := r.chat.Forget(); err != nil {
		return err
	}
	defer r.proposals.remind()
	return r.ui.decided("The next message starts a new conversation.")
}
