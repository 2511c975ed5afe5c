package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/config"
)

const preface = `# Reference

Generated from the code, by ` + "`go run ./internal/manual`" + `. To learn ralph, start with [the manual](README.md).
`

func reference(programs []*cobra.Command) string {
	var page strings.Builder
	page.WriteString(preface + "\n- [Commands](#ralph)\n- [Config keys](#config-keys)\n- [JSON](#json)\n")
	for _, l := range listings {
		fmt.Fprintf(&page, "- [%s](#%s)\n", l.title, strings.ToLower(strings.ReplaceAll(l.title, " ", "-")))
	}

	page.WriteString("\nEach command takes `--help`, and each of ralph's takes `-C DIR`.\n")
	var index [][]string
	for _, root := range programs {
		for _, cmd := range children(root) {
			index = append(index, []string{link(cmd), prose(cmd.Short)})
		}
	}
	table(&page, []string{"Command", "Does"}, index)

	for _, root := range programs {
		for _, cmd := range withSubcommands(root) {
			describeCommand(&page, cmd)
		}
	}

	page.WriteString("\n## Config keys\n\nA flag, a variable or a file can set these, " +
		"[in that order](projects.md#where-settings-come-from).\n")
	page.WriteString("\nFor an editor there is [a JSON Schema](config.schema.json). It takes keys and choices in lower " +
		"case only, and checks each value alone: `ralph doctor` also checks that they fit together.\n")
	var keys, agentKeys [][]string
	for _, k := range config.Keys() {
		keys = append(keys, []string{code(k.Name), cmp.Or(k.IfUnset, code(k.Default)), k.About})
	}
	table(&page, []string{"Key", "Default", "Meaning"}, keys)

	page.WriteString("\n### Agent keys\n\nThese go in a table `[agents.NAME]`.\n")
	for _, k := range config.AgentKeys() {
		agentKeys = append(agentKeys, []string{code(k.Name), k.About})
	}
	table(&page, []string{"Key", "Meaning"}, agentKeys)
	describeJSON(&page)
	for _, l := range listings {
		say(&page, "## %s", l.title)
		l.write(&page)
	}
	return page.String()
}

func describeCommand(page *strings.Builder, cmd *cobra.Command) {
	if cmd.HasParent() {
		fmt.Fprintf(page, "\n### %s\n", cmd.CommandPath())
		if usage := synopsis(cmd); usage != cmd.CommandPath() {
			fmt.Fprintf(page, "\n%s\n", code(usage))
		}
	} else {
		fmt.Fprintf(page, "\n## %s\n", cmd.Name())
	}
	for _, p := range description(cmd) {
		if p.laidOut {
			fmt.Fprintf(page, "\n```text\n%s\n```\n", p.text)
		} else {
			fmt.Fprintf(page, "\n%s\n", prose(p.text))
		}
	}
	var flags [][]string
	for _, o := range options(cmd.LocalFlags()) {
		flags = append(flags, []string{code(o.spelling), prose(o.meaning)})
	}
	table(page, []string{"Flag", "Meaning"}, flags)
	if cmd.Example != "" {
		fmt.Fprintf(page, "\n```text\n%s\n```\n", examples(cmd))
	}
}

func table(page *strings.Builder, head []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(page, "\n| %s |\n%s|\n", strings.Join(head, " | "), strings.Repeat("|---", len(head)))
	for _, row := range rows {
		for _, cell := range row {
			page.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		page.WriteString("|\n")
	}
}

func link(cmd *cobra.Command) string {
	return fmt.Sprintf("[%s](#%s)", code(cmd.CommandPath()), dashed(cmd))
}

// dashed names a command's heading, and its man page.
func dashed(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

func code(s string) string { return "`" + s + "`" }

var markupOrCode = regexp.MustCompile("`[^`]*`|[*<\\[\\\\]")

// prose keeps Markdown from reading help as markup, but for what is in backticks.
func prose(s string) string {
	return markupOrCode.ReplaceAllStringFunc(s, func(found string) string {
		if found[0] == '`' {
			return found
		}
		return `\` + found
	})
}
