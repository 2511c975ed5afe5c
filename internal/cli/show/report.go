package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/prompt"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// reportSize keeps a report within the 65,536 characters of a pull request.
const reportSize = 60_000

// reportSections are in the order in which a reader needs them. A task goes in
// the first that fits.
var reportSections = []struct {
	heading string
	fits    func(status.TaskStatus) bool
	entry   func(status.TaskStatus) string
}{
	{"Failed", inState(core.Failed), explainedEntry},
	{"Needs you", func(t status.TaskStatus) bool { return t.Next != "" }, explainedEntry},
	{"Done", inState(core.Done), listedEntry},
	{"Skipped", inState(core.Skipped), listedEntry},
	{"Still to do", func(status.TaskStatus) bool { return true }, listedEntry},
}

func inState(state core.Status) func(status.TaskStatus) bool {
	return func(t status.TaskStatus) bool { return t.State == state }
}

// Report returns a plan's standing in Markdown, and a plain title for it.
func Report(s status.Status) (title, markdown string) {
	title = text.Line("Build "+s.Plan, 200)
	return title, "# " + escaped(title) + "\n\n" + Account(s)
}

// Authors is the table that ends a report. It is "" before any turn.
func Authors(records []AuthorRecord) string {
	if len(records) == 0 {
		return ""
	}
	cell := func(s string) string { return cmp.Or(strings.ReplaceAll(escaped(s), "|", "¦"), "default") }
	table := "\n## By agent and model\n\n" +
		"| Agent | Model | Tasks | Landed | At first try | Cost | For each landed |\n|---|---|--:|--:|--:|--:|--:|\n"
	for _, r := range work.FirstFew(records) {
		table += fmt.Sprintf("| %s | %s | %d | %d | %d | %s | %s |\n", cell(r.Agent), cell(r.Model), r.Tasks, r.Landed,
			r.FirstTry, cmp.Or(render.Money(r.Cost), "-"), cmp.Or(render.Money(r.CostPerLanded), "-"))
	}
	return table
}

// Account is a report below its title.
func Account(s status.Status) string {
	var page strings.Builder
	page.WriteString(Standing(s) + ".\n")
	if s.PullRequest != "" {
		page.WriteString("\nIt is in " + link("a pull request", s.PullRequest) + ".\n")
	}
	if s.Running {
		page.WriteString("\nThe build is still running.\n")
	} else if s.Stopped != "" {
		fmt.Fprintf(&page, "\nThe last run stopped early: %s\n", escaped(s.Stopped))
	}
	if s.Wasted > 0 {
		fmt.Fprintf(&page, "\nStarting early wasted %s, on work that was then sent back.\n", text.Count(s.Wasted, "turn"))
	}
	page.WriteString(readFirst(s.Tasks))
	left := slices.Clone(s.Tasks)
	omitted := 0
	for _, section := range reportSections {
		heading := "\n## " + section.heading + "\n\n"
		for _, task := range left {
			if !section.fits(task) {
				continue
			}
			if entry := heading + section.entry(task); omitted == 0 && page.Len()+len(entry) <= reportSize {
				page.WriteString(entry)
				heading = ""
			} else {
				omitted++
			}
		}
		left = slices.DeleteFunc(left, section.fits)
	}
	if omitted > 0 {
		fmt.Fprintf(&page, "\nThere is no room for %s; `ralph status` lists all.\n", text.Count(omitted, "more task"))
	}
	return page.String()
}

// readFirst lists the work that green checks say least about, in up to a third of the report.
func readFirst(tasks []status.TaskStatus) string {
	risky := slices.DeleteFunc(slices.Clone(tasks), func(t status.TaskStatus) bool {
		return t.Risk() == 0 || t.State == core.Skipped
	})
	slices.SortStableFunc(risky, func(a, b status.TaskStatus) int { return b.Risk() - a.Risk() })
	list, omitted := "", 0
	for _, task := range risky {
		entry := listedEntry(task)
		for _, doubt := range task.Doubts {
			entry += "  - " + escaped(doubt) + "\n"
		}
		if omitted > 0 || len(list)+len(entry) > reportSize/3 {
			omitted++
		} else {
			list += entry
		}
	}
	if omitted > 0 {
		list += "- and " + text.Count(omitted, "more task") + "\n"
	}
	if list == "" {
		return ""
	}
	return "\n## Read first\n\n" + list
}

func listedEntry(t status.TaskStatus) string {
	var commit, attempts, needs string
	if t.Commit != nil {
		commit = render.Short(*t.Commit)
	}
	if t.Attempts > 1 {
		attempts = text.Count(t.Attempts, "attempt")
	}
	if t.Cause != nil && *t.Cause == core.Upstream {
		needs = escaped(t.Reason)
	}
	entry := "- **" + escaped(t.ID) + "** " + escaped(t.Title)
	facts := render.Commas(commit, attempts, render.Money(t.Cost), t.DescribeEvidence(), needs,
		link("issue", t.Issue), link("pull request", t.PullRequest))
	if facts != "" {
		entry += " (" + facts + ")"
	}
	return entry + "\n"
}

// explainedEntry adds why the task is stuck, and what to type.
func explainedEntry(t status.TaskStatus) string {
	lines := strings.Split(text.Head(text.Clean(t.Reason), 2000), "\n")
	if t.Workspace != nil { // a folder on this machine is of no use to a reader
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasSuffix(line, *t.Workspace) })
	}
	block := prompt.Fence(strings.Join(append(lines, "Next: "+text.Clean(t.Next)), "\n"))
	return listedEntry(t) + "  " + strings.ReplaceAll(strings.TrimSpace(block), "\n", "\n  ") + "\n"
}

// escaped is a line of someone else's text, which can then format nothing, link
// to nothing and notify nobody.
func escaped(s string) string { return text.Inert(text.Line(s, 300)) }

var webAddress = text.Regexp(`^https?://[^\s<>()\\]+$`)

// link is "" for anything but a web address.
func link(words, address string) string {
	if !webAddress().MatchString(address) {
		return ""
	}
	return "[" + words + "](" + address + ")"
}
