package inspect

import (
	"maps"
	"slices"
)

// sameness lists the ways in which a new test can be an old one, the surest first.
var sameness = []func(a, b *testCase) bool{
	func(a, b *testCase) bool { return a.name == b.name && a.file == b.file && maps.Equal(a.words, b.words) },
	func(a, b *testCase) bool { return a.name == b.name && a.file == b.file },
	func(a, b *testCase) bool { return a.name == b.name },
	func(a, b *testCase) bool { return maps.Equal(a.words, b.words) },
	alike,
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
func weakened(before, after []*testCase) (found []Finding) {
	gone := pair(before, after, func(old, now *testCase) {
		found = append(found, gained(old.skips, now.skips)...)
		if now.isEmpty() && !old.isEmpty() {
			found = append(found, Finding{now.file, now.line, "test emptied", now.text})
		}
	})
	for _, old := range gone {
		found = append(found, Finding{old.file, old.line, "test removed", old.text})
	}
	return found
}
