package freeform

import (
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/words"
	"ralph/internal/text"
)

var (
	// checklistName matches a heading or label whose boxes say how work is judged, or that it is not to be done.
	checklistName = text.Regexp(`(?i)^(\S+ ){0,4}(criteria|definition of (done|ready)|done when|dod|` +
		`success (metrics|indicators)|quality gates?|sign-?off|open (questions|decisions)|non-goals|` +
		`(review|reviewer|verification|validation|qa|quality|testing|test|pr|merge|acceptance|completion|compliance|` +
		`accessibility) checklists?)$|` +
		`^((automated|manual|final|overall|post-\w+) )?(verification|validation|verify|acceptance|` +
		`review|self-review|qa)( (steps|plan|checks|commands|gates?))?$|` +
		`^(before|after|when|once) .*\b(verify|ensure|confirm|check)( that)?$|` +
		`^(manual|acceptance) (testing|tests|checks|scenarios)( steps)?$|` +
		`^((acceptance|success|exit) criteria|definition of done|out of scope|not in scope|test plan$|questions$|` +
		`prerequisites$|constitution check|execution status|crit[eèé]ri?[eo]s d)|验收标准|成功标准|验证清单|完成标准|完了条件|受け入れ`)
	label       = text.Regexp(`^(\*\*[^*]+\*\*|__[^_]+__|.*[:：][*_]*)$`)
	criterionID = text.Regexp(`(?i)^(ac|sc|chk|dod)-?\d`)
	placeholder = text.Regexp(`(?i)^(\[[\pL\d /,.-]{4,}\]|\{\{.*\}\}|<[\pL -]* [\pL -]*>|\.\.\.|…|tbd)$`)
)

// IsPlaceholder reports whether a title is still that of a template.
func IsPlaceholder(title string) bool {
	return title != "" && strings.IndexByte("[{<.tT\xe2", title[0]) >= 0 && placeholder().MatchString(title)
}

func kindOfHeading(s string) kind { return parseName(signed{s, true}.unsigned()).kind }

func isChecklistName(s string) bool {
	const longest = 200
	if len(s) > longest {
		return false
	}
	// "Task 3: Add search criteria" is work.
	if kindOfHeading(s) > numbered {
		return false
	}
	return checklistName().MatchString(bare(s)) || isUndecided(s)
}

func isUndecided(name string) bool { return words.Undecided().MatchString(bare(name)) }

// A sorter tells the boxes that are work from the others.
type sorter struct{ *layout }

// SetAside finds the outermost boxes that are no work: criteria, what is left of a template, lists with no sign that
// they are work, and boxes that repeat a section. A box with a task's id is no criterion.
func (f *File) SetAside() {
	lists := f.setAsideCriteria()
	f.setAsideUnproven(lists)
	f.setAsideRepeats(lists)
	f.Work = slices.DeleteFunc(slices.Clone(f.Outermost), f.IsAside)
}

// A heading is one that a box is under.
type heading struct {
	level       int
	names       []string // its title and those above it, nearest first
	isChecklist bool
}

// openHeading returns the headings that are open after heading i.
func (f sorter) openHeading(open []heading, i int) []heading {
	h := f.Headings[i]
	for open[len(open)-1].level >= h.Level {
		open = open[:len(open)-1]
	}
	up, s := open[len(open)-1], heading{level: h.Level}
	if !f.isTitle(i) {
		s.names = append([]string{h.Title}, up.names...)
		s.isChecklist = up.isChecklist && kindOfHeading(h.Title) != task || isChecklistName(h.Title)
	}
	return append(open, s)
}

// setAsideCriteria finds the boxes that say that they are no work, and returns the others.
func (f sorter) setAsideCriteria() (lists []list) {
	open := []heading{{}}
	next, end, name, labelled, isNew := 0, 0, "", false, true
	for _, it := range f.Outermost {
		for ; next < len(f.Headings) && f.Headings[next].Line < it.First; next++ {
			open, end = f.openHeading(open, next), f.Headings[next].Line+1
			name, labelled, isNew = "", false, true
		}
		if i := f.Trimmed(it.First) - 1; i >= end {
			_, bullet, rest := outline.CutBullet(f.Lines[i].Text)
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
		case labelled && isUndecided(name), in.isChecklist && slices.ContainsFunc(in.names, isUndecided):
			f.PutAside(it, isQuestion)
			continue
		case labelled, in.isChecklist:
			f.PutAside(it, isCriterion)
			continue
		case IsPlaceholder(it.Title):
			f.PutAside(it, isLeftover)
			continue
		}
		if isNew {
			lists, isNew = append(lists, list{names: append([]string{name}, in.names...)}), false
		}
		lists[len(lists)-1].items = append(lists[len(lists)-1].items, it)
	}
	return lists
}
