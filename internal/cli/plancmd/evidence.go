package plancmd

import (
	"cmp"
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
	"ralph/internal/prompt"
	"ralph/internal/source/planfile"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// evidenceOf gathers the plan's work so far, for a calibration to judge.
func evidenceOf(ctx context.Context, v *status.View) (*planning.Evidence, error) {
	now, err := v.Now()
	if err != nil {
		return nil, err
	}
	st, err := v.Status()
	if err != nil {
		return nil, err
	}
	file := now.File
	e := &planning.Evidence{
		Files: os.DirFS(v.Repo.Checkout), Plan: v.Path, Loop: file == nil, Sources: planfile.SourcesOf(v.Project, v.Path),
	}
	if e.BuildPrompt, err = v.Instructions(prompt.Build)(); err != nil {
		return nil, err
	}
	if st.Branch != v.CheckedOut() {
		e.Elsewhere = st.Branch
	}
	written := &plan.Plan{}
	if e.Loop {
		data, _ := os.ReadFile(v.Project.Path(v.Path)) // a view's loop has its file
		written.Context, _ = text.Decode(data)
	} else if file.Parsed != nil {
		written = file.Parsed
	}
	e.Context = written.Context

	for _, t := range st.Tasks {
		task := plan.Task{ID: t.ID, Title: t.Title, Mark: plan.Open}
		if i := slices.IndexFunc(written.Tasks, func(w plan.Task) bool { return w.ID == t.ID }); i >= 0 {
			task = written.Tasks[i]
		} else if t.State == core.Done {
			task.Mark = plan.Done
		}
		e.Tasks = append(e.Tasks, task)
		if task.Mark == plan.Done || t.Attempts > 0 {
			e.Work = append(e.Work, planning.Work{Task: task, Commit: *cmp.Or(t.Commit, new(""))})
		}
	}
	e.Omitted = max(0, len(e.Work)-planning.MostTasks)
	e.Work = e.Work[e.Omitted:]
	for i := range e.Work {
		if err := gather(ctx, v, &e.Work[i]); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func gather(ctx context.Context, v *status.View, w *planning.Work) error {
	// More is kept than a prompt has room for, so that the cut is marked there.
	diff, log := text.HeadWriter{Limit: 4 * planning.EvidenceSize}, text.HeadWriter{Limit: 4 * planning.EvidenceSize}
	if w.Mark == plan.Done {
		change, err := v.Change(w.ID)
		if err == nil {
			err = change.Patch(&diff)
		}
		if err != nil {
			fmt.Fprintf(&diff, "The diff could not be read: %v", err) // history may have been rewritten since
		}
	}
	err := v.Logs(ctx, w.ID, false, func(entry status.LogEntry) { fmt.Fprint(&log, gistOf(entry)) })
	w.Diff, w.Log = text.Clean(string(diff.Kept)), text.Clean(string(log.Kept))
	return err
}

// gistOf is a log's entry in a line or a few, or "" if it says nothing of waste.
func gistOf(e status.LogEntry) string {
	switch {
	case e.Step == work.StepTurn:
		return "== turn " + e.ID + "\n"
	case e.Step == work.StepRead:
		return "== review " + e.ID + "\n"
	case e.Failure != nil:
		return "== did not land: " + status.DescribeFailure(e.Failure) + "\n"
	case e.Commit != "":
		return "== landed\n"
	case e.Outcome != nil:
		u := e.Outcome.Usage
		gist := fmt.Sprintf("== %s after %s, with %d tokens in and %d out",
			e.Outcome.Ending, e.Took.Round(time.Second), u.Input, u.Output)
		if u.Cost != nil {
			gist += fmt.Sprintf(", $%.2f", *u.Cost)
		}
		return strings.TrimSpace(gist+" "+text.Line(e.Outcome.Error, 300)) + "\n"
	case e.Kind == agent.ToolStart:
		return "[" + e.Tool + "] " + text.Line(e.Text, 200) + "\n"
	case e.Kind == agent.ToolEnd && e.Text != "":
		return "[failed] " + text.Line(e.Text, 200) + "\n"
	case e.Said != nil && e.Said.Prompt == "":
		return text.Line(e.Said.Text, 400) + "\n"
	case e.Text != "":
		return text.Line(e.Text, 400) + "\n"
	}
	return ""
}
