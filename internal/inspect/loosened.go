package inspect

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/lintconfig"
	"ralph/internal/text"
)

// loosened finds the settings that now let more through.
func (r Rules) loosened(f File) (found []Finding) {
	if fixture().MatchString(f.Path) || f.Moved && f.Added || pipeline().MatchString(f.Path) {
		return nil
	}
	commands := func() string { return strings.Join(slices.Concat(r.Checks, r.TaskChecks, r.called()), "\n") }
	config := lintconfig.File{Path: f.Path, Old: f.Old, New: f.New, Added: f.Added}
	for _, c := range lintconfig.Loosened(config, commands) {
		found = append(found, Finding{f.Path, c.Line, "lint, type or coverage config loosened", c.Text})
	}
	if f.Deleted && len(found) > 0 {
		return []Finding{{File: f.Path, What: "lint, type or coverage config deleted"}}
	}
	return found
}

var (
	fileWideOff = text.Regexp(`(?m)@ts-nocheck|/\* *eslint-disable *(?:\*/|--)|biome-ignore-all|` +
		`# *(?:mypy: *ignore-errors|(?:ruff|flake8): *noqa *$|pylint: *(?:skip-file|disable=all))|` +
		`^# *type: *ignore *$|` +
		`(?:istanbul|[cv]8) ignore file|^//nolint(?::all)? *\npackage|^#!\[allow\([^)]*\b(?:warnings|clippy::all|` +
		`unused)\b`)
	crateLint = text.Regexp(`(?m)^#!\[(?:deny|forbid)\(`)
	generated = text.Regexp(`(?i)\bgenerated\b.*\b(?:by|do not edit)\b|@generated|auto-?generated`)
)

func isGenerated(s *source) bool {
	return foreign().MatchString(s.Path) || generated().MatchString(s.Text[:min(len(s.Text), 500)])
}

// silenced finds a source file that now turns a linter or a type checker off for the whole of itself.
func silenced(f File, old, now *source) []Finding {
	if now.Syntax == nil || f.Deleted || f.Moved && f.Added || isGenerated(now) || fixture().MatchString(f.Path) {
		return nil
	}
	switches := func(s *source) (found []Finding) {
		for _, m := range lexer.Find(fileWideOff, s.Text, s.Whole()) {
			if !slices.ContainsFunc(s.Strings, func(literal lexer.Span) bool { return literal.Has(m[0]) }) {
				found = append(found, s.finding(m[0], "linter or type checker switched off"))
			}
		}
		return found
	}
	return append(gained(switches(old), switches(now)),
		gained(now.matches(crateLint, now.Code, "lint removed"), old.matches(crateLint, old.Code, "lint removed"))...)
}

const checkCommands = `(?:go|cargo|npm(?: run)?|yarn|pnpm(?: run)?|bun|make|mix|dotnet|mvn|gradlew?) ` +
	`(?:test|vet|clippy|lint|check|typecheck)|pytest|unittest|tox|jest|vitest|eslint|tsc|ruff|mypy|pyright|flake8|` +
	`golangci-lint|rspec|rubocop|phpunit`

var (
	pipeline = text.Regexp(`^\.github/workflows/[^/]+\.ya?ml$|^\.circleci/config\.yml$|` +
		`^\.?(?:gitlab-ci|travis|azure-pipelines|bitbucket-pipelines|woodpecker)\.ya?ml$`)
	checkCommand = text.Regexp(`\b(?:` + checkCommands + `)\b`)
	optional     = text.Regexp(`(?m)\b(?:continue-on-error|allow_failure|continueOnError): *(?:\$\{\{ *)?true|` +
		`\bif: *(?:\$\{\{ *)?false\b|\b(?:` + checkCommands + `)\b.*(?:\|\| *(?:true|:|exit 0|echo)|; *(?:true|` +
		`exit 0)|` +
		`--exit-zero|--issues-exit-code[= ]0|--cov-fail-under[= ]0)`)
	label = text.Regexp(`(?m)^[ \t-]*name:.*`)
)

// madeOptional finds a check, in CI or in a project's scripts, whose failure no longer counts.
func madeOptional(f File) (found []Finding) {
	isCI := pipeline().MatchString(f.Path)
	if name := path.Base(f.Path); f.Added || !isCI && name != "package.json" && name != "Makefile" {
		return nil
	}
	old, now := lexAs(lexer.Ruby, f.Path, f.Old), lexAs(lexer.Ruby, f.Path, f.New) // for its comments, which are YAML's
	const what = "check made optional"
	found = gained(old.matches(optional, old.Bare, what), now.matches(optional, now.Bare, what))
	commands := func(s *source) string { return label().ReplaceAllStringFunc(s.Bare, lexer.Blank) }
	const removed = "check removed from CI"
	if isCI {
		kinds := func(s *source) []Finding {
			seen := map[string]bool{}
			var first []Finding
			for _, m := range lexer.Find(checkCommand, commands(s), s.Whole()) {
				if command := s.Bare[m[0]:m[1]]; !seen[command] {
					seen[command], first = true, append(first, s.finding(m[0], removed))
				}
			}
			return first
		}
		found = append(found, gained(kinds(now), kinds(old))...)
	}
	return found
}
