package cli

import (
	"fmt"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/app"
	"ralph/internal/render"
	"ralph/internal/text"
)

func describeTerms(out *render.Stream, title string, t app.Terms) string {
	who := t.Agent
	switch {
	case who == "":
		who = "none is installed"
	case t.Detected():
		who += " (none is set, and an agent is running ralph)"
	case t.AgentChosen:
		who += " (none is set, and this one is installed)"
	}
	if t.Model != "" {
		who += ", model " + t.Model
	}
	permissions := map[string]string{agent.Bypass: "bypass (the agent runs any command, unasked)", agent.Edits: "edits (the agent only edits files)", app.ReadOnly: app.ReadOnly}
	branch := t.Branch
	if t.Remote != "" {
		branch += ", pushed to " + t.Remote
	}
	if t.PushesWork {
		branch += " with the work that has not landed"
	}
	rows := [][2]string{{"agent", who}, {"permissions", permissions[t.Permissions]}}
	if t.Delegates() { // it has its own
		rows = rows[:1]
	}
	if t.Fleet != "" {
		rows = append(rows, [2]string{"fleet", t.Fleet})
	}
	label := "workers"
	for _, line := range t.DescribeWorkers() {
		rows, label = append(rows, [2]string{label, line}), ""
	}
	if t.Sandbox {
		rows = append(rows, [2]string{"sandbox", "writes go only to the workspace, caches and the agent's state"})
	}
	if setup := t.DescribeSetup(); setup != "" {
		rows = append(rows, [2]string{"setup", setup})
	}
	if imports := t.DescribeImports(); imports != "" {
		rows = append(rows, [2]string{"python", imports})
	}
	if t.Branch != "" {
		rows = append(rows, [2]string{"checks", t.DescribeChecks()}, [2]string{"branch", branch})
	}
	if t.Reviewer != "" {
		rows = append(rows, [2]string{"review", t.Reviewer})
	}
	if len(t.Final) > 0 {
		rows = append(rows, [2]string{"at the end", strings.Join(t.Final, "; ")})
	}
	rows = append(rows, [2]string{"limits", fmt.Sprintf("%s at once, %s for each task", text.Count(t.Parallel, "turn"), text.Count(t.Attempts, "attempt"))})
	if len(t.Budget) > 0 {
		rows = append(rows, [2]string{"budget", render.Commas(t.Budget...)})
	}
	if len(t.Fallback) > 0 {
		rows = append(rows, [2]string{"fallback", render.Commas(t.Fallback...)})
	}

	banner := out.Paint(render.Bold, text.Clean(title)) + "\n"
	for _, row := range rows {
		banner += fmt.Sprintf("  %s %s\n", out.Paint(render.Dim, fmt.Sprintf("%-12s", row[0])), text.Clean(row[1]))
	}
	return banner + "\n"
}

func (a *invocation) dryRun(run *app.Run) error {
	preview, err := run.Preview()
	if err != nil {
		return err
	}
	if a.json && !a.headless {
		return a.out.PrintJSON(preview)
	}
	a.out.Colour = a.out.Colour && !a.headless
	var account strings.Builder
	account.WriteString(describeTerms(a.out, "Dry run of "+run.Plan, preview.Terms))
	account.WriteString(a.out.Paint(render.Bold, "Order") + ": " + preview.Shape + "\n")
	if len(preview.Waves) == 0 {
		account.WriteString("  nothing is left to do\n")
	}
	for n, wave := range preview.Waves {
		for _, task := range wave {
			fmt.Fprintf(&account, "  %2d. %s: %s\n", n+1, task.ID, text.Line(task.Title, 200))
			if task.Next != "" {
				fmt.Fprintf(&account, "      %s\n", task.Label())
			}
			for _, command := range task.Verify {
				fmt.Fprintf(&account, "      check: %s\n", text.Clean(command))
			}
		}
	}
	if preview.First != "" {
		fmt.Fprintf(&account, "\n%s\n\n%s", a.out.Paint(render.Bold, "Prompt for "+preview.First), text.Clean(preview.Prompt))
	}
	a.caution(preview.Warnings)
	if a.headless {
		a.answer(headless{OK: true, Result: account.String(), Preview: &preview})
	} else {
		a.out.Printf("%s", account.String())
	}
	return nil
}
