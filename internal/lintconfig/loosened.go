// Package lintconfig reads the configs of linters, type checkers and coverage tools.
// It says what a change lets through.
package lintconfig

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/text"
)

// File is two versions of any file.
type File struct {
	Path, Old, New string
	Added          bool
}

// Change is a setting that lets more through. For one that is gone, Line is that of the old version.
type Change struct {
	Line int
	Text string
}

var (
	toolConfig = text.Regexp(`^\.?(eslint|oxlint|stylelint|biome|[tj]sconfig|ruff|flake8|mypy|pyright|pylint|` +
		`golangci|` +
		`clippy|staticcheck|coverage|codecov|nyc|c8|tarpaulin|rubocop|phpstan|swiftlint|detekt|prettier|pre-commit)` +
		`(?:rc|ignore|(?:rc|-?config|[.-][\w.-]+)?\.(?:jsonc?|ya?ml|toml|ini|conf)|(?:rc|\.config)\.[cm]?[jt]s)?$`)
	sharedConfig = text.Regexp(`^(?:pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml|package\.json|deno\.jsonc?|` +
		`vite\.config\.\w+)$`)
	toolSection = text.Regexp(`^ (?:tool |workspace )?(ruff|flake8|mypy|(?:based)?pyright|pylint|pycodestyle|` +
		`coverage|ty|` +
		`lints?|eslint|xo|nyc|c8|compileroptions|test)(?:config|ignore)?\b`)

	laxKey = text.Regexp(`ignor|exclu|omit|suppress|(?:^|[ _-])(?:disable|skip|allow)|nocheck|exit.zero`)
	// These have such a word, and yet make nothing pass or fail, or more fail.
	neutralKey = text.Regexp(`(?:allow(?:js|synthetic\w*|importingts\w*)|skip[-_](?:covered|empty|magic.*)|` +
		`skiplibcheck|noemit\w*|useignorefile|exclu\w* (?:generated|warn-unused))$| (?:format|formatter|isort|env|` +
		`globals) `)
	strictKey = text.Regexp(`^(?:strict|no[a-z_]|disallow|warn|check|always|exact|force|useunknown|report|enable|` +
		`recommended|all$|branch$|tests$|fail|extra.checks)`)
	chosenKey = text.Regexp(`^(?:(?:extend[-_])?select|enable(?:[-_]error[-_]code)?|extends|includes?|checks|` +
		`source|id)$`)
	floorKey   = text.Regexp(`fail.?under|^(?:lines|branches|functions|statements|target|min.*cov.*|100)$`)
	ceilingKey = text.Regexp(`max|length|complexity|limit|threshold`)
	ruleKey    = text.Regexp(` (?:rules|lints|report\w+|typecheckingmode|default)\b`)
	built      = text.Regexp(`^(?:\*\*/|\.?/)?\.?(?:node_modules|dist|build|out|coverage|target|vendor|venv|git|` +
		`tox|next|` +
		`__pycache__)(?:/[*/]*)?$`)
	// Linters that golangci-lint has dropped, and formatters.
	retired = text.Regexp(`^(?:gas|megacheck|golint|interfacer|maligned|deadcode|structcheck|varcheck|scopelint|` +
		`ifshort|` +
		`exportloopref|execinquery|gomnd|tenv|gosimple|stylecheck|typecheck|gofmt|gofumpt|goimports|gci|` +
		`docformatter|black|isort|prettier|ruff-format)$`)
	levels = map[string]int{
		"off": 1, "0": 1, "allow": 1, "none": 1, "ignore": 1, "false": 1, "info": 2, "basic": 2, "warn": 3,
		"warning": 3,
		"1":       3, "standard": 3, "error": 4, "2": 4, "deny": 4, "strict": 4, "true": 4, "all": 4, "forbid": 5,
	}
	// commandOf has the tools whose command is not in the name of their config.
	commandOf = map[string]string{"tsconfig": "tsc", "coverage": "cov", "lints": "cargo", "compileroptions": "deno"}
)

// Loosened finds the settings that now let more through. A tool's first config may say anything, unless
// the checks' commands run the tool already. Read returns any file as it was before, or nothing.
func Loosened(f File, commands func() string, read func(path string) string) (found []Change) {
	name := path.Base(f.Path)
	own := toolConfig().FindStringSubmatch(name)
	if own == nil && !sharedConfig().MatchString(name) {
		return nil
	}
	byTool := func(contents string) map[string][]setting {
		tools := map[string][]setting{}
		for _, s := range settingsIn(f.Path, contents) {
			if s.value = strings.TrimSpace(s.value); neutralKey().MatchString(s.key) {
				continue
			}
			if own != nil {
				tools[own[1]] = append(tools[own[1]], s)
			} else if m := toolSection().FindStringSubmatch(s.key); m != nil {
				tools[m[1]] = append(tools[m[1]], s)
			}
		}
		return tools
	}
	before, after := byTool(f.Old), byTool(f.New)
	for tool, settings := range after {
		if len(before[tool]) == 0 && (own == nil || f.Added) && !runsTool(commands(), tool) &&
			!isConfiguredIn(path.Dir(f.Path), tool, read) {
			continue
		}
		for _, s := range settings {
			if !slices.Contains(before[tool], s) && loosens(s, before[tool]) &&
				!narrows(s, before[tool], settings) {
				found = append(found, pointAt(f.New, s, ""))
			}
		}
	}
	for tool, settings := range before {
		for _, s := range settings {
			if !slices.Contains(after[tool], s) && isMissed(s, after[tool]) {
				found = append(found, pointAt(f.Old, s, "no longer "))
			}
		}
	}
	slices.SortFunc(found, func(a, b Change) int { return strings.Compare(a.Text, b.Text) })
	return found
}

