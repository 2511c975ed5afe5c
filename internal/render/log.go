package render

import (
	"cmp"
	"strings"
	"time"

	"ralph/internal/agent"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

var stepNames = map[work.StepKind]string{
	work.StepOpen: "setup", work.StepTurn: "turn", work.StepAmend: "hooks", work.StepTest: "checks",
	work.StepRead: "review",
}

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
		show(Bold, "── "+task+": "+Commas(stepNames[e.Step]+" at "+e.Time.Local().Format(time.DateTime), e.By))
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

var momentStyles = map[status.MomentKind]Style{
	status.TheAsk: Bold, status.TurnTaken: Bold, status.ChecksPassed: Green, status.Landing: Green,
	status.SentBack: Red, status.GaveUp: Red, status.Aside: Dim, status.ReviewerSaid: Cyan, status.ProofShown: Green,
}

// Moment prints one thing in a task's story. Of a long output it prints the end.
func Moment(out *Stream, m status.Moment) {
	style := cmp.Or(momentStyles[m.Kind], Yellow)
	if len(m.Findings) > 0 {
		style = Yellow
	}
	summary := text.Line(m.Summary, 0)
	if cost := Money(m.Cost); cost != "" {
		summary = Commas(strings.TrimSuffix(summary, "."), cost)
	}
	out.Printf("%s\n", out.Paint(style, summary))
	below := func(st Style, words string) {
		for line := range strings.Lines(strings.TrimSpace(text.Clean(words))) {
			out.Printf("  %s\n", out.Paint(st, strings.TrimSuffix(line, "\n")))
		}
	}
	below(Plain, m.Words)
	below(Dim, text.Tail(m.Output, 2000))
	for _, f := range m.Findings {
		below(Plain, f.Text)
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
	return cmp.Or(map[work.Ending]string{
		work.Finished: "ended", work.Limited: "hit a usage limit", work.Unavailable: "could not reach its model",
		work.OverBudget: "ran out of budget", work.LoggedOut: "was refused its login",
		work.Unanswered: "got no answer", work.Unstartable: "could not start",
		work.NoCredit: "had no credit", work.UnknownModel: "found no such model",
	}[e], string(e))
}
