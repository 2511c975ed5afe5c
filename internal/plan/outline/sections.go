package outline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/text"
)

// A Kind says how surely a heading names one task.
type Kind uint8

// The kinds, from the least sure.
const (
	Plain    Kind = iota
	Numbered      // "2. Add login"
	Phase         // "Phase 2: Accounts", which may well hold several
	Story         // "Story 2: Log in", as a specification has them too
	Step          // "Step 2: Add login"
	Task          // "Task 2: Add login", or "US-002: Log in"
)

// A Section is a heading and all below it.
type Section struct {
	Span
	Kind      Kind
	Level     int
	Word      string // what comes before the number
	ID, Title string // the title has no sign of progress
	Parent    *Section

	children []*Section
	holds    Kind // the surest kind below it
	phases   bool // whether a phase is below it
}

var sectionWords = map[Kind]string{
	Task:  "task tasks iteration ticket 任务 タスク tarea tarefa tâche aufgabe задача",
	Step:  "step commit pr wp 步骤 ステップ paso passo étape schritt stap steg krok шаг",
	Story: "story feature issue fix bug item",
	Phase: "phase stage milestone sprint week day part wave batch chunk slice epic session " +
		"阶段 フェーズ fase etapa этап фаза",
}

var (
	worded = text.Regexp(`^(?i:user )?(\pL+?)(?:[\s#-]*(\d+(?:[.-]\d+)*[a-zA-Z]?)|` +
		`\s+([A-Z]{1,4}(?:[.-]?\d+)+|[A-Z]|[IVX]+))` +
		`(?:$|[\s:：.)\]–—-]+(.*))`)
	milestone = text.Regexp(`^M(\d+)\s*[:：–—-]\s*(.+)`)
	ticket    = text.Regexp(`^(T\d+(?:\.\d+)*|[A-Z]{2,8}-\d+(?:\.\d+)*)[\s:：.)\]–—-]+(.*)`)
	// These number what is asked or decided, and not what is to be done.
	noTicket = text.Regexp(`^(N?FR|REQ|ADR|AC|SC|TC|UC|DEC|RISK|RFC|UTF|SHA|ISO|CVE|GPT)-`)
	numbered = text.Regexp(`^(\d{1,3}(?:\.\d+)*)[.):]?\s+(.*)`)
	// "Phase 1 summary" is about a phase, and is none.
	aboutSection = text.Regexp(`(?i)^(summary|notes|results?|status|deliverables|checklist|` +
		`\w* ?criteria|verification)$`)
	leadingSigns = text.Regexp(`^[^\pL\pN]+`)
	background   = text.Regexp(`(?i)^(risks?|troubleshooting|known issues|rollback|rollout|appendix|examples?|usage|` +
		`quick ?start|how it works|(estimated )?timeline|changelog|alternatives)\b|\b(notes|log|history)$`)
	listsWork = text.Regexp(`(?i)^((detailed|proposed|planned|required|implementation|execution|action) )*` +
		`(implementation|steps|tasks|changes|plan|order|to-?dos?|work items|task (list|breakdown))$`)

	// DoneSign matches what people put in a heading to say that it is done.
	DoneSign = text.Regexp(`\s*(?:[-–—:|]\s*)?(?:[✅✔✓☑]\x{FE0F}?(?:\s*(?i:done|completed?)\s*$)?|` +
		`[(\[](?i:[✅✔✓ ]*(?:done|completed?|finished|implemented|shipped|merged|已完成|完成|完了))(?:[ ,:][^)\]]*)?[)\]]|` +
		`\b(?:DONE|COMPLETED?)\**\s*$)|\s+[-–—]\s+\**` +
		`(?i:done|completed?|faite?|terminée?|hecho|completad[oa]|conclu[ií]d[oa]|erledigt)\**\s*$|~~`)
	// HeadingBox matches a box in a heading.
	HeadingBox = text.Regexp(`(?:^[#\s*]*|:\s*)\[[ xX]\]|\s\[[ xX]\]\s*$`)
)

// Unsigned returns a heading without the signs that it is done.
func Unsigned(s string) string {
	for range 10 { // one sign may hide another
		s = DoneSign().ReplaceAllString(s, "")
	}
	return s
}

