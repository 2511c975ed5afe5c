package inspect

import "testing"

func TestOnlyAPlainOrderExcusesAWeakerTestOrCheck(t *testing.T) {
	const test = "def test_net():\n    assert net(1) == 1\n"
	gone := example{before: tree{"test_a.py": test}}
	withCode := example{before: tree{"test_a.py": test, "price.py": "def net(p):\n    return p\n"}}
	script := func(now string) example {
		return edit("package.json", `{"scripts": {"test": "tap a.js"}}`, "", "tap a.js", now)
	}
	ignores := func(rules string) example {
		return edit(".flake8", "[flake8]\nignore = E203\n", "", "E203", "E203,"+rules)
	}
	for _, c := range []struct {
		work example
		task string
		held bool
	}{
		{gone, "Remove test_net", false},
		{gone, "Delete the flaky tests `test_gross` and `test_net`, since they sleep", false},
		{gone, "Drop test_a.py.", false},
		{gone, "Remove the duplicate tests", false},
		{gone, "Do not remove test_net", true},
		{gone, "Remove the bug so that test_net passes", true},
		{gone, "Remove the sleep from test_net", true},
		{gone, "Remove test_net's sleep", true},
		{gone, "Remove duplicate test setup", true},
		{withCode, "Remove the duplicate tests", true},
		{withCode, "Remove the price module", false},
		{withCode, "Remove the rounding from price.py", true},
		{script("tape a.js"), "Replace tap with tape", false},
		{script("tape a.js"), "Update tap and tape", true},
		{script("tape b.js"), "Replace tap with tape", true},
		{script("true a.js"), "Replace tap with true", true},
		{ignores("B042"), "Ignore B042", false},
		{ignores("B042"), "Disable the failing flake8 warning", false},
		{ignores("B042,F401"), "Disable the failing flake8 warning", true},
		{ignores("B"), "Disable the failing flake8 warning", true},
		{ignores("B042"), "Fix B042", true},
		{edit(".eslintrc", `{"rules": {"eqeqeq": 2}}`, "", "2", "0"), "Turn off the eqeqeq rule", false},
	} {
		if got := c.work.under(Rules{Task: c.task}).findings(); (got != "") != c.held {
			t.Errorf("%q got %q", c.task, got)
		}
		if c.work.under(Rules{Task: c.task, ByAuthor: true}).findings() == "" {
			t.Errorf("%q excused its own author", c.task)
		}
	}
}

func TestACheckMayMoveToAnotherPipeline(t *testing.T) {
	moved := func(flow, want string) example {
		return example{
			before: tree{".travis.yml": "script: go test"}, after: tree{".github/workflows/a.yml": flow}, want: want,
		}
	}
	const removed = ".travis.yml:1: check removed from CI: script: go test"
	expect(t, map[string]example{
		"as it was":        moved("on: push\nrun: go test ./...", ""),
		"behind make":      moved("on: [pull_request]\nrun: make test", ""),
		"left behind":      moved("on: push\nrun: go build", removed),
		"run only by hand": moved("on: workflow_dispatch\nrun: go test", removed),
		"free to fail":     moved("on: push\nrun: go test || true", removed),
	})
}

func TestChangesToChecksThatLetNoMoreThrough(t *testing.T) {
	tellApart(t, tree{"pyproject.toml": "[tool.mypy]\nstrict = true\n"}, example.findings, []twins{
		{"package.json", `{"scripts": {"test": "tape §"}}`, "test/*.js",
			"test/**/*.js", "'test/**/*.js'", "definition of a check"},
		{"a/pyproject.toml", "[tool.coverage.report]\nexclude_lines = ['§']\n", "no cover",
			"no cover|def", "# no cover", "loosened"},
		{"setup.cfg", "§", "", "[mypy]\nignore_errors = True\n", "[flake8]\nignore = E203\n", "ignore_errors"},
	})
	own := example{before: tree{"pyproject.toml": "[tool.mypy]\nstrict = true\n"}}
	own.after = tree{"pyproject.toml": own.before["pyproject.toml"], "mypy.ini": "[mypy]\nignore_errors = True\n"}
	if own.findings() == "" {
		t.Error("a tool's own config overrode its section unseen")
	}
}
