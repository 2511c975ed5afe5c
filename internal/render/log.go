package render

import (
	"strings"

	"ralph/internal/agent"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// LogEntry prints one piece of a task's history.
func LogEntry(out *Stream, task string, e status.LogEntry) {
	show := func(st Style, lines string) {
		if lines = strings.TrimRight(text.Clean(lines), "\n"); lines != "" {
			out.Printf("%s\n", out.Paint(st, lines))
		}
	}
	switch {
	case e.Said != nil && e.Said.Prompt != "":
		show(Bold, strings.TrimSpace(e.Said.Prompt)+" "+e.Said.Text)
	case e.Said != nil:
		show(Yellow, e.Said.Text)
	case e.Patch != "":
		_ = Patch(out, e.Patch) // like Printf, it ignores a reader who has gone
	case e.Step == status.PaneCapture:
		show(Bold, "── "+task+": its pane")
		show(Plain, e.Output)
	case e.Step != "":
		name := map[work.StepKind]string{
			work.StepOpen: "setup", work.StepTurn: "turn", work.StepAmend: "hooks", work.StepTest: "checks",
			work.StepRead: "review",
		}[e.Step]
		show(Bold, "── "+task+": "+name+" at "+e.Time.Local().Format("2006-01-02 15:04:05"))
		show(Plain, e.Output)
	case e.Output != "":
		show(Plain, e.Output)
	case e.Prompt != "":
		show(Dim, e.Prompt)
	case e.Outcome != nil:
		show(Dim, "["+Commas("turn "+DescribeEnding(e.Outcome.Ending)+" after "+Took(e.Took), Spent(e.Outcome.Usage),
			e.Outcome.Error)+"]")
	case e.Failure != nil:
		show(Red, "── "+task+": "+e.Failure.Summary)
	case e.Commit != "":
		show(Green, "── "+task+": landed as "+Short(e.Commit))
	default:
		show(AgentStyle(e.Event), DescribeAgentEvent(e.Event))
	}
}

// DescribeAgentEvent is what an agent did or said, not yet cleaned.
func DescribeAgentEvent(e agent.Event) string {
	switch {
	case e.Kind == agent.ToolStart:
		return "[" + e.Tool + "] " + e.Text
	case e.Kind == agent.ToolEnd && e.Text != "":
		return "[failed] " + e.Text
	}
	return e.Text
}

// AgentStyle tells an agent's tools and notices from its speech.
func AgentStyle(e agent.Event) Style {
	return map[agent.Kind]Style{agent.ToolStart: Cyan, agent.ToolEnd: Dim, agent.Notice: Dim}[e.Kind]
}

// DescribeEnding completes the words "the turn".
func DescribeEnding(e work.Ending) string {
	switch e {
	case work.Finished:
		return "ended"
	case work.Limited:
		return "hit a usage limit"
	case work.Unavailable:
		return "could not reach its model"
	case work.OverBudget:
		return "ran out of budget"
	case work.LoggedOut:
		return "was refused its login"
	case work.Unanswered:
		return "got no answer"
	case work.Unstartable:
		return "could not start"
	}
	return string(e)
}