func parseSection(heading string) Section {
	if DoneSign().MatchString(heading) {
		heading = strings.TrimRight(Unsigned(heading), "# \t") // a tick goes after any closing hashes
	}
	heading = strings.TrimSpace(strings.ReplaceAll(HeadingBox().ReplaceAllString(heading, " "), "**", ""))
	s := leadingSigns().ReplaceAllString(heading, "")
	if m := worded().FindStringSubmatch(s); m != nil {
		word, id := strings.ToLower(m[1]), m[2]+m[3]
		isAbout := aboutSection().MatchString(m[4]) && strings.HasSuffix(s, id+" "+m[4])
		for kind, words := range sectionWords {
			if !isAbout && slices.Contains(strings.Fields(words), word) {
				return Section{Kind: kind, Word: m[1], ID: id, Title: cmp.Or(m[4], s)}
			}
		}
	}
	if m := milestone().FindStringSubmatch(s); m != nil {
		return Section{Kind: Phase, Word: "Milestone", ID: m[1], Title: m[2]}
	}
	if m := ticket().FindStringSubmatch(s); m != nil && !noTicket().MatchString(s) {
		return Section{Kind: Task, ID: m[1], Title: m[2]}
	}
	if m := numbered().FindStringSubmatch(s); m != nil {
		return Section{Kind: Numbered, ID: m[1], Title: m[2]}
	}
	return Section{Title: heading}
}

// sectionTree returns a section for the file, less its checklists and background.
func (o *Outline) sectionTree() *Section {
	root := &Section{Span: Span{0, len(o.Lines)}}
	parent, skipTo := root, 0
	for i, h := range o.Headings {
		s := parseSection(h.Title)
		if h.Line < skipTo && s.Kind != Task || o.isTitle(i) { // tasks often follow a higher heading that is not theirs
			continue
		}
		s.Span, s.Level = o.Below(i), h.Level
		if s.Kind <= Numbered && (isChecklistName(h.Title) || background().MatchString(bare(h.Title))) {
			skipTo = s.End
			continue
		}
		for parent.Level >= h.Level {
			parent = parent.Parent
		}
		s.Parent, parent.children = parent, append(parent.children, &s)
		for up := parent; up != nil; up = up.Parent {
			up.holds, up.phases = max(up.holds, s.Kind), up.phases || s.Kind == Phase
		}
		parent = &s
	}
	return root
}

// TaskSections returns the sections that could each be a task. SetAside comes first.
func (o *Outline) TaskSections() []*Section {
	root := o.sectionTree()
	if found := oneSeries(root.named(root)); len(found) > 1 || root.holds == Task {
		return found
	}
	return o.listed(root)
}

var listsSteps = text.Regexp(`(?i)^((implementation|migration|execution|development|detailed|proposed) )?` +
	`(steps|tasks|procedure)$|^(implementation|execution|build) (order|plan|sequence)$`)

// listsPlan matches a heading that calls its list the steps only at the top of a file.
var listsPlan = text.Regexp(`(?i)^((the|action|work|execution) )?plan$|^(phases|milestones|work items|action items)$|` +
	`\b(implementation|build) order$|\border of (work|implementation|development)$`)

// namesSteps reports whether heading i calls its numbered list the steps. A title does so if there is no other heading.
func namesSteps(o *Outline, i int) bool {
	if o.isTitle(i) {
		return len(o.Headings) == 1 && IsTitledPlan(o)
	}
	h := o.Headings[i]
	return listsSteps().MatchString(bare(h.Title)) || h.Level <= 2 && listsPlan().MatchString(bare(h.Title))
}

// NumberedSteps returns the items of a file's one numbered list that its heading calls the steps.
func NumberedSteps(o *Outline) (found []*Section) {
	for i := range o.Headings {
		if !namesSteps(o, i) {
			continue
		}
		below := o.Below(i)
		if found != nil || i+1 < len(o.Headings) && o.Headings[i+1].Line < below.End {
			return nil
		}
		for n, item := range StartingIn(o.numbered, below) {
			_, number, rest := CutBullet(o.Lines[item.First].Text)
			s := &Section{Span: item, ID: strconv.Itoa(n + 1), Parent: &Section{}}
			s.Title = strings.TrimSpace(HeadingBox().ReplaceAllString(Unsigned(rest), " "))
			s.Title = strings.TrimRight(strings.ReplaceAll(s.Title, "**", ""), ": ")
			if strings.TrimRight(number, ".)") != s.ID || s.Title == "" { // a second list, which may be anything
				return nil
			}
			found = append(found, s)
		}
	}
	return found
}

