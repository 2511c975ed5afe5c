package show

import (
	"slices"
	"strings"

	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// DemoEnd ends the demo with the report, and with what the journal has of each attempt that did not land.
func DemoEnd(out *render.Stream, p *status.Reader) error {
	view, err := p.Plan("")
	if err != nil {
		return err
	}
	s, err := view.Status()
	if err != nil {
		return err
	}
	_, report := Report(s)
	out.Printf("\n%s\n", out.Paint(render.Bold, "The report, in Markdown for a pull request (ralph report)"))
	for line := range strings.Lines(report) {
		if line = strings.TrimSpace(line); line != "" {
			out.Hang("  ", line)
		}
	}
	out.Printf("\n%s\n", out.Paint(render.Bold, "What ralph caught, and had repaired"))
	for _, task := range s.Tasks {
		story, err := view.Story(task.ID)
		if err != nil {
			return err
		}
		failed := slices.IndexFunc(story.Moments, func(m status.Moment) bool { return m.Kind == status.SentBack })
		if failed < 0 {
			continue
		}
		out.Printf("  %s\n", out.Paint(render.Bold, task.ID+": "+task.Title))
		for _, m := range story.Moments[:failed+1] {
			showCatch(out, m)
		}
		out.HangStyled("    repaired  ", render.Dim, render.Green,
			text.Count(task.Attempts, "attempt")+", and the work is "+task.DescribeEvidence())
	}
	return nil
}

func showCatch(out *render.Stream, m status.Moment) {
	first, _, _ := strings.Cut(strings.TrimSpace(m.Output), "\n")
	switch {
	case m.Kind == status.TurnTaken:
		out.HangStyled("    agent     ", render.Dim, render.Plain, `"`+first+`"`)
	case m.Kind == status.ProofShown && len(m.Findings) > 0:
		out.HangStyled("    evidence  ", render.Dim, render.Yellow, "the checks pass, but "+m.Findings[0].Text)
	case m.Kind == status.ReviewerSaid:
		out.HangStyled("    reviewer  ", render.Dim, render.Red, first)
	case m.Kind == status.SentBack && !strings.Contains(m.Summary, "reviewer"):
		_, why, _ := strings.Cut(m.Summary, ": ")
		out.HangStyled("    ralph     ", render.Dim, render.Red, why)
	}
}
