package main

import (
	"fmt"
	"go/doc/comment"
	"strings"
)

// A topic is a page of rules. They are written in the doc comments of the packages that
// keep them, so that a rule and its code change together. The page has each comment from
// its first heading on; what comes before that is for contributors.
//
// Go's comments have no tables, so a list is shown as one if " | " parts each of its items
// into cells. Links are Markdown's, and start in docs/reference/.
type topic struct {
	name, title, covers string
	packages            string // below internal/
}

var topics = []topic{
	{"building", "Building", "a task's steps, checks, the commit, pushing, notifications, the report, exit codes",
		"engine judge/checks prompt target/branch handover notify cli/show cli/exit"},
	{"scheduling", "Scheduling", "starting early, usage limits, budgets, escalation, best of N, splitting",
		"schedule"},
	{"evidence", "Evidence, review and the guard", "what tests prove, doubts, `audit`, reviewers, what is held",
		"evidence judge/review judge/guard"},
	{"steering", "Steering", "`tell`, `review`, approvals, what blocks a task, jobs, undo, replay, tmux",
		"control pane"},
	{"plans", "Plans", "the native format, other tools' formats, sections, limits", "plan"},
	{"planning", "Planning", "goals, specifications, milestones, `calibrate`, the classic loop", "planning source/loop"},
	{"projects", "Projects", "where settings come from, trust, detected checks, setup, copied files, hooks",
		"config toolchain workspace/setup judge/uncommitted judge/hooks"},
	{"workspaces", "Workspaces and recovery", "what a workspace holds, what cannot land, files, crashes, retention",
		"provision project recovery"},
	{"agents", "Agents", "permissions, custom agents, variables, the outbox, the agent `api`",
		"runner dialogue proc apiagent"},
	{"sandbox", "The sandbox and secrets", "paths, variables, masking, file modes", "sandbox secret"},
	{"pull-requests", "Pull requests and issues", "branches, following, claims, forks, faults", "pulls"},
	{"fleet", "A fleet", "settings, what travels, leases, limits", "fleet"},
	{"delegation", "Delegation", "the operator's commands and files, stdio, `bridge`, MCP tools", "delegate mcp"},
	{"dashboards", "Dashboards", "keys of `watch` and `serve`, routes and events, `viz`", "tui web viz"},
	{"repl", "The REPL", "answers, slash commands, roles, keys, piped input", "repl"},
}

// file is the topic's path below docs/.
func (t topic) file() string { return "reference/" + t.name + ".md" }

func (t topic) page() string {
	var page strings.Builder
	fmt.Fprintf(&page, "# %s\n\nPart of [the reference](../reference.md). Generated from `doc.go` in %s.\n",
		t.title, code("internal/"+strings.ReplaceAll(t.packages, " ", "`, `internal/")))
	for pkg := range strings.FieldsSeq(t.packages) {
		for _, section := range sections(pkg) {
			for _, block := range section {
				writeBlock(&page, block)
			}
			if list := listings[pkg+": "+inline(section[0].(*comment.Heading).Text)]; list != nil {
				list(&page)
			}
		}
	}
	return page.String()
}

// sections returns the parts of a package's doc comment that start with a heading.
func sections(pkg string) (all [][]comment.Block) {
	for _, block := range new(comment.Parser).Parse(parse(pkg + "/doc.go").Doc.Text()).Content {
		if _, ok := block.(*comment.Heading); ok {
			all = append(all, nil)
		}
		if last := len(all) - 1; last >= 0 {
			all[last] = append(all[last], block)
		}
	}
	return all
}

func writeBlock(page *strings.Builder, block comment.Block) {
	switch b := block.(type) {
	case *comment.Heading:
		fmt.Fprintf(page, "\n## %s\n", inline(b.Text))
	case *comment.Paragraph:
		fmt.Fprintf(page, "\n%s\n", inline(b.Text))
	case *comment.Code:
		fmt.Fprintf(page, "\n```text\n%s```\n", b.Text)
	case *comment.List:
		writeList(page, b)
	}
}

func writeList(page *strings.Builder, list *comment.List) {
	var items strings.Builder
	var rows [][]string
	for _, item := range list.Items {
		marker, words := "-", inline(item.Content[0].(*comment.Paragraph).Text)
		if item.Number != "" {
			marker = item.Number + "."
		}
		fmt.Fprintf(&items, "%s %s\n", marker, words)
		cells := strings.Split(words, " | ")
		for i := range cells {
			cells[i] = strings.ReplaceAll(cells[i], `\|`, "|")
		}
		rows = append(rows, cells)
	}
	if len(rows[0]) == 1 {
		page.WriteString("\n" + items.String())
		return
	}
	for _, row := range rows {
		if len(row) != len(rows[0]) {
			panic(fmt.Sprintf("the row %q does not fit under %q", row, rows[0]))
		}
	}
	table(page, rows[0], rows[1:])
}

// inline returns text as it was written, on one line.
func inline(text []comment.Text) string {
	var all strings.Builder
	for _, part := range text {
		switch p := part.(type) {
		case comment.Plain:
			all.WriteString(string(p))
		case *comment.Link:
			all.WriteString(inline(p.Text))
		case *comment.DocLink: // such as [log], which is also a package's name
			all.WriteString("[" + inline(p.Text) + "]")
		}
	}
	return strings.ReplaceAll(all.String(), "\n", " ")
}