// Rivals returns the headings that are named as work too or stand between two tasks, but neither hold nor are in any of
// the sections found.
func Rivals(o *Outline, found []*Section) (rivals []Heading) {
	for i, h := range o.Headings {
		above := StartingIn(found, Span{0, h.Line + 1})
		n := len(above)
		if n > 0 && h.Line < above[n-1].End || o.isTitle(i) {
			continue
		}
		between := n > 0 && n < len(found) && found[n-1].Parent == found[n].Parent && h.Level == found[n].Level &&
			!isChecklistName(h.Title)
		if (between || parseSection(h.Title).Kind >= Story) && len(StartingIn(found, o.Below(i))) == 0 {
			rivals = append(rivals, h)
		}
	}
	return rivals
}

// numbersNoWork matches the words with which plans number other things than work.
var numbersNoWork = text.Regexp(`(?i)^(option|approach|alternative|example|scenario|case|test|table|figure|appendix|` +
	`version|v|question|q|risk|decision|adr|n?fr|req|requirement|rule|principle|problem|layer|level|tier|p)$`)

// UnknownSeries returns the longest series of headings outside the sections found that share a word and a number, such
// as "Lot 1" and "Lot 2", where the word is none that is known.
func UnknownSeries(o *Outline, found []*Section) (longest []Heading) {
	series := map[string][]Heading{}
	for _, h := range o.Headings {
		m := worded().FindStringSubmatch(leadingSigns().ReplaceAllString(h.Title, ""))
		above := StartingIn(found, Span{0, h.Line + 1})
		if m == nil || m[2] == "" || numbersNoWork().MatchString(m[1]) || parseSection(h.Title).Kind != Plain ||
			len(above) > 0 && h.Line < above[len(above)-1].End {
			continue
		}
		word := strings.ToLower(m[1])
		if series[word] = append(series[word], h); len(series[word]) > len(longest) {
			longest = series[word]
		}
	}
	return longest
}

// oneSeries keeps the phases that are called as the first is. Sprints after phases only schedule the same work.
func oneSeries(found []*Section) []*Section {
	word := ""
	return slices.DeleteFunc(found, func(s *Section) bool {
		if s.Kind != Phase {
			return false
		}
		word = cmp.Or(word, s.Word)
		return !strings.EqualFold(s.Word, word) && s.Parent.Kind != Phase
	})
}

// AnySections is TaskSections, or else the highest headings that divide the file.
func (o *Outline) AnySections() []*Section {
	if found := o.TaskSections(); len(found) > 0 {
		return found
	}
	s := o.sectionTree()
	for len(s.children) == 1 && len(s.children[0].children) > 1 {
		s = s.children[0]
	}
	return s.children
}

// named returns the sections whose headings call them work.
func (s *Section) named(file *Section) (found []*Section) {
	surest := file.holds
	// A phase with no steps is a task where the phases beside it have some.
	amongPhases := slices.ContainsFunc(s.children, func(c *Section) bool { return c.Kind == Phase && c.holds > Phase })
	for _, c := range s.children {
		switch {
		case c.holds == Task && strings.EqualFold(c.Word, "tasks"): // "Tasks 1-3" above each of them
			found = append(found, c.named(file)...)
		case c.Kind == Task, c.Kind == Step && c.holds < Task && (surest == Step || s.Kind == Phase):
			found = append(found, c)
		case c.Kind == Story && c.holds < Step && (s.Kind == Phase || surest == Story && !file.phases):
			found = append(found, c)
		case c.Kind == Phase && c.holds < Phase && (surest <= Story || amongPhases || s.Kind == Phase):
			found = append(found, c)
		default:
			found = append(found, c.named(file)...)
		}
	}
	return found
}

// listed returns the numbered headings under one such as "Steps", and the headings that have criteria as most of those
// beside them do.
func (o *Outline) listed(s *Section) (found []*Section) {
	var withNumber, withCriteria []*Section
	for _, c := range s.children {
		hasCriteria := slices.ContainsFunc(StartingIn(o.Outermost, c.Span),
			func(it Item) bool { return o.aside[it.First] == isCriterion })
		if c.Kind == Numbered {
			withNumber = append(withNumber, c)
		}
		if hasCriteria {
			withCriteria = append(withCriteria, c)
		}
	}
	var below []*Section
	for _, c := range s.children {
		below = append(below, o.listed(c)...)
	}
	switch mostHaveCriteria := len(withCriteria) > 1 && 2*len(withCriteria) >= len(s.children); {
	case len(withNumber) > 1 && (listsWork().MatchString(bare(s.Title)) || mostHaveCriteria && below == nil):
		return withNumber
	case mostHaveCriteria && below == nil:
		return withCriteria
	}
	return below
}
