package outline

import (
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
		`^(manual|acceptance) (testing|tests|checks|scenarios)( steps)?$|` +
		`^((acceptance|success|exit) criteria|definition of done|out of scope|not in scope|test plan$|questions$|` +
		`prerequisites$|constitution check|execution status|crit[eèé]ri?[eo]s d)|验收标准|验证清单|完成标准|完了条件|受け入れ`)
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

// SetAside finds the outermost boxes that are no work: criteria, checklists and what is left of a template. It returns
// the others. A box with a task's id is always work.
func (o *Outline) SetAside() (work []Item) {
	o.aside = map[int]string{}
	var above []int // for each heading that is open, its level, or minus that if it starts a checklist
	next, end, labelled := 0, 0, false
	for _, it := range o.Outermost {
		for ; next < len(o.Headings) && o.Headings[next].Line < it.First; next++ {
			h := o.Headings[next]
			for len(above) > 0 && max(above[len(above)-1], -above[len(above)-1]) >= h.Level {
				above = above[:len(above)-1]
			}
			inChecklist := len(above) > 0 && above[len(above)-1] < 0 && parseSection(h.Title).Kind != Task
			if inChecklist || isChecklistName(h.Title) && !o.isTitle(next) {
				h.Level = -h.Level
			}
			above, end, labelled = append(above, h.Level), h.Line+1, false
		}
		if i := o.trimmed(it.First) - 1; i >= end {
			_, bullet, rest := CutBullet(o.Lines[i].Text)
			if rest = strings.TrimSpace(rest); label().MatchString(rest) {
				labelled = isChecklistName(rest)
			} else if bullet == "" {
				labelled = false
			}
		}
		end = it.End
		reason := ""
		switch id, _ := graph.CutID(it.Title); {
		case id != "" && !criterionID().MatchString(id):
		case labelled, len(above) > 0 && above[len(above)-1] < 0:
			reason = "it is in a list of criteria or checks; to take every box, pass --by box"
		case strings.ContainsAny(it.Title[:1], "[{<.tT\xe2") && placeholder().MatchString(it.Title):
			reason = "it is left from a template; to take every box, pass --by box"
		}
		if reason == "" {
			work = append(work, it)
			continue
		}
		for _, box := range StartingIn(o.Boxes, it.Span) {
			o.aside[box.First] = reason
		}
	}
	return work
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
