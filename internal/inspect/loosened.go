package inspect

import (
	"slices"

	"ralph/internal/checkdef"
	"ralph/internal/lexer"
	"ralph/internal/lintconfig"
	"ralph/internal/text"
)

// loosened finds the settings that now let more through.
func (r Rules) loosened(f File) (found []Finding) {
	if fixture().MatchString(f.Path) || f.Moved && f.Added || checkdef.IsPipeline(f.Path) {
		return nil
	}
	config := lintconfig.File{Path: f.Path, Old: f.Old, New: f.New, Added: f.Added}
	changes := lintconfig.Loosened(config, r.checks.Commands, r.read)
	for _, c := range changes {
		if !r.orders.turnOff(f.Path, c.Text, len(changes) == 1) {
			found = append(found, Finding{f.Path, c.Line, "lint, type or coverage config loosened", c.Text})
		}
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
