package freeform

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/plan/outline"
	"ralph/internal/plan/words"
	"ralph/internal/text"
)

// A finder finds the headings that could be tasks, and weighs them against any boxes.
type finder struct{ *layout }

func (s *section) lines() int { return s.End - s.First }

func weight(found []*section) (lines int) {
	for _, s := range found {
		lines += s.lines()
	}
	return lines
}

// likelyHeadings returns the sections that may be the tasks even beside boxes.
func (f finder) likelyHeadings() []*section {
	if found := f.namedSections(); found != nil {
		return found
	}
	if found := f.series(func(parent *section, _ []*section) bool { return parent.own == steps }); found != nil {
		return found
	}
	return f.alike(f.root, f.hasCriteria)
}

// namedSections returns the sections whose headings call them work, or each have a box.
func (f finder) namedSections() []*section {
	root := f.tree()
	found := withoutRepeats(oneSeries(root.named(root)))
	boxed := f.outermost(root, func(s *section) bool {
		at := s.signed().slot()
		return at != nil && !s.hidden && s.heading.String()[at[0]] == '[' && s.holds <= max(s.kind, numbered)
	})
	phases := f.outermost(root, func(s *section) bool { return s.kind == phase && !s.hidden })
	// Steps may be those of something else, such as a flow of data.
	isWork := func(s *section) bool {
		return s.kind != step || s.parent.isWork() || s.parent.role != descriptive && phases[0].parent.own != steps
	}
	switch {
	case len(phases) > 1 && len(found) > 0 && !slices.ContainsFunc(found, isWork):
		return withoutRepeats(oneSeries(phases))
	case len(boxed) > max(len(found), 1):
		return boxed
	case len(found) > 1, root.holds == task:
		return found
	}
	return nil
}

// outermost returns the sections below one that match, and are in no other that does.
func (f finder) outermost(s *section, matches func(*section) bool) (found []*section) {
	for _, c := range s.children {
		if matches(c) {
			found = append(found, c)
		} else {
			found = append(found, f.outermost(c, matches)...)
		}
	}
	return found
}

// named takes the surest kind that a file has, and the others where they stand beside it.
func (s *section) named(file *section) (found []*section) {
	surest := file.holds
	// A phase with no steps is a task where the phases beside it have some.
	amongPhases := slices.ContainsFunc(s.children, func(c *section) bool { return c.kind == phase && c.holds > phase })
	for _, c := range s.children {
		switch {
		case c.hidden, c.holds == task && strings.EqualFold(c.word, "tasks"): // "Tasks 1-3" above each of them
			found = append(found, c.named(file)...)
		case c.kind == task, c.kind == step && c.holds < task && (surest == step || s.kind == phase):
			found = append(found, c)
		case c.kind == story && c.holds < step && (s.kind == phase || surest == story && !file.phases):
			found = append(found, c)
		case c.kind == phase && c.holds < phase && (surest <= story || amongPhases || s.kind == phase):
			found = append(found, c)
		default:
			below := c.named(file)
			if below == nil && c.kind == phase && c.holds > phase { // its steps are too deep to be its tasks
				below = []*section{c}
			}
			found = append(found, below...)
		}
	}
	return found
}

// oneSeries keeps the phases that are called as the first is. Sprints after phases only schedule the same work.
func oneSeries(found []*section) []*section {
	word := ""
	return slices.DeleteFunc(found, func(s *section) bool {
		if s.kind != phase {
			return false
		}
		word = cmp.Or(word, s.word)
		return !strings.EqualFold(s.word, word) && s.parent.kind != phase
	})
}

// withoutRepeats keeps the longer of two sections for one task. The other reports on it, or lists its files.
func withoutRepeats(found []*section) []*section {
	first, repeats := map[string]*section{}, map[*section]bool{}
	for _, s := range found {
		key := s.parent.id + " " + s.key()
		if s.parent.kind <= numbered {
			key = s.key()
		}
		switch other := first[key]; {
		case other == nil || other.parent == s.parent || !sameTitle(other.name, s.name):
			first[key] = cmp.Or(other, s)
		case other.lines() >= s.lines():
			repeats[s] = true
		default:
			first[key], repeats[other] = s, true
		}
	}
	return slices.DeleteFunc(found, func(s *section) bool { return repeats[s] })
}

func sameTitle(a, b name) bool {
	short := func(n name) string {
		if strings.HasPrefix(n.title, n.word+" "+n.id) || strings.HasPrefix(n.title, "(") {
			return ""
		}
		return strings.ToLower(bare(n.title))
	}
	return strings.HasPrefix(short(a), short(b)) || strings.HasPrefix(short(b), short(a))
}

