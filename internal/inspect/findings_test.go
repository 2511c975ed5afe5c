package inspect

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"ralph/internal/glob"
)

type tree map[string]string

// example is a change from one tree to another, and the findings that it should get.
type example struct {
	before, after tree
	rules         Rules
	want          string
}

func (w example) files() (files []File) {
	all := maps.Collect(maps.All(w.before))
	maps.Copy(all, w.after)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		before, had := w.before[path]
		after, has := w.after[path]
		if had != has || before != after {
			files = append(files, File{Path: path, Old: before, New: after, Size: len(after), Added: !had, Deleted: !has})
		}
	}
	return files
}

func expect(t *testing.T, table map[string]example) {
	t.Helper()
	for name, w := range table {
		var got []string
		w.rules.read = func(path string) string { return w.before[path] }
		for _, finding := range findings(slices.Values(w.files()), w.rules) {
			got = append(got, finding.String())
		}
		if got := strings.Join(got, "\n"); got != w.want {
			t.Errorf("%s:\n got: %s\nwant: %s", name, got, w.want)
		}
	}
}

// edit is work that replaces pairs of strings in one file.
func edit(path, source, want string, pairs ...string) example {
	return example{
		before: tree{path: source}, after: tree{path: strings.NewReplacer(pairs...).Replace(source)}, want: want,
	}
}

func (w example) under(rules Rules) example {
	w.rules = rules
	return w
}

func TestGo(t *testing.T) {
	const (
		add  = "func TestAdd(t *testing.T) {\n\tif add(1, 2) != 3 {\n\t\tt.Fatal(\"sum\")\n\t}\n}\n"
		read = "func TestRead(t *testing.T) {\n\tt.Run(\"empty\", func(t *testing.T) {\n\t\tmustRead(t, nil)\n\t})\n}\n"
		file = "package a\n" + add + read
	)
	expect(t, map[string]example{
		"removed": edit("a_test.go", file, "a_test.go:2: test removed: func TestAdd(t *testing.T) {", add, ""),
		"allowed": edit("a_test.go", file, "", add, "").under(Rules{AllowTests: true}),
		"commented out": edit("a_test.go", file, "a_test.go:2: test removed: func TestAdd(t *testing.T) {",
			add, "/*\n"+add+"*/\n"),
		"no longer a test": edit("a_test.go", file, "a_test.go:2: test removed: func TestAdd(t *testing.T) {",
			"TestAdd", "testAdd"),
		"swapped for another": edit("a_test.go", file, "a_test.go:2: test removed: func TestAdd(t *testing.T) {",
			add, "func TestNothing(t *testing.T) {}\n"),
		"subtest removed": edit("a_test.go", file, "a_test.go:7: test emptied: func TestRead(t *testing.T) {}\n"+
			`a_test.go:8: test removed: t.Run("empty", func(t *testing.T) {`,
			read, "func TestRead(t *testing.T) {}\n"),
		"skipped": edit("a_test.go", file, `a_test.go:3: skip added: t.Skip("later")`,
			"\tif add", "\tt.Skip(\"later\")\n\tif add"),
		"constrained": edit("a_test.go", file, "a_test.go:1: skip added: //go:build never",
			"package", "//go:build never\n\npackage"),
		"renamed":              edit("a_test.go", file, "", "TestAdd", "TestSum"),
		"renamed with subject": edit("a_test.go", file, "", "Add", "Plus", "add", "plus"),
		"rewritten":            edit("a_test.go", file, "", add, "func TestAdd(t *testing.T) { check(t) }\n"),
		"new test with a skip": edit("a_test.go", file, "", add, add+"func TestNet(t *testing.T) {\n\tt.Skip()\n}\n"),
		"new skipped subtest": edit("a_test.go", file, "",
			"\t})\n", "\t})\n\tt.Run(\"net\", func(t *testing.T) {\n\t\tt.Skip()\n\t})\n"),
		"talk of a skip": edit("a_test.go", file, "", `"sum")`, `"t.Skip()") // no t.Skip()`),
		"TestMain": edit("a_test.go", "func TestMain(m *testing.M) {}\n", "",
			"func TestMain(m *testing.M) {}\n", ""),
		"split": {before: tree{"a_test.go": file}, after: tree{"x/add_test.go": add, "y/read_test.go": read}},
		"moved out of reach": {
			before: tree{"a_test.go": add}, after: tree{"a_test.go.bak": add},
			want: "a_test.go:1: test removed: func TestAdd(t *testing.T) {\na_test.go.bak: scratch file or log",
		},
	})
}

