package toolchain

import (
	"os/exec"
	"strings"

	"ralph/internal/text"
)

// CheckEnv returns what makes a check judge the files as they are: no runner
// watches, rewrites its snapshots, or answers from an earlier run.
func CheckEnv() []string {
	env := []string{"CI=true", "COMPOSER_PROCESS_TIMEOUT=0"} // verify_timeout is the limit
	// `go test` keeps a pass until a file that the test itself opened changes. The
	// variable would hide the flags of `go env -w`, so go is asked for them.
	ask := exec.Command("go", "env", "GOFLAGS")
	ask.Dir = "/" // where no go.mod can call for another toolchain
	flags, _ := ask.Output()
	return append(env, strings.TrimSpace("GOFLAGS=-count=1 "+string(flags)))
}

// UnsharedEnv keeps pnpm and uv from linking a workspace's files to their stores,
// through which an edit would reach every other install.
var UnsharedEnv = []string{
	"npm_config_package_import_method=clone-or-copy", "pnpm_config_package_import_method=clone-or-copy",
	"UV_LINK_MODE=copy",
}

var onlyLints = text.Regexp(`^(?:(?:npx|uv run|poetry run|python3? -m|pnpm exec|bundle exec|composer exec) +)?(?:` +
	`go vet|gofmt|golangci-lint|staticcheck|eslint|prettier|biome|tsc --noEmit|ruff|flake8|pylint|black|isort|mypy|` +
	`pyright|cargo (?:clippy|fmt)|rubocop|standardrb|srb tc|phpstan|shellcheck|deno (?:lint|fmt)|dotnet format|` +
	`mix (?:credo|format)|(?:make|just|task|yarn|(?:npm|pnpm|yarn|bun) run|pnpm|composer|deno task) +` +
	`(?:format|fmt|analy[sz]e|phpstan|psalm|phpcs|test:lint|` +
	strings.ReplaceAll(typeScripts+" "+lintScripts+" "+formatScripts, " ", "|") + `))(?:[ :][^;&|\n]*)?$`)

// OnlyLints reports whether a check is a lone command that runs no test, and builds nothing that a later one needs.
func OnlyLints(check string) bool {
	_, check = SplitFolder(strings.TrimSpace(check))
	return onlyLints().MatchString(check)
}