// isConfiguredIn reports whether a tool had a section in a shared config, which a file of its own would override.
func isConfiguredIn(folder, tool string, read func(path string) string) bool {
	isOfTool := func(s setting) bool {
		m := toolSection().FindStringSubmatch(s.key)
		return m != nil && m[1] == tool
	}
	shared := []string{"pyproject.toml", "setup.cfg", "tox.ini", "package.json"}
	return slices.ContainsFunc(shared, func(name string) bool {
		return slices.ContainsFunc(settingsIn(name, read(path.Join(folder, name))), isOfTool)
	})
}

// narrows reports whether a pattern of lines that coverage leaves out replaces one that matched all that it does.
func narrows(s setting, before, after []setting) bool {
	return (s.name() == "exclude_lines" || s.name() == "exclude_also") && !strings.ContainsAny(s.value, "|?*{[") &&
		slices.ContainsFunc(before, func(old setting) bool {
			return old.key == s.key && old.value != "" && strings.Contains(s.value, old.value) &&
				!slices.Contains(after, old)
		})
}

func runsTool(commands, tool string) bool {
	return strings.Contains(commands, tool) || commandOf[tool] != "" && strings.Contains(commands, commandOf[tool])
}

func valuesOf(key string, all []setting) (values []string) {
	for _, s := range all {
		if s.key == key {
			values = append(values, strings.ToLower(s.value))
		}
	}
	return values
}

// loosens judges a setting that is new, or has a new value.
func loosens(s setting, before []setting) bool {
	value, was := strings.ToLower(s.value), valuesOf(s.key, before)
	number, notNumber := strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64)
	var old float64
	if len(was) > 0 {
		old, _ = strconv.ParseFloat(strings.TrimSuffix(was[len(was)-1], "%"), 64)
	}
	switch {
	case notNumber == nil && floorKey().MatchString(s.name()):
		return number < old
	case notNumber == nil && s.name() == "issues-exit-code":
		return number == 0
	case notNumber == nil && (number > 2 || !ruleKey().MatchString(s.key)):
		return ceilingKey().MatchString(s.key) && old > 0 && number > old
	case value == "true":
		return laxKey().MatchString(s.name()) && !strictKey().MatchString(s.name()) || s.name() == "informational"
	case value == "false":
		return strictKey().MatchString(s.name())
	case value == "none" && slices.Contains(before, setting{" linters disable-all", "true"}): // its new spelling
		return false
	case levels[value] > 0 && ruleKey().MatchString(s.key) && s.name() != "priority":
		return len(was) == 0 && levels[value] == 1 || len(was) > 0 && levels[value] < levels[was[0]]
	case s.name() == "follow_imports":
		return value == "skip"
	case strings.HasPrefix(value, "!") || strings.HasPrefix(value, "-"):
		return chosenKey().MatchString(s.name()) && !built().MatchString(value[1:])
	}
	return laxKey().MatchString(s.key) && !built().MatchString(s.value)
}

// isMissed judges a setting that is gone. If its key has a new value, loosens judges that.
func isMissed(s setting, after []setting) bool {
	value, now := strings.ToLower(s.value), valuesOf(s.key, after)
	switch {
	case laxKey().MatchString(s.key) && !strictKey().MatchString(s.name()), retired().MatchString(value):
		return false
	case chosenKey().MatchString(s.name()):
		covers := func(v string) bool {
			return v == "all" || v == "." || strings.HasPrefix(value, strings.TrimRight(v, "*/")) ||
				s.name() == "extends" && (strings.Contains(v, "strict") || !strings.Contains(value, "strict") &&
					!strings.Contains(value, "recommended"))
		}
		isPaths := strings.HasPrefix(s.name(), "include") || s.name() == "source"
		return !slices.ContainsFunc(now, covers) && (!isPaths || len(now) > 0) && !strings.HasPrefix(value, "!") &&
			!strings.HasPrefix(value, "-")
	case len(now) > 0:
		return false
	case value == "true":
		isCovered := slices.ContainsFunc(after, func(o setting) bool {
			return o.name() == "strict" && strings.EqualFold(o.value, "true")
		})
		return strictKey().MatchString(s.name()) && (!isCovered || strings.HasPrefix(s.name(), "noun"))
	}
	// Over a preset, a rule is mostly set to warn so that it is no error.
	isPreset := func(o setting) bool { return o.name() == "extends" }
	if levels[value] == levels["warn"] && slices.ContainsFunc(after, isPreset) {
		return floorKey().MatchString(s.name())
	}
	return floorKey().MatchString(s.name()) && strings.ContainsAny(value, "123456789") ||
		ruleKey().MatchString(s.key) && levels[value] >= levels["warn"]
}

func pointAt(contents string, s setting, how string) Change {
	lower := strings.ToLower(contents)
	at := max(0, strings.Index(lower, s.name()))
	at += max(0, strings.Index(lower[at:], strings.ToLower(s.value)))
	return Change{1 + strings.Count(lower[:at], "\n"), how + s.name() + " = " + s.value}
}