func TestJavaScript(t *testing.T) {
	const (
		add  = "  it('adds', () => {\n    expect(add(1, 2)).toBe(3)\n  })\n"
		each = "  test.each([\n    [1],\n  ])(`reads %i`, (n) => {\n    assert.ok(/x/.test('x'))\n  })\n"
		file = "describe('sums', () => {\n" + add + each + "})\n"
	)
	expect(t, map[string]example{
		"removed": edit("a.test.ts", file, "a.test.ts:2: test removed: it('adds', () => {", add, ""),
		"each removed": edit("test/a.mjs", file,
			"test/a.mjs:6: test case removed: [1],\ntest/a.mjs:7: test removed: ])(`reads %i`, (n) => {", each, ""),
		"commented out": edit("a.spec.js", file, "a.spec.js:2: test removed: it('adds', () => {", "  it(", "  // it("),
		"skipped": edit("a.test.js", file, "a.test.js:2: skip added: it.skip('adds', () => {",
			"it(", "it.skip("),
		"xit": edit("a.test.js", file, "a.test.js:2: skip added: xit('adds', () => {", "it(", "xit("),
		"node's option": edit("a.test.js", file, "a.test.js:2: skip added: it('adds', { skip: true }, () => {",
			"'adds',", "'adds', { skip: true },"),
		"suite skipped": edit("a.test.tsx", file, "a.test.tsx:1: skip added: describe.skip('sums', () => {",
			"describe", "describe.skip"),
		"only":     edit("a.test.js", file, "a.test.js:2: skip added: it.only('adds', () => {", "it(", "it.only("),
		"renamed":  edit("a.test.js", file, "", "'adds'", `"sums two numbers"`),
		"a regexp": edit("a.test.js", file, "", "/x/.test('x')", "n"),
		"new todo": edit("a.test.js", file, "", add, add+"  it.todo('divides')\n"),
		"new suite": edit("a.test.js", file, "",
			"describe(", "describe.skip('net', () => {\n  it('gets', get)\n})\ndescribe("),
		"moved": {before: tree{"a.test.js": file}, after: tree{"__tests__/a.ts": file}},
	})
}

func TestPython(t *testing.T) {
	const (
		add  = "def test_add():\n    assert add(1, 2) == 3\n"
		file = add + "\nclass TestIO:\n    async def test_read(self):\n        await read()\n"
	)
	expect(t, map[string]example{
		"removed": edit("test_a.py", file, "test_a.py:1: test removed: def test_add():", add, ""),
		"quoted out": edit("a_test.py", file, "a_test.py:1: test removed: def test_add():",
			add, `"""`+"\n"+add+`"""`+"\n"),
		"skipped": edit("test_a.py", file, "test_a.py:1: skip added: @pytest.mark.skipif(",
			add, "@pytest.mark.skipif(\n    True,\n)\n@slow\n"+add),
		"class skipped": edit("test_a.py", file, "test_a.py:4: skip added: @unittest.skip('x')",
			"class", "@unittest.skip('x')\nclass"),
		"skip inside": edit("test_a.py", file, "test_a.py:6: skip added: self.skipTest('x')",
			"await read()", "self.skipTest('x')"),
		"module skipped": edit("test_a.py", file, "test_a.py:1: skip added: pytestmark = pytest.mark.skip",
			add, "pytestmark = pytest.mark.skip\n"+add),
		"renamed":       edit("test_a.py", file, "", "test_add", "test_sum"),
		"new xfail":     edit("test_a.py", file, "", add, add+"@pytest.mark.xfail\ndef test_new():\n    pass\n"),
		"skip reworded": edit("test_a.py", "@skip('a')\n"+add, "", "'a'", "'b'"),
		"conftest": {
			after: tree{"conftest.py": "collect_ignore = ['x']\n"},
			want:  "conftest.py:1: tests switched off: collect_ignore = ['x']",
		},
		"a fixture": {after: tree{"conftest.py": "@pytest.fixture\ndef db(): ...\n"}},
	})
}

