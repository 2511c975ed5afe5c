package planning

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"ralph/internal/plan"
	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/work"
)

// The kinds of calibration.
const (
	Intention = "intention"
	Technical = "technical"
	Improve   = "improve"
)

// The bounds on evidence. Its size is shared among the tasks.
const (
	MostTasks    = 40 // the last in the plan
	EvidenceSize = 96 << 10
	sourcesSize  = 48 << 10
)

// standardsFiles are where projects write their standards down.
var standardsFiles = []string{
	"AGENTS.md", "CLAUDE.md", "GEMINI.md", "CONTRIBUTING.md", "DEVELOPERS.md", "STYLE.md", ".clinerules",
	".github/CONTRIBUTING.md", "docs/CONTRIBUTING.md",
}

// Work is what was done about one of a plan's tasks.
type Work struct {
	plan.Task
	Commit string // empty if none is known
	Diff   string
	Log    string // its turns and checks, in short
}

// Evidence is what a calibration goes by.
type Evidence struct {
	Files       fs.FS  // the checkout
	Plan        string // its path
	Loop        bool   // that is the prompt of a classic loop, whose rounds are the tasks
	Context     string // its text outside the tasks
	Tasks       []plan.Task
	Sources     Sources
	Work        []Work
	Elsewhere   string // the branch that has the work, unless it is checked out
	Omitted     int    // how many earlier tasks had no room
	BuildPrompt string // the instructions that the work was done under
}

// Serves reports whether there is anything for a kind of calibration to judge.
func (e *Evidence) Serves(kind string) bool {
	return slices.ContainsFunc(e.Work, func(w Work) bool { return w.Mark == plan.Done || kind == Improve })
}

// Brief adds the evidence for one kind of calibration to a prompt.
func (e *Evidence) Brief(c work.Prompt, kind string) {
	var tasks []string
	for _, task := range e.Tasks {
		tasks = append(tasks, fmt.Sprintf("- %s: %s (%s)", task.ID, task.Title, task.Mark))
	}
	c.Add("The plan "+e.Plan, prompt.Fence(text.Head(e.Context, docSize/2)),
		text.Tail(strings.Join(tasks, "\n"), docSize/2))
	switch kind {
	case Intention:
		quoteAll(c, e.intentions())
	case Technical:
		var standards []Source
		for _, file := range standardsFiles {
			standards = append(standards, Source{"The project's standards", file, readText(e.Files, file)})
		}
		quoteAll(c, standards)
	case Improve:
		c.Add("The instructions that each task's agent gets", prompt.Fence(text.Head(e.BuildPrompt, docSize)))
	}
	if e.Elsewhere != "" {
		c.Add("The work is on another branch",
			fmt.Sprintf("It landed on %s, which this folder does not have. "+
				"Read a file as it is now with `git show %[1]s:PATH`.", e.Elsewhere))
	}
	if e.Omitted > 0 {
		c.Add("Not shown", text.Count(e.Omitted, "earlier task")+" had no room here. Say so in your report.")
	}
	for _, work := range e.Work {
		if kind == Improve {
			c.Add(fmt.Sprintf("The turns on %s: %s (%s)", work.ID, work.Title, work.Mark),
				cmp.Or(prompt.Fence(ends(work.Log, e.share())), "No log of it is kept here."))
		} else if work.Mark == plan.Done {
			e.briefDiff(c, work)
		}
	}
}

func (e *Evidence) share() int { return EvidenceSize / max(1, len(e.Work)) }

func (e *Evidence) briefDiff(c work.Prompt, work Work) {
	asked := work.Body
	for _, command := range work.Verify {
		asked += "\nverify: " + command
	}
	for _, source := range e.Sources(work.Task) {
		asked += "\nplanned from: " + source.Path
	}
	landed := "It is ticked, but no commit of it is known: look for its work in the files."
	if work.Commit != "" {
		landed = fmt.Sprintf("It landed as %.12s. If the diff is cut short, `git show %.12[1]s` has the rest.", work.Commit)
	}
	c.Add(fmt.Sprintf("Finished: %s: %s", work.ID, work.Title), text.Head(asked, e.share()/2), landed,
		prompt.Fence(text.Head(work.Diff, e.share())))
}

// intentions returns each source of the finished work once.
func (e *Evidence) intentions() (sources []Source) {
	for _, work := range e.Work {
		for _, source := range e.Sources(work.Task) {
			if work.Mark == plan.Done && !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

func quoteAll(c work.Prompt, sources []Source) {
	sources = slices.DeleteFunc(sources, func(s Source) bool { return s.Text == "" })
	for _, source := range sources {
		quote(c, source.What, source.Path, text.Head(source.Text, sourcesSize/len(sources)))
	}
}

// ends keeps the start and the end of a text that is too long.
func ends(s string, size int) string {
	if len(s) <= size {
		return s
	}
	return text.Head(s, size/2) + "\n" + text.Tail(s, size/2)
}

// mostCorrections bounds what one answer can add to a plan.
const mostCorrections = 20

var (
	correctiveHeading = text.Regexp(`(?im)^[#*\d. \t]*corrective tasks[*: \t\r]*$`)
	nextSection       = text.Regexp(`(?m)^#{1,2}[ \t]`)
	needsLine         = text.Regexp(`(?im)^[ \t]+(?:[-*+] )?needs:.*\n?`)
)

// Corrections returns the open boxes in an answer's "Corrective tasks" section.
// They fix finished work, so they need nothing, and the plan gives them ids.
func Corrections(answer string) (drafts []plan.Draft, err error) {
	sections := correctiveHeading().Split(answer, -1)
	if len(sections) < 2 {
		return nil, nil
	}
	section := needsLine().ReplaceAllString(nextSection().Split(sections[len(sections)-1], 2)[0], "")
	tasks, _, err := parsePlan("corrective tasks", []byte(section), plan.Options{Independent: true})
	for _, task := range tasks {
		if task.Mark == plan.Open && len(drafts) < mostCorrections {
			drafts = append(drafts, plan.Draft{
				Title: task.Title, Body: task.Body, Verify: task.Verify, Gate: task.Gate, Needs: []string{},
			})
		}
	}
	return drafts, err
}

// Fresh drops the drafts whose titles the plan, or an earlier draft, has already.
func Fresh(drafts []plan.Draft, tasks []plan.Task) []plan.Draft {
	key := func(title string) string {
		return strings.TrimSpace(notInSlug().ReplaceAllString(strings.ToLower(title), " "))
	}
	seen := map[string]bool{}
	for _, task := range tasks {
		seen[key(task.Title)] = true
	}
	return slices.DeleteFunc(slices.Clone(drafts), func(draft plan.Draft) bool {
		known := seen[key(draft.Title)]
		seen[key(draft.Title)] = true
		return known
	})
}
