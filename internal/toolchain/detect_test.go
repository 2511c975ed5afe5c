package toolchain_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"ralph/internal/toolchain"
)

type files map[string]string

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content), Mode: 0o644}
		if strings.HasPrefix(content, "#!") {
			fsys[name].Mode = 0o755
		}
	}
	return fsys
}

func install(t *testing.T, programs ...string) {
	t.Helper()
	bin := t.TempDir()
	for _, program := range programs {
		if err := os.WriteFile(filepath.Join(bin, program), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
}

func scripts(list string) string { return `{"scripts": {` + list + `}}` }

func withSources(commands, from []string) string {
	described := slices.Clone(commands)
	for i := range described {
		described[i] += " (" + from[i] + ")"
	}
	return strings.Join(described, ", ")
}

const (
	jest = `{"scripts": {"test": "jest"}}`
	ci   = ".github/workflows/ci.yml"
)

func TestChecksAreDetected(t *testing.T) {
	install(t, "make", "just", "task", "ruff", "cargo-clippy")
	for _, c := range []struct {
		files files
		want  string
	}{
		{files{"README.md": ""}, ""},
		{files{"go.mod": "", "Cargo.toml": ""}, "go test ./... (go.mod), cargo test (Cargo.toml)"},
		{files{"package.json": "\ufeff" + jest}, "npm test (package.json)"},
		{files{"package.json": jest, "pnpm-lock.yaml": ""}, "pnpm test (package.json)"},
		{files{"package.json": jest, "yarn.lock": ""}, "yarn test (package.json)"},
		{files{"package.json": `{"packageManager": "yarn@4.1.0", "scripts": {"test": "jest"}}`}, "yarn test (package.json)"},
		{files{"package.json": jest, "bun.lockb": ""}, "bun run test (package.json)"},
		{files{"package.json": "{}", "bun.lock": "", "src/a.test.ts": ""}, "bun test (bun.lock)"},
		{files{"package.json": scripts(`"test": "echo \"Error: no test specified\" && exit 1"`)}, ""},
		{files{"package.json": "{"}, ""},
		{files{"pyproject.toml": "[project]"}, ""},
		{files{"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, "uv run pytest (pyproject.toml)"},
		{files{"tests/test_a.py": ""}, "python3 -m pytest (tests/test_a.py)"},
		{files{"pom.xml": "", "core/pom.xml": "", "build.gradle": ""}, "mvn --batch-mode test (pom.xml)"},
		{files{"pom.xml": "maven-failsafe-plugin", "mvnw": "#!"}, "./mvnw --batch-mode verify -Dgpg.skip (pom.xml)"},
		{files{"settings.gradle": "", "app/build.gradle": "", "gradlew": "#!"}, "./gradlew check (settings.gradle)"},
		{files{"build.gradle": "", "gradlew": "not executable"}, "bash gradlew check (build.gradle)"},
		{files{"build.gradle": "", "gradlew": "#!", "gradle/wrapper/gradle-wrapper.properties": ""},
			"gradle check (build.gradle)"},
		{files{"A.sln": "", "A.Tests/A.Tests.csproj": "xunit"}, "dotnet test (A.sln)"},
		{files{"A b.sln": "", "A.csproj": ""}, "dotnet test './A b.sln' (A b.sln)"},
		{files{"Gemfile": "gem 'rubocop'", ".rspec": "", ".rubocop.yml": ""},
			"bundle exec rspec (.rspec), bundle exec rubocop (.rubocop.yml)"},
		{files{"Gemfile": "", "bin/rails": "", "test/a_test.rb": ""}, "bundle exec rails test (bin/rails)"},
		{files{"Rakefile": "Rake::TestTask.new"}, "rake test (Rakefile)"},
		{files{"Gemfile": "gem 'jekyll'"}, ""},
		{files{"composer.json": scripts(`"test": ["@php artisan test"], "lint": "pint", "test:lint": "pint --test"`)},
			"composer test (composer.json), composer test:lint (composer.json)"},
		{files{"composer.json": "{}", "phpunit.xml.dist": ""}, "composer exec phpunit (phpunit.xml.dist)"},
		{files{"deno.json": `{"lint": {}}`, "a_test.ts": ""}, "deno test --allow-all (deno.json), deno lint (deno.json)"},
		{files{"deno.jsonc": "// \"tasks\"\n{\"tasks\": {\n// all\n\"test\": {\"command\": \"deno test\"},}}"},
			"deno task test (deno.jsonc)"},
		{files{"mix.exs": "apps_path {:credo, ", "apps/a/mix.exs": ""}, "mix test (mix.exs), mix credo (mix.exs)"},
		{files{"CMakeLists.txt": "# enable_testing()"}, ""},
		{files{"CMakeLists.txt": "include(CTest)"}, "cmake -B cmake-build-ralph && cmake --build cmake-build-ralph && " +
			"ctest --test-dir cmake-build-ralph --output-on-failure --no-tests=error (CMakeLists.txt)"},

		// A project's own targets
		{files{"Makefile": "all:\r\ncheck test: all\r\n"}, "make test (Makefile)"},
		{files{"Makefile": ".PHONY: test\ntest := 1\ntest ::= 1\nunit-test:\n\techo test: x\n# test:\n"}, ""},
		{files{"go.mod": "", "Makefile": "test: ## all\n\t./run\nlint:\n\t./lint\n"},
			"make test (Makefile), make lint (Makefile)"},
		{files{"go.mod": "", "package.json": jest, "Makefile": "GO ?= go\ntest:\n\t$(GO) test ./...\n"},
			"make test (Makefile), npm test (package.json)"},
		{files{"Cargo.toml": "", "justfile": "test *args:\n  cargo test\n", "Makefile": "test:\n"}, "just test (justfile)"},
		{files{"Cargo.toml": "", "justfile": "test name:\n  cargo test\n"}, "cargo test (Cargo.toml)"},
		{files{"go.mod": "", "Taskfile.yml": "tasks:\n  test:\n    desc: not --watch\n    cmds: [go test]\n"},
			"task test (Taskfile.yml)"},
		{files{"go.mod": "", "Taskfile.yml": "tasks:\n  test: {deps: [up]}\n  up: git push\n"}, "go test ./... (go.mod)"},
		{files{"go.mod": "", "Makefile": "test: fmt\n\tgo test\nfmt:\n\tgo fmt ./...\n"}, "go test ./... (go.mod)"},
		{files{"Makefile": "test:\n\tpytest\nlint:\n\truff format --check\nformat:\n\truff format\n"},
			"make test (Makefile), make lint (Makefile)"},

		// Linters
		{files{"package.json": scripts(`"lint": "eslint ."`)}, ""},
		{files{"package.json": scripts(`"test": "jest", "lint": "eslint .", "type-check": "tsc", "format": "prettier -w ."`)},
			"npm test (package.json), npm run type-check (package.json), npm run lint (package.json)"},
		{files{"package.json": scripts(`"test": "jest", "lint": "run-s lint:*", "lint:js": "eslint --fix"`)},
			"npm test (package.json)"},
		{files{"package.json": scripts(`"test": "jest", "lint": "next lint"`)}, "npm test (package.json)"},
		{files{"package.json": scripts(`"test": "jest --watch", "test:ci": "jest"`)}, "npm run test:ci (package.json)"},
		{files{"package.json": scripts(`"test": "jest", "posttest": "npm publish"`)}, ""},
		{files{"package.json": scripts(`"test": "ng test --watch=false"`)}, "npm test (package.json)"},
		{files{"pyproject.toml": "pytest\n[tool.ruff]\n[tool.mypy]\nstrict = true\nfiles = 'a'",
			"uv.lock": "name = \"mypy\""},
			"uv run pytest (pyproject.toml), uv run mypy (pyproject.toml), ruff check --no-fix (pyproject.toml)"},
		{files{"Cargo.toml": "[package]\n[workspace]", "crates/a/Cargo.toml": "", ci: "run: cargo clippy -- -D warnings"},
			"cargo test --workspace (Cargo.toml), cargo clippy -- -D warnings (" + ci + ")"},

		// Subfolders
		{files{"backend/go.mod": "", "it's $(x)/package.json": jest},
			`cd ./backend && go test ./... (backend/go.mod), cd './it'\''s $(x)' && npm test (it's $(x)/package.json)`},
		{files{"go.mod": "", "examples/a/go.mod": "", "vendor/go.mod": "", ".cache/go.mod": "", "services/a/go.mod": ""},
			"go test ./... (go.mod), cd ./services/a && go test ./... (services/a/go.mod)"},
		{files{"pnpm-workspace.yaml": "packages: [sites/*]", "pnpm-lock.yaml": "",
			"sites/a/package.json": scripts(`"test": "jest", "lint": "xo"`)},
			"cd ./sites/a && pnpm test (sites/a/package.json), cd ./sites/a && pnpm run lint (sites/a/package.json)"},
		{files{"package.json": `{"workspaces": [], "scripts": {"test": "turbo test", "lint": "turbo lint"}}`,
			"apps/a/package.json": scripts(`"test": "jest", "lint": "eslint --fix"`)}, "npm test (package.json)"},
		{files{"Makefile": "test:\n\tcd api && go test\n", "api/go.mod": "", "web/package.json": jest},
			"make test (Makefile), cd ./web && npm test (web/package.json)"},
	} {
		found := toolchain.DetectChecks(c.files.fs(), c.files.fs())
		if got := withSources(found.Commands, found.From); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.files, got, c.want)
		}
		for _, check := range found.Commands {
			lints := slices.ContainsFunc(strings.Fields("lint type-check rubocop credo mypy ruff clippy"),
				func(word string) bool { return strings.Contains(check, word) })
			if toolchain.OnlyLints(check) != lints {
				t.Errorf("%s: only lints is not %v", check, lints)
			}
		}
	}
}

func TestWhatCannotBeACheckIsNamed(t *testing.T) {
	install(t)
	project := files{
		"go.mod": "", ".golangci.yml": "", "justfile": "test:\n  go test\n",
		"web/package.json": scripts(`"test": "jest --watchAll", "lint": "biome check --write"`),
	}.fs()
	found := toolchain.DetectChecks(project, project)
	want := []string{
		"`cd ./web && npm test`, from web/package.json, is not a check: it waits for changes",
		"`golangci-lint run --allow-parallel-runners`, from .golangci.yml, is not a check: " +
			"it needs golangci-lint, which is not on the PATH",
		"`cd ./web && npm run lint`, from web/package.json, is not a check: it rewrites files",
	}
	if !slices.Equal(found.Commands, []string{"go test ./..."}) || !slices.Equal(found.LeftOut, want) {
		t.Errorf("got %q", found)
	}
}

func TestAFolderThatIsNotCommittedHasNoChecks(t *testing.T) {
	found := toolchain.DetectChecks(files{"api/go.mod": "", "clone/go.mod": ""}.fs(), files{"api/go.mod": ""}.fs())
	if !slices.Equal(found.From, []string{"api/go.mod"}) {
		t.Errorf("got %q", found)
	}
}

func TestSetupIsDetectedWhereThereAreChecks(t *testing.T) {
	const npm = "npm ci --no-audit --no-fund"
	for _, c := range []struct {
		files files
		want  string
	}{
		{files{"Gemfile": "gem 'jekyll'", "ui/package-lock.json": "", "ui/package.json": "{}"}, ""},
		{files{"api/mix.exs": "", "web/package-lock.json": "", "web/package.json": jest},
			"cd ./api && mix deps.get (api/mix.exs), cd ./web && " + npm + " (web/package-lock.json)"},
		{files{"package.json": `{"workspaces": ["a"]}`, "package-lock.json": "",
			"a/package.json": `{"scripts": {"test": "jest"}, "dependencies": {"b": "1"}}`}, npm + " (package-lock.json)"},
		{files{"composer.json": scripts(`"test": "phpunit"`), "Makefile": "test:\n\tcomposer test\n"},
			"composer install --no-interaction --no-progress (composer.json)"},
		{files{"deno.json": "{}", "a_test.ts": "", "deno.lock": `{"version": "5"}`}, "deno install --frozen (deno.lock)"},
		{files{"yarn.lock": "", ".yarnrc.yml": ""}, "yarn install --immutable (yarn.lock)"},
	} {
		if got := withSources(toolchain.DetectSetup(c.files.fs())); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.files, got, c.want)
		}
	}
}