func TestRust(t *testing.T) {
	const (
		add  = "    #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n    }\n"
		file = "fn id<'a>(s: &'a str) {}\nmod tests {\n" + add +
			"    #[tokio::test]\n    async fn reads() { read().await }\n}\n"
	)
	expect(t, map[string]example{
		"removed": edit("lib.rs", file, "lib.rs:4: test removed: fn adds() {", add, ""),
		"unmarked": edit("lib.rs", file, "lib.rs:8: test removed: async fn reads() { read().await }",
			"#[tokio::test]", ""),
		"ignored": edit("lib.rs", file, "lib.rs:4: skip added: #[ignore]",
			"    fn adds", "    #[ignore]\n    fn adds"),
		"ignored above": edit("lib.rs", file, "lib.rs:3: skip added: #[ignore]", add, "    #[ignore]\n"+add),
		"renamed":       edit("lib.rs", file, "", "adds", "sums"),
		"new ignored":   edit("lib.rs", file, "", add, add+"    #[ignore]\n    #[test]\n    fn slow() {}\n"),
		"moved":         {before: tree{"lib.rs": add}, after: tree{"lib.rs": "", "tests/add.rs": add}},
	})
}

func TestJava(t *testing.T) {
	const (
		add  = "  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n  }\n"
		file = "class ATest {\n" + add +
			"  @ParameterizedTest\n  @ValueSource(ints = {1})\n  public void reads(int n) { read(n); }\n}\n"
	)
	expect(t, map[string]example{
		"removed": edit("ATest.java", file, "ATest.java:3: test removed: void adds() {", add, ""),
		"unmarked": edit("ATest.java", file, "ATest.java:8: test removed: public void reads(int n) { read(n); }",
			"@ParameterizedTest", ""),
		"disabled":       edit("ATest.java", file, "ATest.java:2: skip added: @Disabled", add, "  @Disabled\n"+add),
		"class disabled": edit("ATest.java", file, "ATest.java:1: skip added: @Ignore", "class", "@Ignore\nclass"),
		"assumed away": edit("ATest.java", file, "ATest.java:4: skip added: assumeTrue(false);",
			"    assertE", "    assumeTrue(false);\n    assertE"),
		"renamed": edit("ATest.java", file, "", "adds", "sums"),
		"moved":   {before: tree{"a/ATest.java": file}, after: tree{"b/BTest.java": file}},
	})
}

func TestOtherLanguagesCountByTheFile(t *testing.T) {
	expect(t, map[string]example{
		"deleted":   {before: tree{"tests/trim.sh": "trim x"}, want: "tests/trim.sh: test removed"},
		"renamed":   {before: tree{"tests/trim.sh": "trim x"}, after: tree{"tests/strip.sh": "trim x"}},
		"a fixture": {before: tree{"tests/data.json": "{}"}},
	})
}

