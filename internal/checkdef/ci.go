package checkdef

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
)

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
	label    = text.Regexp(`(?m)^[ \t-]*name:.*`)
	onChange = text.Regexp(`\b(?:push|pull_request|merge_group|workflow_call)\b`)
)

// IsPipeline reports whether a file says what CI runs.
func IsPipeline(file string) bool { return pipeline().MatchString(file) }

func lexYAML(file, contents string) *lexer.Source {
	return lexer.Read(lexer.Ruby, file, contents) // for its comments, which are YAML's
}

func changeAt(s *lexer.Source, offset int, what string) Change {
	line := s.LineAt(offset)
	return Change{line + 1, what, s.Written(line)}
}

// Optional lists the checks, in a pipeline or in a project's scripts, whose failure does not count.
func Optional(file, contents string) (found []Change) {
	if name := path.Base(file); !IsPipeline(file) && name != "package.json" && name != "Makefile" {
		return nil
	}
	s := lexYAML(file, contents)
	for _, m := range lexer.Find(optional, s.Bare, s.Whole()) {
		found = append(found, changeAt(s, m[1]-1, "check made optional"))
	}
	return found
}

// checksIn returns the kinds of check that a pipeline runs, each with the change that its removal would be.
func checksIn(file, contents string) map[string]Change {
	s, kinds := lexYAML(file, contents), map[string]Change{}
	commands := label().ReplaceAllStringFunc(s.Bare, lexer.Blank)
	for _, m := range slices.Backward(lexer.Find(checkCommand, commands, s.Whole())) {
		kinds[s.Bare[m[0]:m[1]]] = changeAt(s, m[0], "check removed from CI")
	}
	return kinds
}

// RemovedFromCI finds, by file, the checks that leave a pipeline, unless as many take their place. One may move to
// another, if that runs on changes and its failure counts there.
func RemovedFromCI(pipelines []File) map[string][]Change {
	found := map[string][]Change{}
	arrived := map[string]bool{}
	for _, f := range pipelines {
		if strings.HasPrefix(f.Path, ".github/") && !onChange().MatchString(lexYAML(f.Path, f.New).Bare) ||
			len(Optional(f.Path, f.New)) > len(Optional(f.Path, f.Old)) {
			continue
		}
		had := checksIn(f.Path, f.Old)
		for kind := range checksIn(f.Path, f.New) {
			if _, was := had[kind]; !was {
				arrived[kind] = true
			}
		}
	}
	for _, f := range pipelines {
		before, after := checksIn(f.Path, f.Old), checksIn(f.Path, f.New)
		for kind := range arrived {
			if _, was := before[kind]; was || f.New == "" {
				after[kind] = Change{}
			}
		}
		for kind, change := range before {
			if _, stays := after[kind]; !stays && len(after) < len(before) {
				found[f.Path] = append(found[f.Path], change)
			}
		}
	}
	return found
}
