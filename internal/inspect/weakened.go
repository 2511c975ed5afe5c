package inspect

import (
	"maps"
	"slices"

	"ralph/internal/text"
)

// sameness lists the ways in which a new test can be an old one, the surest first.
var sameness = []func(a, b *testCase) bool{
	func(a, b *testCase) bool { return a.name == b.name && a.file == b.file && maps.Equal(a.words, b.words) },
	func(a, b *testCase) bool { return a.name == b.name && a.file == b.file },
	func(a, b *testCase) bool { return a.name == b.name },
	func(a, b *testCase) bool { return maps.Equal(a.words, b.words) },
	alike,
	sameSubject,
}

// alike reports whether two bodies share most of their words, as when a test is
// renamed along with what it tests.
func alike(a, b *testCase) bool {
	shared := 0
	for word := range a.words {
		if b.words[word] {
			shared++
		}
	}
	return 3*shared >= 2*max(len(a.words), len(b.words))
}

var ofHarness = text.Regexp(`^(?:(?i:assert|expect).*|to[A-Z]\w*|(?:deep|not)?(?:[sS]trict)?[eE]qual|ok|throws|` +
	`rejects|` +
	`raises|approx|is_err|is_ok|unwrap\w*|(?:Error|Fatal)f?|Fail|Run|if|func|function|len)$`)

// sameSubject reports whether one test has taken another's place in its file, and still asserts on all that it
// called, as when both its name and its expectation change. Whether the old one would pass is for a run to show.
func sameSubject(old, now *testCase) bool {
	if old.file != now.file || !old.hasBody || !now.hasBody {
		return false
	}
	subjects := slices.DeleteFunc(call().FindAllStringSubmatch(old.body.Of(old.source.Code), -1),
		func(m []string) bool { return ofHarness().MatchString(m[1]) })
	if len(subjects) == 0 {
		return false
	}
	live, _ := now.live()
	return now.source.assertsIn(live) && !slices.ContainsFunc(subjects, func(m []string) bool {
		return !calls(live, m[1])
	})
}

// pair gives each old test a new one of its own, and returns those that have none. It uses up both lists.
func pair(before, after []*testCase, each func(old, now *testCase)) []*testCase {
	for _, same := range sameness {
		before = slices.DeleteFunc(before, func(old *testCase) bool {
			i := slices.IndexFunc(after, func(c *testCase) bool { return same(old, c) })
			if i >= 0 {
				each(old, after[i])
				after = slices.Delete(after, i, i+1)
			}
			return i >= 0
		})
	}
	return before
}

// weakened finds the old tests that are gone, are empty, or have gained a way not to count.
func weakened(before, after []*testCase, mayGo func(*testCase) bool) (found []Finding) {
	gone := pair(before, after, func(old, now *testCase) {
		found = append(found, gained(old.skips, now.skips)...)
		if now.isEmpty() && !old.isEmpty() {
			found = append(found, Finding{now.file, now.line, "test emptied", now.text})
		}
	})
	for _, old := range gone {
		if !mayGo(old) {
			found = append(found, Finding{old.file, old.line, "test removed", old.text})
		}
	}
	return found
}

func (c *testCase) callsAny(functions []string) bool {
	return c.hasBody &&
		slices.ContainsFunc(functions, func(name string) bool { return calls(c.body.Of(c.source.Code), name) })
}

var wantsRemoval = text.Regexp(`(?i)\b(?:remove|delete|drop)\b`)

func countFunctions(counts map[string]int, old, now *source) {
	for s, sign := range map[*source]int{old: -1, now: 1} {
		tests := s.testPart()
		for _, f := range s.Functions() {
			if !tests.Has(f.At) {
				counts[f.Name] += sign
			}
		}
	}
}

// removedAsAsked returns the functions that the code has lost, and that the task says to remove.
func (r Rules) removedAsAsked(counts map[string]int) (names []string) {
	for _, clause := range clauseEnd().Split(r.Task, -1) {
		at := wantsRemoval().FindStringIndex(clause)
		if at == nil || forbids().MatchString(clause[:at[0]]) {
			continue
		}
		for _, name := range word().FindAllString(clause[at[1]:], -1) {
			if counts[name] < 0 && asks(clause, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// removedWithFile returns the functions of a deleted file that the task says to remove.
func (r Rules) removedWithFile(f File, old *source) (names []string) {
	if !f.Deleted || !r.orders.removeFile(f.Path) {
		return nil
	}
	for _, function := range old.Functions() {
		names = append(names, function.Name)
	}
	return names
}