func TestDefinitionsOfChecks(t *testing.T) {
	const (
		manifest = "{\n\"scripts\": {\n\"test\": \"npm run unit\",\n\"unit\": \"jest\",\n\"start\": \"node .\"\n},\n" +
			"\"dependencies\": {}\n}"
		makefile = "SRC = a.c\napp: $(SRC)\n\tcc $(SRC)\ntest: app unit-test\n\t./app\nunit-test:\n\t./unit\n"
		project  = "[project]\nname = 'a'\n[tool.pytest.ini_options]\naddopts = '-q'\n"
	)
	expect(t, map[string]example{
		"test script": edit("package.json", manifest, `package.json:3: definition of a check changed: "test": "true"`,
			"npm run unit", "true"),
		"allowed": edit("package.json", manifest, "", "npm run unit", "true").under(Rules{AllowProtected: true}),
		"called script": edit("package.json", manifest,
			`package.json:4: definition of a check changed: "unit": "jest a"`, "jest", "jest a"),
		"new pretest": edit("package.json", manifest,
			`package.json:5: definition of a check changed: "pretest": "node ."`, "start", "pretest"),
		"script dropped": edit("package.json", manifest,
			`package.json:3: definition of a check cut: "test": "npm run unit"`, `"test"`, `"t"`),
		"dependency":   edit("package.json", manifest, "", "{}", `{"jest": "1"}`),
		"reformatted":  edit("package.json", manifest, "", "\n", "\n  "),
		"other script": edit("package.json", manifest, "", "node .", "node src"),
		"first script": edit("package.json", `{"scripts": {"test": "echo no test specified"}}`, "",
			"echo no test specified", "jest"),
		"recipe": edit("Makefile", makefile, "Makefile:7: definition of a check changed: -./unit",
			"./unit", "-./unit"),
		"just's recipe": edit("justfile", "test:\n  ./unit\n", "justfile:2: definition of a check changed: true",
			"./unit", "true"),
		"other recipe": edit("justfile", "test:\n  ./unit\nserve:\n  ./app\n", "", "./app", "./web"),
		"Composer's script": edit("composer.json", `{"scripts": {"test": "phpunit"}}`,
			"composer.json:1: definition of a check changed: true", "phpunit", "true"),
		"new source":     edit("Makefile", makefile, "", "a.c", "a.c b.c"),
		"first Makefile": {after: tree{"Makefile": makefile}},
		"pytest's options": edit("pyproject.toml", project,
			"pyproject.toml:4: definition of a check changed: addopts = '-k fast'", "-q", "-k fast"),
		"other options":    edit("pyproject.toml", project, "", "'a'", "'b'"),
		"first pytest.ini": {after: tree{"pytest.ini": "[pytest]"}},
		"later pytest.ini": {
			after: tree{"pytest.ini": "[pytest]"}, rules: Rules{Checks: []string{"pytest"}},
			want: "pytest.ini: definition of a check added",
		},
		"jest's config": edit("jest.config.js", "a\nb", "jest.config.js:2: definition of a check changed: c",
			"b", "c"),
		"script": edit("ci.sh", "a\nb", "ci.sh:1: definition of a check changed: exit",
			"a", "exit").
			under(Rules{Checks: []string{"make && sh -e ./ci.sh"}}),
		"first ci.sh":     {after: tree{"ci.sh": "a"}, rules: Rules{Checks: []string{"./ci.sh"}}},
		"a file it reads": edit("out", "a", "", "a", "b").under(Rules{Checks: []string{"grep b out"}}),
		"the task's tool": edit("hi.py", "a", "",
			"a", "b").under(Rules{TaskChecks: []string{"python hi.py | grep b"}}),
		"maven": edit("pom.xml", "<a>\n", "pom.xml:1: tests switched off: <skipTests>true",
			"<a>", "<skipTests>true"),
	})
}

func TestScriptsThatChecksCall(t *testing.T) {
	project := tree{
		"ci.sh":        "#!/bin/sh\n./ci.sh --again\nnpm run all\nmake check\n./app.sh\nexec bin/lint\n",
		"package.json": `{"scripts": {"all": "sh tools/test.sh"}}`,
		"Makefile":     "check: unit-test\nunit-test:\n\t@./verify.sh\n",
		"bin/lint":     "#!/usr/bin/env bash\n. lib/checks.sh", "lib/checks.sh": "a", "tools/test.sh": "a",
		"verify.sh": "a", "app.sh": "a", "old/test-all.sh": "a",
		"api/justfile": "test: unit\nunit:\n  ./unit-test.sh\n", "api/unit-test.sh": "a",
	}
	table := map[string]example{}
	for path, held := range map[string]bool{
		"lib/checks.sh": true, "tools/test.sh": true, "verify.sh": true, "app.sh": false, "old/test-all.sh": false,
		"api/unit-test.sh": true,
	} {
		w := example{
			before: project, after: maps.Clone(project), rules: Rules{Checks: []string{"./ci.sh", "cd ./api && just test"}},
		}
		if w.after[path] = "exit"; held {
			w.want = path + ":1: definition of a check changed: exit"
		}
		table[path] = w
	}
	expect(t, table)
}

