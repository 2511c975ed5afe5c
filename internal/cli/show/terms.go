package show

import (
	"fmt"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/app"
	"ralph/internal/render"
	"ralph/internal/text"
)

var permissions = map[string]string{
	agent.Bypass: "bypass (the agent runs any command, unasked)",
	agent.Edits:  "edits (the agent only edits files)",
	app.ReadOnly: app.ReadOnly,
}

// Terms is the banner before a run: who works, and under what rules.
func Terms(out *render.Stream, title string, t app.Terms) string {
	var rows [][2]string
	add := func(applies bool, label, value string) {
		if applies {
			rows = append(rows, [2]string{label, value})
		}
	}
	branch := t.Branch
	if t.Remote != "" {
		branch += ", pushed to " + t.Remote
	}
	if t.PushesWork {
		branch += " with the work that has not landed"
	}
	setup, imports := t.DescribeSetup(), t.DescribeImports()

	for i, line := range t.Reading {
		add(i == 0, "plan", line)
		add(i == 1, "first", line)
		add(i > 1, "", line)
	}
	add(true, "agent", describeAgent(t))
	add(!t.Delegates(), "permissions", permissions[t.Permissions]) // an operator has its own
	add(t.Fleet != "", "fleet", t.Fleet)
	for i, line := range t.DescribeWorkers() {
		add(i == 0, "workers", line)
		add(i > 0, "", line)
	}
	add(t.DescribeSandbox() != "", "sandbox", t.DescribeSandbox())
	add(setup != "", "setup", setup)
	add(imports != "", "python", imports)
	add(t.Branch != "", "checks", t.DescribeChecks())
	add(t.Branch != "", "branch", branch)
	add(t.PullRequest != "", "pull request", t.PullRequest)
	add(t.Reviewer != "", "review", t.Reviewer)
	add(t.DoubtsReader != "", "review", t.DoubtsReader+", of work with doubts")
	add(len(t.Final) > 0, "at the end", strings.Join(t.Final, "; "))
	add(true, "limits", text.Count(t.Parallel, "turn")+" at once, "+text.Count(t.Attempts, "attempt")+" for each task")
	add(len(t.Budget) > 0, "budget", render.Commas(t.Budget...))
	add(len(t.Fallback) > 0, "fallback", render.Commas(t.Fallback...))
	var later []string
	for _, author := range t.Escalate {
		later = append(later, author.String())
	}
	add(len(later) > 0, "escalate", strings.Join(later, ", then "))
	add(t.BestOf > 0, "best of", fmt.Sprintf("%d tries at each task", t.BestOf))
	add(t.Reserve > 0, "reserve", fmt.Sprintf("%d%% of a subscription's window, if the agent reports its use", t.Reserve))
	return Banner(out, title, rows)
}

// AgentChosen follows the name of an agent that ralph picked.
func AgentChosen(name string) string {
	if name == agent.API {
		return " (" + agent.WhyAPI + ")"
	}
	return " (none is set, and this one is installed)"
}

func describeAgent(t app.Terms) string {
	who := t.Agent
	switch {
	case who == "":
		who = "none is installed"
	case t.Detected():
		who += " (none is set, and an agent is running ralph)"
	case t.AgentChosen:
		who += AgentChosen(who)
	}
	if t.Model != "" {
		who += ", model " + t.Model
	}
	return who
}

// Banner is a title over rows of a label and a value.
func Banner(out *render.Stream, title string, rows [][2]string) string {
	banner := out.Paint(render.Bold, text.Clean(title)) + "\n"
	for _, row := range rows {
		banner += fmt.Sprintf("  %s %s\n", out.Paint(render.Dim, fmt.Sprintf("%-12s", row[0])), text.Clean(row[1]))
	}
	return banner + "\n"
}

// Preview is the account of a dry run.
func Preview(out *render.Stream, plan string, preview app.Preview) string {
	var account strings.Builder
	account.WriteString(Terms(out, "Dry run of "+plan, preview.Terms))
	account.WriteString(out.Paint(render.Bold, "Order") + ": " + preview.Shape + "\n")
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
		fmt.Fprintf(&account, "\n%s\n\n%s", out.Paint(render.Bold, "Prompt for "+preview.First), text.Clean(preview.Prompt))
	}
	return account.String()
}
