package freeform

import (
	"strings"

	"ralph/internal/plan/words"
	"ralph/internal/text"
)

// A role is what a heading or label says of the text under it.
type role uint8

const (
	unknown     role = iota
	aside            // never work: notes, criteria, what is ruled out
	descriptive      // no work in a plan, but a topic like any other in a list of things to do
	state            // how things stand, which is work only where it has signs of progress
	topic            // features or bugs, which a plan may list without taking them on
	wish             // for some later time
	schedule         // the order of work, which is often described elsewhere
	steps            // the work of a plan
	pending          // work that is still open
	finished         // work that is done
)

func (r role) isWork() bool { return r >= topic }

// roleNames match a bare name in lower case. The first that does gives its role.
var roleNames = []struct {
	role
	matches text.Pattern
}{
	{aside, words.RuledOut},
	{schedule, words.Schedule},
	{steps, words.Steps},
	{pending, words.Pending},
	{finished, words.Finished},
	{wish, words.Wish},
	{aside, words.Background},
	{steps, words.Milestones},
	{state, words.State},
	{topic, words.Topic},
	{descriptive, words.Descriptive},
}

// glossed matches a name in another script with its English after it.
var glossed = text.Regexp(`^[^(]*[^\P{L}\p{Latin}][^(]*\(([A-Z][a-z]+[A-Za-z &]*)\)$`)

// roleOf returns the role of a heading or label that has no signs of progress.
func roleOf(title string) role {
	const longest = 7 // words: more are a sentence, or the name of one task
	if isChecklistName(title) {
		return aside
	}
	if m := glossed().FindStringSubmatch(title); m != nil {
		if r := roleOf(m[1]); r != unknown {
			return r
		}
	}
	s := strings.ToLower(bare(title))
	if head, _, _ := strings.Cut(strings.ReplaceAll(s, " — ", ": "), ": "); head != s {
		if r := roleOf(head); r.isWork() {
			return r
		}
	}
	if len(s) > 20*longest || len(strings.Fields(s)) > longest {
		return unknown
	}
	for _, names := range roleNames {
		if names.matches().MatchString(s) && (names.role == steps || names.role == schedule || !words.IsOrder(s)) {
			return names.role
		}
	}
	return unknown
}

// A scope is what the headings and labels above a line say of it.
type scope struct {
	role
	done bool
}

// enter returns the scope under a heading or label that is in another.
func (f *layout) enter(up scope, own role, signedDone bool) scope {
	switch {
	case up.role == aside && own != pending, own == descriptive && f.purpose == aTodoList,
		own == topic && (up.role == descriptive || up.isWork()):
		own = unknown
	case up.role == finished && own.isWork() && own != pending && own != wish:
		own = finished
	}
	in := scope{own, signedDone || own == finished || up.done && own != pending && own != wish}
	if own == unknown {
		in.role = up.role
	}
	return in
}