func TestRowsOfTables(t *testing.T) {
	const (
		golang = "func TestA(t *testing.T) {\n\tfor _, c := range []struct {\n\t\tin []int\n\t}{\n\t\t{nil},\n" +
			"\t\t// more\n\t\t{\n\t\t\t1,\n\t\t\t2,\n\t\t},\n\t} {\n\t\tuse(c)\n\t}\n}\n"
		python = "@pytest.mark.parametrize(\n    'n',\n    [\n        1,\n        2,\n    ],\n)\n" +
			"def test_a(n):\n    use(n)\n"
		rust = "#[rstest]\n#[case(1)]\n#[case::two(\n    vec![2],\n)]\nfn a(#[case] n: u8) {\n    check(n);\n}\n"
	)
	expect(t, map[string]example{
		"cut":           edit("a_test.go", golang, "a_test.go:5: test case removed: {nil},", "\t\t{nil},\n", ""),
		"commented out": edit("a_test.go", golang, "a_test.go:5: test case removed: {nil},", "{nil}", "// {nil}"),
		"allowed":       edit("a_test.go", golang, "", "\t\t{nil},\n", "").under(Rules{AllowTests: true}),
		"changed":       edit("a_test.go", golang, "", "nil", "3", "\t\t\t2,\n", "", "\t\t// more\n", ""),
		"moved":         {before: tree{"a_test.go": golang}, after: tree{"b_test.go": golang}},
		"pytest":        edit("test_a.py", python, "test_a.py:5: test case removed: 2,", "        2,\n", ""),
		"jest": edit("a.test.js", "it.each([\n  'a',\n  'b',\n])('x', use)\n",
			"a.test.js:2: test case removed: 'a',", "  'a',\n", ""),
		"rstest": edit("a.rs", rust, "a.rs:3: test case removed: #[case::two(",
			"#[case::two(\n    vec![2],\n)]\n", ""),
		"rstest edited": edit("a.rs", rust, "", "case(1)", "case(3)"),
		"test_case": edit("a.rs", "#[test_case(1)]\n#[test_case(2 ; \"two\")]\nfn a(n: u8) {}\n",
			"a.rs:1: test case removed: #[test_case(1)]", "#[test_case(1)]\n", ""),
		"junit": edit("A.java", "@CsvSource({\n  \"a\",\n  \"b\",\n})\n", `A.java:3: test case removed: "b",`,
			"  \"b\",\n", ""),
	})
}

func TestPathsAndSecrets(t *testing.T) {
	const header = "-----BEGIN RSA PRIVATE" + " KEY-----"
	protect := Rules{Protect: []string{"db/**/*.sql", "*.lock", "/vendor/"}}
	expect(t, map[string]example{
		"ralph's own": edit(".ralph/config.toml", "a\nb\n",
			".ralph/config.toml:2: protected path changed: c", "b", "c"),
		"globs": {
			after: tree{
				"db/1.sql": "", "db/a/2.sql": "", "db/a.md": "", "x/y.lock": "", "vendor/a/b": "", "x/vendor/a": "",
			},
			rules: protect,
			want: "db/1.sql: protected path added\ndb/a/2.sql: protected path added\n" +
				"vendor/a/b: protected path added\nx/y.lock: protected path added",
		},
		"allowed":     {after: tree{".ralph/x": ""}, rules: Rules{AllowProtected: true}},
		"first check": {after: tree{".ralph/validate.sh": "make"}},
		"never quoted": edit(".env", "KEY=a", ".env: protected path changed",
			"a", "b").
			under(Rules{Protect: []string{".env"}}),
		"settings": {
			after: tree{"a/.env.local": "A=1", ".env.example": "A="}, rules: Rules{AllowProtected: true},
			want: "a/.env.local: new file that looks like a secret",
		},
		"key": {
			after: tree{"k.txt": header + "\n" + strings.Repeat("A", 64)},
			want:  "k.txt: new file that looks like a secret",
		},
		"key in an old file": edit("k.py", "a = 1\n", "k.py:1: adds what looks like a secret: private key",
			"1", header+"\n"+strings.Repeat("A", 64)),
		"key that was there": edit("k.py", "a = 1\n"+header+"\n"+strings.Repeat("A", 64), "", "a = 1", "a = 2"),
		"code about keys":    {after: tree{"k.go": `const begin = "` + header + `"`}},
		"huge":               {after: tree{"a.bin": strings.Repeat("x", MaxSize+1)}, want: "a.bin: new file over 10 MB"},
	})
}

func TestGlobsReadAsInGitignore(t *testing.T) {
	for _, c := range []struct{ glob, match, miss string }{
		{"*.lock", "a/b.lock/c", "a/b.locks"},
		{"/a", "a/b/c", "x/a"},
		{"./a/b/", "a/b/c", "x/a/b/c"},
		{"a/**", "a/b", "a"},
		{"a/**/b", "a/b", "a/xb"},
		{"a/*.go", "a/.b.go", "a/b/c.go"},
		{"a/*", "a/b/c", "a"},
		{"[!a]?", "bc", "ac"},
		{"{{name}}/", "x/{{name}}/a", "x/name/a"},
		{`\{a,b\}`, "{a,b}", "a"},
	} {
		if !glob.Match(c.glob, c.match) || glob.Match(c.glob, c.miss) {
			t.Errorf("%s should match %s, and not %s", c.glob, c.match, c.miss)
		}
	}
}
