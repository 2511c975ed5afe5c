package outline

import (
	"slices"
	"strings"
	"unicode"

	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// A Bullet is an item of an outermost list, with no box.
type Bullet struct {
	Span
	Title string // the rest of its first line, without a sign that it is done
	Done  bool
	Aside bool // its heading or label says that it is finished, or is no work
}

const doneWords = `(?:done|completed?|finished|fixed|implemented)`

var (
	namesTodos = text.Regexp(`(?i)^(to.?dos?|tasks?)( list)?$`)
	namesNoJob = text.Regexp(`(?i)^((recently|already|what.?s|what is) )?(done|completed|finished|implemented|fixed|` +
		`closed|resolved|shipped|released)\b|\b(done|completed?|finished)$|^(won.?t|not (doing|planned)|rejected|` +
		`dropped|abandoned|archived?|references?|links|resources|see also|legend|about|overview|summary|context|` +
		`background|conventions|rules|(current |project )?(state|status)|what works)\b|` +
		`已完成|完了|완료|erledigt|^hecho|^fait$|terminé|conclu[ií]d|completad|готово|сделано`)
	// A sign counts only at either end, since a sentence may mention one.
	signFirst = text.Regexp(`^(?:[✅✔✓☑]\x{FE0F}?|\**(?:[(\[](?i:` + doneWords + `)[)\]]|` +
		`(?i:done|fixed):|DONE\b)[*:]*)\s*`)
	signLast = text.Regexp(`\s*(?:[✅✔✓☑]\x{FE0F}?|\**[(\[](?i:` + doneWords + `)[)\]]\**|` +
		`\s[-–—:=>]+\s+\**(?i:` + doneWords + `)[.!*]*|\**\bDONE[.!*]*)$`)
	struck = text.Regexp(`^~~(.+?)~~`)
)

// cutSign returns the text of a bullet without the signs that it is done, and whether it has any.
func cutSign(s string) (title string, done bool) {
	s = strings.TrimSpace(s)
	title = s
	for range 3 { // one sign may hide another
		title = signLast().ReplaceAllString(signFirst().ReplaceAllString(title, ""), "")
		title = strings.TrimSpace(struck().ReplaceAllString(title, "$1"))
	}
	return title, title != s
}

// todoScope returns where a file keeps a list of things to do: all of it if it is named so, or else below the one
// heading of a short file that says so.
func todoScope(o *Outline, isNamed bool) (scope Span) {
	const long = 8
	if isNamed {
		return Span{0, len(o.Lines)}
	}
	for i, h := range o.Headings {
		if h.Level > 2 || !namesTodos().MatchString(bare(h.Title)) {
			continue
		}
		if scope.End > 0 || i > 0 && len(o.Headings) >= long {
			return Span{}
		}
		scope = o.Below(i)
	}
	return scope
}

func isNoJob(name string) bool {
	s := bare(name)
	return namesNoJob().MatchString(s) || background().MatchString(s) || isChecklistName(name) ||
		DoneSign().MatchString(name) && !namesTodos().MatchString(s)
}

// Bullets returns the items of a list of things to do that has no boxes. If they may as well be no tasks, it returns
// the other reading too. IsNamed says that the file's name calls it such a list.
func Bullets(o *Outline, isNamed bool) (found []Bullet, otherwise string) {
	in := todoScope(o, isNamed)
	open, next, isLabelled := []scope{{}}, 0, false
	for _, item := range StartingIn(o.listItems, in) {
		for ; next < len(o.Headings) && o.Headings[next].Line < item.First; next++ {
			open, isLabelled = enter(o, open, next), false
		}
		if i := o.trimmed(item.First) - 1; i >= 0 && isParagraph(o, i) {
			isLabelled = isNoJob(o.Lines[i].Text)
		}
		_, bullet, rest := CutBullet(o.Lines[item.First].Text)
		if boxLike().MatchString(rest) {
			return nil, ""
		}
		b := Bullet{Span: item, Aside: isLabelled || slices.ContainsFunc(open[len(open)-1].names, isNoJob)}
		b.Title, b.Done = cutSign(rest)
		if bullet != "" && strings.ContainsFunc(b.Title, unicode.IsLetter) && !contentsLink().MatchString(b.Title) {
			found = append(found, b)
		}
	}
	switch {
	case len(found) == 0:
	case headingsDescribe(o, in):
		otherwise = "details of their headings: pass --by heading for that, or"
	case hasTopics(o, found):
		otherwise = "topics, with the tasks under them:"
	}
	return found, otherwise
}

var contentsLink = text.Regexp(`^\[[^\]]*\]\(#[^)]*\)$`)

// isParagraph reports whether a line is text at the margin that is no heading or list item.
func isParagraph(o *Outline, i int) bool {
	s := o.Lines[i].Text
	indent, bullet, _ := CutBullet(s)
	return !textfile.IsBlank(s) && indent == "" && bullet == "" && !strings.ContainsAny(s[:1], "#-=_<")
}

// headingsDescribe reports whether half of the lowest headings give an order or have text of their own, as a task does
// and a topic does not.
func headingsDescribe(o *Outline, in Span) bool {
	lowest, described := 0, 0
	for i, h := range o.Headings {
		below := o.Below(i)
		if h.Line < in.First || h.Line >= in.End || o.isTitle(i) || isNoJob(h.Title) ||
			namesTodos().MatchString(bare(h.Title)) || i+1 < len(o.Headings) && o.Headings[i+1].Line < below.End {
			continue
		}
		lowest++
		if lists := StartingIn(o.listItems, below); len(lists) > 0 {
			below.End = lists[0].First
		}
		hasText := false
		for line := below.First + 1; line < below.End; line++ {
			hasText = hasText || isParagraph(o, line)
		}
		if hasText || startsWithVerb(bare(h.Title)) && strings.Contains(bare(h.Title), " ") {
			described++
		}
	}
	return described > 0 && 2*described >= lowest
}

// hasTopics reports whether half of the bullets are a few words above a list, or any such ends in a colon.
func hasTopics(o *Outline, bullets []Bullet) bool {
	const few = 4
	topics := 0
	for _, b := range bullets {
		hasList := slices.ContainsFunc(o.Lines[b.First+1:b.End], func(l textfile.Line) bool {
			_, bullet, _ := CutBullet(l.Text)
			return bullet != ""
		})
		if hasList && len(strings.Fields(b.Title)) <= few && !startsWithVerb(b.Title) {
			if topics++; strings.HasSuffix(strings.TrimRight(b.Title, "*_"), ":") {
				return true
			}
		}
	}
	return 2*topics >= len(bullets)
}

var (
	titlesPlan   = text.Regexp(`(?i)\b(plan|roadmap|to.?dos?|tasks)\b`)
	listsChanges = text.Regexp(`(?i)^((key|code|proposed|planned|required|remaining|next|implementation) )*` +
		`(changes|fixes|improvements|steps|phases|milestones|work|action items|roadmap)$|^planned features$|` +
		`^(high|medium|low)(est)?[ -]priority$`)
)

// IsTitledPlan reports whether a file's first heading calls it a plan.
func IsTitledPlan(o *Outline) bool {
	return len(o.Headings) > 0 && titlesPlan().MatchString(o.Headings[0].Title)
}

// NumberedOrders returns the numbered headings of a plan that mostly give orders, or that stand under one such as
// "Fixes". It returns none if others like them do neither, since those may be work too.
func NumberedOrders(o *Outline) (found []*Section) {
	if !IsTitledPlan(o) {
		return nil
	}
	var passedOver [7]bool // by level
	var visit func(s *Section)
	visit = func(s *Section) {
		run := slices.DeleteFunc(slices.Clone(s.children), func(c *Section) bool { return c.Kind != Numbered })
		orders := 0
		for _, c := range run {
			if startsWithVerb(c.Title) {
				orders++
			}
		}
		if len(run) > 0 && (2*orders > len(run) || listsChanges().MatchString(bare(s.Title))) && !isNoJob(s.Title) {
			found = append(found, run...)
			return
		}
		for _, c := range s.children {
			passedOver[c.Level] = passedOver[c.Level] || c.Kind == Numbered
			visit(c)
		}
	}
	visit(o.sectionTree())
	if len(found) < 2 || slices.ContainsFunc(found, func(s *Section) bool { return passedOver[s.Level] }) {
		return nil
	}
	return found
}
