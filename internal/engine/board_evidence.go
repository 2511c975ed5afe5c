package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/planning"
	"ralph/internal/text"
)

// Evidence gathers the plan's work so far, for a calibration to judge.
func (b *Board) Evidence(ctx context.Context) (*planning.Evidence, error) {
	status, err := b.Status()
	if err != nil {
		return nil, err
	}
	e := &planning.Evidence{Files: os.DirFS(b.Repo.Checkout), Plan: b.Path, Loop: !b.hasPlan(), Sources: b.sourcesOf(b.Path)}
	if e.BuildPrompt, err = b.promptFile(buildPrompt)(); err != nil {
		return nil, err
	}
	if status.Branch != b.CheckedOut() {
		e.Elsewhere = status.Branch
	}
	_, file, err := b.load()
	if err != nil {
		return nil, err
	}
	written := &plan.Plan{}
	if e.Loop {
		data, _ := os.ReadFile(b.path(b.Path)) // a board's loop has its file
		written.Context, _ = text.Decode(data)
	} else if file.parsed != nil {
		written = file.parsed
	}
	e.Context = written.Context

	for _, t := range status.Tasks {
		task := plan.Task{ID: t.ID, Title: t.Title, Mark: plan.Open}
		if i := slices.IndexFunc(written.Tasks, func(w plan.Task) bool { return w.ID == t.ID }); i >= 0 {
			task = written.Tasks[i]
		} else if t.State == core.Status(core.Done) {
			task.Mark = plan.Done
		}
		e.Tasks = append(e.Tasks, task)
		if task.Mark == plan.Done || t.Attempts > 0 {
			e.Work = append(e.Work, planning.Work{Task: task})
			if t.Commit != nil {
				e.Work[len(e.Work)-1].Commit = *t.Commit
			}
		}
	}
	e.Omitted = max(0, len(e.Work)-planning.MostTasks)
	e.Work = e.Work[e.Omitted:]
	for i := range e.Work {
		if err := b.gather(ctx, &e.Work[i]); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (b *Board) gather(ctx context.Context, work *planning.Work) error {
	var diff, log firstBytes
	if work.Mark == plan.Done {
		if _, err := b.Diff(&diff, work.ID); err != nil {
			fmt.Fprintf(&diff, "The diff could not be read: %v", err) // history may have been rewritten since
		}
	}
	err := b.Logs(ctx, work.ID, false, func(entry LogEntry) { fmt.Fprint(&log, gistOf(entry)) })
	work.Diff, work.Log = text.Clean(string(diff)), text.Clean(string(log))
	return err
}

// gistOf is a log's entry in a line or a few, or "" if it says nothing of waste.
func gistOf(e LogEntry) string {
	switch {
	case e.Step == core.StepTurn:
		return "== turn " + e.ID + "\n"
	case e.Step == core.StepReview:
		return "== review " + e.ID + "\n"
	case e.Failure != nil:
		return "== did not land: " + DescribeFailure(e.Failure) + "\n"
	case e.Commit != "":
		return "== landed\n"
	case e.Outcome != nil:
		u := e.Outcome.Usage
		gist := fmt.Sprintf("== %s after %s, with %d tokens in and %d out", e.Outcome.Ending, e.Took.Round(time.Second), u.Input, u.Output)
		if u.Cost != nil {
			gist += fmt.Sprintf(", $%.2f", *u.Cost)
		}
		return strings.TrimSpace(gist+" "+text.Line(e.Outcome.Error, 300)) + "\n"
	case e.Kind == agent.ToolStart:
		return "[" + e.Tool + "] " + text.Line(e.Text, 200) + "\n"
	case e.Kind == agent.ToolEnd && e.Text != "":
		return "[failed] " + text.Line(e.Text, 200) + "\n"
	case e.Text != "":
		return text.Line(e.Text, 400) + "\n"
	}
	return ""
}

// firstBytes keeps more of what is written than a prompt has room for, so that
// the cut is marked there, and drops the rest.
type firstBytes []byte

func (b *firstBytes) Write(data []byte) (int, error) {
	*b = append(*b, data[:min(len(data), 4*planning.EvidenceSize-len(*b))]...)
	return len(data), nil
}

// SaveLog writes a file among the logs, and returns its path in the checkout.
func (p *Project) SaveLog(name, content string) (string, error) {
	file := logDir + "/" + name
	if err := p.makeLogDir(); err != nil {
		return "", err
	}
	return file, os.WriteFile(p.path(file), []byte(content), 0o600)
}
