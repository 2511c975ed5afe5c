package outline

import (
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

var (
	// checklistName matches a heading or label whose boxes say how work is judged, or that it is not to be done.
	checklistName = text.Regexp(`(?i)^(\S+ ){0,4}(criteria|definition of (done|ready)|done when|dod|` +
		`success (metrics|indicators)|quality gates?|sign-?off|open (questions|decisions)|non-goals|` +
		`(review|reviewer|verification|validation|qa|quality|testing|test|pr|merge|acceptance|completion|compliance|` +
		`accessibility|pre-\w+)` +
		` checklists?)$|^((automated|manual|final|overall|post-\w+) )?(verification|validation|verify|acceptance|` +
		`review|self-review|qa)( (steps|plan|checks|commands|gates?))?$|` +
		`^(before|after|when|once) .*\b(verify|ensure|confirm|check)( that)?$|` +
		`^(manual|acceptance) (testing|tests|checks|scenarios)( steps)?$|` +
		`^((acceptance|success|exit) criteria|definition of done|out of scope|not in scope|test plan$|questions$|` +
		`prerequisites$|constitution check|execution status|crit[eèé]ri?[eo]s d)|验收标准|成功标准|验证清单|完成标准|完了条件|受け入れ`)
	decoration  = text.Regexp(`^[^\pL]+|\s*[(（][^)）]*[)）]|[^\pL\pN]+$|\*`)
	label       = text.Regexp(`^(\*\*[^*]+\*\*|__[^_]+__|.*[:：][*_]*)$`)
	criterionID = text.Regexp(`(?i)^(ac|sc|chk|dod)-?\d`)
	placeholder = text.Regexp(`(?i)^(\[[\pL\d /,.-]{4,}\]|\{\{.*\}\}|<[\pL -]* [\pL -]*>|\.\.\.|…|tbd)$`)
)

// bare returns a heading or label without its number, emphasis, signs and asides.
func bare(s string) string { return strings.TrimSpace(decoration().ReplaceAllString(s, "")) }

func isChecklistName(s string) bool {
	const longest = 200
	if len(s) > longest {
		return false
	}
	// "Task 3: Add search criteria" is work.
	if found := parseSection(s); found.Kind > Numbered {
		return false
	}
	return checklistName().MatchString(bare(s))
}

// isTitle reports whether heading i names the whole file.
func (o *Outline) isTitle(i int) bool {
	return i == 0 && o.Headings[0].Level == 1 && o.Below(0).End == o.trimmed(len(o.Lines))
}

// SetAside finds the outermost boxes that are no work: criteria, what is left of a template, lists with no sign that
// they are work, and boxes that repeat a section. It returns the others. A box with a task's id is no criterion.
func (o *Outline) SetAside() (work []Item) {
	o.aside = map[int]string{}
	lists := setAsideCriteria(o)
	setAsideUnproven(o, lists)
	setAsideRepeats(o, lists)
	return slices.DeleteFunc(slices.Clone(o.Outermost), o.IsAside)
}

// A scope is a heading that a box is under.
type scope struct {
	level       int
	names       []string // its title and those above it, nearest first
	isChecklist bool
}

// enter returns the scopes that are open after heading i.
func enter(o *Outline, open []scope, i int) []scope {
	h := o.Headings[i]
	for open[len(open)-1].level >= h.Level {
		open = open[:len(open)-1]
	}
	up, s := open[len(open)-1], scope{level: h.Level}
	if !o.isTitle(i) {
		s.names = append([]string{h.Title}, up.names...)
		s.isChecklist = up.isChecklist && parseSection(h.Title).Kind != Task || isChecklistName(h.Title)
	}
	return append(open, s)
}

// setAsideCriteria finds the boxes that say that they are no work, and returns the others.
func setAsideCriteria(o *Outline) (lists []list) {
	open := []scope{{}}
	next, end, name, labelled, isNew := 0, 0, "", false, true
	for _, it := range o.Outermost {
		for ; next < len(o.Headings) && o.Headings[next].Line < it.First; next++ {
			open, end = enter(o, open, next), o.Headings[next].Line+1
			name, labelled, isNew = "", false, true
		}
		if i := o.trimmed(it.First) - 1; i >= end {
			_, bullet, rest := CutBullet(o.Lines[i].Text)
			if rest = strings.TrimSpace(rest); label().MatchString(rest) {
				name, labelled, isNew = rest, isChecklistName(rest), true
			} else if bullet == "" {
				name, labelled, isNew = "", false, isNew || name != ""
			}
		}
		end = it.End
		in := open[len(open)-1]
		switch id, _ := graph.CutID(it.Title); {
		case id != "" && !criterionID().MatchString(id):
		case labelled, in.isChecklist:
			putAside(o, it, isCriterion)
			continue
		case strings.IndexByte("[{<.tT\xe2", it.Title[0]) >= 0 && placeholder().MatchString(it.Title):
			putAside(o, it, isLeftover)
			continue
		}
		if isNew {
			lists, isNew = append(lists, list{names: append([]string{name}, in.names...)}), false
		}
		lists[len(lists)-1].items = append(lists[len(lists)-1].items, it)
	}
	return lists
}

// IsAside reports whether SetAside found a box to be no work.
func (o *Outline) IsAside(it Item) bool { return o.aside[it.First] != "" }

var blankTitle = text.Regexp(`(?i)[\[{<](feature|(feature|project|plan|task|story|epic)[ _-]?(name|title))` +
	`[\]}>]($|[^(])`)

// IsTemplate reports whether the file's title is still a placeholder.
func (o *Outline) IsTemplate() bool {
	return len(o.Headings) > 0 && blankTitle().MatchString(o.Headings[0].Title)
}

// FrontMatter returns the text from the start of the file to the end of its front matter, less the closing rule.
func (o *Outline) FrontMatter(f *textfile.File) string {
	n := 0
	for n < len(o.Places) && o.Places[n] == InFrontMatter {
		n++
	}
	if n == 0 {
		return ""
	}
	return f.Text[:o.Lines[n-1].Start]
}
