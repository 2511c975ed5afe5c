package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/config"
)

// manPages returns a page for each command and one for the config, by the path
// that each has below a man folder.
func manPages(programs []*cobra.Command) map[string]string {
	pages := map[string]string{"man5/ralph-config.5": configPage()}
	for _, root := range programs {
		for _, cmd := range withSubcommands(root) {
			pages["man1/"+dashed(cmd)+".1"] = commandPage(cmd)
		}
	}
	return pages
}

func commandPage(cmd *cobra.Command) string {
	page := newManPage(dashed(cmd), 1, cmd.Short)
	page.section("SYNOPSIS")
	page.paragraph(synopsis(cmd) + " [FLAGS]")
	page.section("DESCRIPTION")
	for _, p := range description(cmd) {
		if p.laidOut {
			page.verbatim(p.text)
		} else {
			page.paragraph(p.text)
		}
	}
	if below := children(cmd); len(below) > 0 {
		page.section("COMMANDS")
		for _, child := range below {
			page.entry(dashed(child)+"(1)", child.Short)
		}
	}
	if flags := append(options(cmd.LocalFlags()), options(cmd.InheritedFlags())...); len(flags) > 0 {
		page.section("OPTIONS")
		for _, o := range flags {
			page.entry(o.spelling, o.meaning)
		}
	}
	if cmd.Example != "" {
		page.section("EXAMPLES")
		page.verbatim(examples(cmd))
	}
	page.section("SEE ALSO")
	if cmd.HasParent() {
		page.paragraph(dashed(cmd.Parent()) + "(1), ralph-config(5)")
	} else {
		page.paragraph("ralph-config(5)")
	}
	return page.String()
}

func configPage() string {
	page := newManPage("ralph-config", 5, "ralph's settings")
	page.section("DESCRIPTION")
	page.paragraph("For each key, the first of these that sets it wins: a flag, the variable RALPH_<KEY>, " +
		config.File + " in the repository, and ralph/config.toml in $XDG_CONFIG_HOME or ~/.config.")
	page.section("KEYS")
	for _, k := range config.Keys() {
		page.entry(k.Name, plain(k.About+" Default: "+cmp.Or(k.IfUnset, k.Default)+"."))
	}
	page.section("AGENT KEYS")
	page.paragraph("These go in a table [agents.NAME].")
	for _, k := range config.AgentKeys() {
		page.entry(k.Name, plain(k.About))
	}
	page.section("SEE ALSO")
	page.paragraph("ralph(1)")
	return page.String()
}

var markdownLink = regexp.MustCompile(`\[([^\[\]]+)\]\([^()]+\)`)

func plain(markdown string) string {
	return strings.ReplaceAll(markdownLink.ReplaceAllString(markdown, "$1"), "`", "")
}

// manPage is roff, with the macros of man(7).
type manPage struct{ strings.Builder }

func newManPage(name string, section int, summary string) *manPage {
	page := &manPage{}
	// A flag that is hyphenated at a line's end could not be copied.
	fmt.Fprintf(page, ".TH %s %d \"\" ralph \"ralph manual\"\n.nh\n.ad l\n", roff(strings.ToUpper(name)), section)
	fmt.Fprintf(page, ".SH NAME\n%s \\- %s\n", roff(name), roff(summary))
	return page
}

func (p *manPage) section(title string)  { fmt.Fprintf(p, ".SH %s\n", title) }
func (p *manPage) paragraph(text string) { fmt.Fprintf(p, ".PP\n%s\n", roff(text)) }
func (p *manPage) verbatim(text string)  { fmt.Fprintf(p, ".PP\n.nf\n%s\n.fi\n", roff(text)) }

func (p *manPage) entry(term, text string) {
	fmt.Fprintf(p, ".TP\n\\fB%s\\fR\n%s\n", roff(term), roff(text))
}

var roffEscapes = strings.NewReplacer(
	`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n.", "\n\\&.")

// roff keeps text from being read as a request, or set in typographic characters.
func roff(text string) string { return roffEscapes.Replace("\n" + text)[1:] }
