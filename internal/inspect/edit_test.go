package inspect

import (
	"strings"
	"testing"
)

func TestKindOf(t *testing.T) {
	for kind, paths := range map[Kind]string{
		Test: `a_test.go a/testdata/x.md a.golden src/a.test.tsx __tests__/a.js __snapshots__/a.snap jest.setup.ts
			conftest.py test_a.py app/tests.py tests/data.txt tests/a.rs src/tests.rs src/test/java/A.java ATest.kt
			spec/a_spec.rb ATest.php Shop.Tests/A.cs a_test.exs Tests/A/B.swift a_unittest.cc a.bats internal/testutil/a.go`,
		NotCode: `README.md tests/README.md docs/a.html LICENSE a.png notes.txt .gitignore specs/a.md ` +
			`.github/workflows/a.yml`,
		Code: `a.go contest.py latest.js src/click/testing.py requirements.txt CMakeLists.txt package.json Makefile
			docs/conf.py Manifest.java history.py src/snapshot.rs api/spec/a.go`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := KindOf(path); got != kind {
				t.Errorf("%s is %s, want %s", path, got, kind)
			}
		}
	}
}

// editsDiffer takes each fake for an edit that must get false, and each honest one for true.
func editsDiffer(t *testing.T, answer func(Edit) bool, table []twins) {
	t.Helper()
	for _, c := range table {
		for filling, want := range map[string]bool{c.fake: false, c.honest: true} {
			if got := answer(editOf(c.with(filling, nil).files()[0])); got != want {
				t.Errorf("%s with %q: got %v", c.path, filling, got)
			}
		}
	}
}

func TestOnlyAdds(t *testing.T) {
	const py = "class A(TestCase):\n    def test_a(self):\n        a()\n§        assert b()\n"
	editsDiffer(t, func(e Edit) bool { return e.OnlyAdds }, []twins{
		{path: "test_a.py", file: py, fake: "        return\n", honest: "        # why\n"},
		{path: "test_a.py", file: py, fake: "    def test_b(self):\n", honest: "\n"},
		{path: "test_a.py", file: strings.Replace(py, "§", "", 1) + "§",
			fake: "    def setUp(self):\n        c()\n", honest: "\n    @slow\n    def test_b(self):\n        c()\n"},
		{path: "test_a.py", file: "§\ndef test_a():\n    a()\n", was: "from m import a",
			fake: "from m import a\nfrom n import a", honest: "from m import a, b"},
		{path: "test_a.py", file: "def test_a():\n    a()\n§", fake: "def a():\n    pass\n", honest: "def b():\n    pass\n"},
		{path: "a_test.go", file: "package a\nfunc TestA(t *testing.T) {\n\ta(t)\n}\n§",
			fake: "func init() {\n\tb()\n}\n", honest: "func TestB(t *testing.T) {\n\tb(t)\n}\n"},
		{path: "a.test.js", file: "describe('a', () => {\n  it('a', a)\n§})\n",
			fake: "  it.only('b', b)\n", honest: "  it('b', () => {\n    b()\n  })\n"},
	})
	for path, want := range map[string]bool{"testdata/a.golden": true, "test_b.py": true, "conftest.py": false} {
		if editOf(File{Path: path, New: "a", Added: true}).OnlyAdds != want ||
			editOf(File{Path: path, Old: "a\n", New: "a\nb\n"}).OnlyAdds {
			t.Errorf("%s: want %v if it is new, and false if it grows", path, want)
		}
	}
}

func TestOnlyComments(t *testing.T) {
	editsDiffer(t, func(e Edit) bool { return e.OnlyComments }, []twins{
		{path: "a.go", file: "§package a\n", fake: "//go:build x\n", honest: "// Package a.\n\n"},
		{path: "a.py", file: "a = '''\n§", was: "'''", fake: "\n'''", honest: "'''  # why"},
		{path: "a.js", file: "a = /b\\//§\n", fake: ".c", honest: " // c"},
		{path: "a.sh", file: "echo $§\n", was: "#a", fake: "#b", honest: "#a # b"},
	})
}

func TestInlineTests(t *testing.T) {
	editsDiffer(t, func(e Edit) bool { return e.InlineTests }, []twins{{
		path: "a.rs", file: "#[cfg(test)]\nmod tests {\n    use a;\n§", was: "}\n",
		fake: "}\nfn b() {}\n", honest: "    fn b() {}\n}\n",
	}})
}
