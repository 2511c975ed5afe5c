package show

import (
	"fmt"

	"ralph/internal/app"
	"ralph/internal/render"
	"ralph/internal/text"
	"ralph/internal/work"
)

var evidenceStyles = map[work.Evidence]render.Style{
	work.Proven: render.Green, work.Unproven: render.Yellow,
	work.ChangedExpectations: render.Red, work.NotCode: render.Dim,
}

// Audited prints a commit's row and, below it, what speaks against it.
func Audited(out *render.Stream, c app.Audited) {
	const width = len(work.ChangedExpectations)
	out.Printf("%s  %s  %s\n", out.Paint(render.Dim, render.Short(c.Commit)),
		out.Paint(evidenceStyles[c.Evidence], fmt.Sprintf("%-*s", width, c.Evidence)),
		text.Line(c.Subject, max(20, out.Width()-width-11)))
	for _, finding := range c.Findings {
		out.HangStyled("  guard: ", render.Red, render.Plain, text.Clean(finding))
	}
	for _, doubt := range c.Doubts {
		out.HangStyled("  doubt: ", render.Dim, render.Plain, text.Clean(doubt))
	}
}

// AuditSummary counts the commits by their evidence, and names those to read.
func AuditSummary(out *render.Stream, commits []app.Audited) {
	if len(commits) == 0 {
		out.Printf("The range has no commit that changes anything of its own.\n")
		return
	}
	counts := map[work.Evidence]int{}
	var parts, suspects []string
	for _, c := range commits {
		counts[c.Evidence]++
		if c.Fails() {
			suspects = append(suspects, render.Short(c.Commit))
		}
	}
	for _, e := range []work.Evidence{work.Proven, work.Unproven, work.ChangedExpectations, work.NotCode} {
		if counts[e] > 0 {
			parts = append(parts, fmt.Sprint(counts[e], " ", e))
		}
	}
	out.Printf("\n")
	out.Hang("", text.Count(len(commits), "commit")+": "+render.Commas(parts...)+".")
	if len(suspects) > 0 {
		out.Hang("Read first: ", text.List(suspects))
	}
}
