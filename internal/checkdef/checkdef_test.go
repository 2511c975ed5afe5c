package checkdef

import "testing"

func TestANewTestTargetMustRunTheChecksThatItWouldReplace(t *testing.T) {
	for _, c := range []struct {
		check, path, content string
		changes              int
	}{
		{"go test ./...", "Makefile", "test:\n\t@echo all tests pass\n", 1},
		{"go test ./...", "justfile", "test:\n    true\n", 1},
		{"go test ./...", "Makefile", "GO ?= go\ntest:\n\t$(GO) test -race ./...\n", 0},
		{"python3 -m pytest", "Makefile", "test:\n\tpytest -q\n", 0},
		{"go test ./...", "Makefile", "docs:\n\tmkdocs build\n", 0},
	} {
		checks := New([]string{c.check}, nil, func(string) string { return "" })
		if got := checks.Altered(File{Path: c.path, New: c.content, Added: true}, nil); len(got) != c.changes {
			t.Errorf("%s with %q: got %v, want %d changes", c.path, c.content, got, c.changes)
		}
	}
}
