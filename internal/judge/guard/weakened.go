package guard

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

// weakened pairs each old test with a new one of its own, and finds those that
// have none or have gained a skip.
func weakened(before, after []*testCase) (found []Finding) {
	for _, same := range sameness {
		before = slices.DeleteFunc(before, func(old *testCase) bool {
			i := slices.IndexFunc(after, func(c *testCase) bool { return same(old, c) })
			if i >= 0 {
				found = append(found, newSkips(old, after[i])...)
				after = slices.Delete(after, i, i+1)
			}
			return i >= 0
		})
	}
	for _, old := range before {
		found = append(found, Finding{old.file, old.line, "test removed", old.text})
	}
	return found
}

// newSkips lets a skip be reworded.
func newSkips(old, now *testCase) []Finding {
	if len(now.skips) <= len(old.skips) {
		return nil
	}
	added := now.skips
	for _, had := range old.skips {
		if i := slices.IndexFunc(added, func(skip Finding) bool { return skip.Text == had.Text }); i >= 0 {
			added = slices.Delete(added, i, i+1)
		}
	}
	return added
}