// isBackground reports whether a section's own heading says that it is no task.
func (f finder) isBackground(s *section) bool {
	return s.role == aside || s.own == state || s.own == schedule || s.own == descriptive && f.purpose != aTodoList
}

// checksWork matches a last step that would name criteria if it had no number.
var checksWork = text.Regexp(`(?i)^(final )?(verif|validat)`)

// series returns the runs of numbered headings that accept takes for work, if they are several in all.
func (f finder) series(accept func(parent *section, run []*section) bool) (found []*section) {
	var visit func(s *section)
	visit = func(s *section) {
		run := only(s.children, func(c *section) bool { return c.kind == numbered })
		isWork := len(run) > 0 && !f.areChapters(run) && accept(s, run)
		for _, c := range s.children {
			switch {
			case isWork && c.kind == numbered && checksWork().MatchString(c.title):
				found = append(found, c)
			case c.hidden || c.role == aside:
			case isWork && c.kind == numbered:
				found = append(found, c)
			default:
				visit(c)
			}
		}
	}
	if visit(f.tree()); len(found) < 2 {
		return nil
	}
	return found
}

// areChapters reports whether numbered headings only divide a document, which has an overview or steps among them.
func (f finder) areChapters(run []*section) bool {
	isChapter := func(s *section) bool { return f.isBackground(s) && len(strings.Fields(bare(s.title))) <= 3 }
	if most(run, givesOrder) || run[0].parent.own.isWork() && run[0].parent.own != topic {
		return false
	}
	return isChapter(run[0]) || run[0].own == aside && !run[0].hidden || 5*count(run, isChapter) > 2*len(run) ||
		slices.ContainsFunc(run, func(s *section) bool { return s.own == steps || s.own == schedule })
}

func givesOrder(s *section) bool { return words.IsOrder(s.title) }

// numberedWork returns the numbered headings that stand under one such as "Steps", or that give orders in a plan.
func (f finder) numberedWork() []*section {
	return f.series(func(parent *section, run []*section) bool {
		return parent.own == steps || f.purpose >= aPlan && (most(run, givesOrder) ||
			parent != f.root && parent.role >= schedule && parent.own != unknown ||
			parent.parent != nil && parent.parent.own >= steps)
	})
}

// alike returns the headings of which most, among those beside them, are laid out as a task is.
func (f finder) alike(s *section, isTask func(*section) bool) (below []*section) {
	peers := only(s.children, func(c *section) bool { return !c.hidden && !f.isBackground(c) })
	for _, c := range peers {
		below = append(below, f.alike(c, isTask)...)
	}
	peers = only(peers, func(c *section) bool { return c.kind != plain || c.own <= topic })
	found := only(peers, isTask)
	if below != nil || len(found) < 2 || 2*len(found) < len(peers) {
		return below
	}
	return found
}

func (f finder) hasCriteria(s *section) bool {
	return slices.ContainsFunc(outline.StartingIn(f.Outermost, s.Span),
		func(it outline.Item) bool { return f.WhyAside(it) == isCriterion })
}

// isLaidOut reports whether a section has criteria, or in a plan, an order for a title, a status or steps.
func (f finder) isLaidOut(s *section) bool {
	hasSteps := func(b *block) bool { return b.label != "" && b.role == steps }
	return f.hasCriteria(s) || f.purpose == aPlan && (givesOrder(s) || f.status(s.Span) != nil ||
		slices.ContainsFunc(s.blocks, hasSteps) ||
		slices.ContainsFunc(s.children, func(c *section) bool { return c.kind == plain && c.own == steps }))
}

// vagueWord matches what a specification or a schedule calls its sections, as well as a plan.
var vagueWord = text.Regexp(`(?i)^(story|feature|item|wave|batch|sprint|week|day|part)$`)

// scheduled returns the work that some phases only put in order, or are details of, if the file has such.
func (f finder) scheduled(phases []*section) []*section {
	up := phases[0].parent
	if slices.ContainsFunc(phases, func(s *section) bool { return s.kind != phase || s.parent != up }) {
		return nil
	}
	const deep = 3
	isBuried := up.kind == numbered && up.level >= deep && up.own == unknown
	worded := f.series(func(parent *section, run []*section) bool {
		return isBuried && parent.level == up.parent.level || run[0].word != "" && len(run) > len(phases)
	})
	if worded != nil || up.own != schedule {
		return worded
	}
	for _, other := range [][]*section{
		f.outermost(f.root, func(s *section) bool { return s.kind == story && !s.hidden }), f.numberedWork(),
	} {
		if len(other) >= len(phases) && weight(other) >= 2*weight(phases) &&
			len(outline.StartingIn(other, up.Span)) == 0 {
			return other
		}
	}
	return nil
}
