package render

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"ralph/internal/core"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

var stateStyles = map[core.Status]Style{
	core.Done: Green, core.Skipped: Dim,
	core.Failed: Red, core.Running: Cyan, core.Verifying: Cyan,
}

// Tasks prints a row for each task and, below one that is stuck, why.
func Tasks(out *Stream, tasks []status.TaskStatus) {
	var idWidth, stateWidth int
	for _, task := range tasks {
		idWidth = min(24, max(idWidth, utf8.RuneCountInString(task.ID)))
		stateWidth = max(stateWidth, len(task.Label()))
	}
	indent := strings.Repeat(" ", idWidth+4)
	linked := ""
	for _, task := range tasks {
		note := noteOn(task)
		room := out.Width() - max(idWidth, len(task.ID)) - stateWidth - len(note) - 8
		row := fmt.Sprintf("  %-*s  %s  %s", idWidth, task.ID,
			out.PaintState(task, fmt.Sprintf("%-*s", stateWidth, task.Label())), text.Line(task.Title, max(12, room)))
		if note != "" {
			row += "  " + out.Paint(Dim, note)
		}
		out.Printf("%s\n", row)
		if task.Reason != "" && !task.BlockedBy(core.ByDependency) { // its row has that one
			out.Hang(indent, text.Clean(task.Reason))
		}
		if links := strings.Join(task.Links(), " "); links != "" && links != linked { // once for each issue
			linked = links
			out.Printf("%s%s\n", indent, out.Paint(Dim, text.Line(links, 0)))
		}
		if task.State == core.Done && task.Suspect && !task.Reviewed {
			out.Hang(indent, text.Clean(task.Doubts[0]))
		}
		for _, try := range task.Tries {
			out.Hang(indent+try.ID+"  ", describeTry(try))
		}
	}
}

// noteOn is what follows a task's title in its row.
func noteOn(task status.TaskStatus) string {
	var notes []string
	if task.Commit != nil {
		notes = append(notes, Short(*task.Commit))
	}
	if task.State == core.Done { // the reason of any other says what matters
		notes = append(notes, task.DescribeEvidence())
	}
	if task.Worker != "" {
		notes = append(notes, "on "+task.Worker)
	}
	if task.Attempts > 1 {
		notes = append(notes, text.Count(task.Attempts, "attempt"))
	}
	if task.BlockedBy(core.ByDependency) {
		notes = append(notes, text.Line(task.Reason, 24))
	}
	return Commas(append(notes, Money(task.Cost))...)
}

// describeTry gives what a try is ranked by.
func describeTry(try status.TryStatus) string {
	var facts []string
	add := func(applies bool, fact string) {
		if applies {
			facts = append(facts, fact)
		}
	}
	add(true, string(try.State))
	add(try.Picked, "picked")
	add(true, try.String())
	if try.Evidence != nil {
		add(true, string(*try.Evidence))
		add(len(try.Findings) > 0, text.Count(len(try.Findings), "finding"))
		add(len(try.Doubts) > 0, text.Count(work.CountFindings(try.Doubts), "doubt"))
		add(try.Reviewed, "reviewed")
	}
	add(try.Lines > 0, text.Count(try.Lines, "line"))
	reason, _, _ := strings.Cut(try.Reason, "\n")
	return text.Line(Commas(append(facts, Money(try.Cost), reason)...), 200)
}

// PaintState paints a label in the colour of a task's state.
func (s *Stream) PaintState(task status.TaskStatus, label string) string {
	switch {
	case task.Blocked == nil:
		return s.Paint(stateStyles[task.State], label)
	case *task.Blocked == core.ByDependency:
		return s.Paint(Dim, label)
	}
	return s.Paint(Yellow, label)
}

// Jobs prints a row for each job, and what would move the newest stuck one on.
func Jobs(out *Stream, jobs []status.JobStatus) {
	rows := make([]status.TaskStatus, len(jobs))
	next := ""
	for i, job := range jobs {
		rows[i] = job.Row()
		if job.Next != "" {
			next = job.Next
		}
	}
	Tasks(out, rows)
	if next != "" {
		out.Printf("\nNext: %s\n", next)
	}
}

// Job prints what a job was asked, its answer, and how it stands.
func Job(out *Stream, job status.JobStatus) {
	for _, section := range [][2]string{
		{"Asked at " + job.Started.Local().Format(time.DateTime), job.Text}, {"Answer", job.Answer},
		{"Doubts", strings.Join(job.Doubts, "\n")},
	} {
		if section[1] != "" {
			out.Printf("%s\n", out.Paint(Bold, section[0]))
			out.Hang("  ", text.Clean(section[1]))
			out.Printf("\n")
		}
	}
	Jobs(out, []status.JobStatus{job})
}
