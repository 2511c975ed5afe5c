package config

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestDetectChecks(t *testing.T) {
	const jest = `{"scripts": {"test": "jest"}}`
	type files map[string]string
	for _, c := range []struct {
		files files
		want  string
	}{
		{files{"README.md": ""}, ""},
		{
			files{"go.mod": "", "Cargo.toml": "", "Makefile": "test:\n"},
			"go test ./... (go.mod), cargo test (Cargo.toml)",
		},
		{files{"package.json": "\ufeff" + jest}, "npm test (package.json)"},
		{files{"package.json": jest, "pnpm-lock.yaml": ""}, "pnpm test (package.json)"},
		{files{"package.json": jest, "yarn.lock": ""}, "yarn test (package.json)"},
		{
			files{"package.json": `{"packageManager": "yarn@4.1.0", "scripts": {"test": "jest"}}`},
			"yarn test (package.json)",
		},
		{files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, ""},
		{files{"package.json": "{"}, ""},
		{files{"pyproject.toml": "[project]"}, ""},
		{files{"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, "uv run pytest (pyproject.toml)"},
		{files{"tests/test_a.py": ""}, "python3 -m pytest (tests/test_a.py)"},
		{files{"Makefile": "all:\r\ncheck test: all\r\n"}, "make test (Makefile)"},
		{files{"Makefile": ".PHONY: test\ntest := 1\ntest ::= 1\nunit-test:\n\techo test: x\n# test:\n"}, ""},
	} {
		fsys := fstest.MapFS{}
		for name, content := range c.files {
			fsys[name] = &fstest.MapFile{Data: []byte(content)}
		}
		checks, from := DetectChecks(fsys)
		for i := range checks {
			checks[i] += " (" + from[i] + ")"
		}
		if got := strings.Join(checks, ", "); got != c.want {
			t.Errorf("%q: got %q, want %q", c.files, got, c.want)
		}
	}
}
