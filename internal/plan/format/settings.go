package format

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
	"ralph/internal/work"
)

// settings apply the "key: value" lines under a task.
var settings = map[string]func(t *graph.Task, value string) error{
	"needs":   setNeeds,
	"verify":  addVerify,
	"gate":    setGate,
	"access":  setAccess,
	"allow":   setAllow,
	"best-of": setBestOf,
	"agent":   func(t *graph.Task, value string) error { return setName(&t.Agent, value) },
	"model":   func(t *graph.Task, value string) error { return setName(&t.Model, value) },
}

var settingKeys = slices.Sorted(maps.Keys(settings))

func isSetting(s string) bool {
	key, _ := cutSetting(s)
	return settings[key] != nil
}

// cutSetting splits a line such as "- Needs: T1" or "**needs:** T1". The key is in lower case, and empty if the line
// has another shape.
func cutSetting(s string) (key, value string) {
	_, _, s = outline.CutBullet(s)
	key, value, ok := strings.Cut(s, ":")
	key = strings.TrimSpace(key)
	if bold, isBold := strings.CutPrefix(key, "**"); isBold {
		if key, isBold = strings.CutSuffix(bold, "**"); !isBold {
			value = strings.TrimPrefix(value, "**")
		}
	}
	word := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(key), "-of"), "_of") // best_of gets a hint
	if !ok || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return "", ""
	}
	return strings.ToLower(key), strings.TrimSpace(value)
}

// setNeeds leaves Needs empty but not nil for "none".
func setNeeds(t *graph.Task, value string) error {
	ids := textfile.Words(value)
	isNone := func(id string) bool { return strings.EqualFold(id, "none") }
	saidNone := t.Needs != nil && len(t.Needs) == 0
	switch {
	case len(ids) == 0:
		return errors.New("name the tasks by id, or write none")
	case len(ids) == 1 && isNone(ids[0]) && len(t.Needs) == 0:
		t.Needs = []string{}
	case saidNone || slices.ContainsFunc(ids, isNone):
		return errors.New("none cannot go with anything else: keep one or the other")
	default:
		t.Needs = append(t.Needs, ids...)
	}
	return nil
}

func addVerify(t *graph.Task, value string) error {
	if ticks := value[:len(value)-len(strings.TrimLeft(value, "`"))]; ticks != "" {
		// A shell would run the output of a stray `span`, so guess nothing.
		inner, closed := strings.CutSuffix(value[len(ticks):], ticks)
		if !closed || strings.HasSuffix(inner, "`") || slices.Contains(outline.BacktickRuns(inner), ticks) {
			return errors.New("put one whole command between backticks, with nothing after it " +
				"(``double`` ones if it has its own)")
		}
		value = inner
		if len(inner) > 2 && inner[0] == ' ' && inner[len(inner)-1] == ' ' {
			value = inner[1 : len(inner)-1]
		}
	}
	if textfile.IsBlank(value) {
		return errors.New("the command is empty")
	}
	t.Verify = append(t.Verify, value)
	return nil
}

func setGate(t *graph.Task, value string) error {
	gate, err := oneOf(value, "manual", "approval")
	if err != nil {
		return err
	}
	return setName(&t.Gate, gate)
}

func setAccess(t *graph.Task, value string) error {
	_, err := oneOf(value, "read")
	t.ReadOnly = err == nil
	return err
}

func setAllow(t *graph.Task, value string) error {
	for _, word := range textfile.Words(value) {
		allowed, err := oneOf(word, "no-change", "tests", "protected")
		if err != nil {
			return err
		}
		t.Allow.NoChange = t.Allow.NoChange || allowed == "no-change"
		t.Allow.Tests = t.Allow.Tests || allowed == "tests"
		t.Allow.Protected = t.Allow.Protected || allowed == "protected"
	}
	return nil
}

func setBestOf(t *graph.Task, value string) error {
	n, err := strconv.Atoi(strings.Trim(value, "`"))
	if err != nil || n < 1 || n > work.MostTries {
		return fmt.Errorf("%q is not a number of tries: write one from 1 to %d", textfile.Shown(value), work.MostTries)
	}
	t.BestOf = n
	return nil
}

func setName(field *string, value string) error {
	names := textfile.Words(value)
	switch {
	case len(names) != 1 || strings.HasPrefix(names[0], "-"):
		return fmt.Errorf("%q is not a name: write one word, or reword the line if it is description",
			textfile.Shown(value))
	case *field != "" && *field != names[0]:
		return fmt.Errorf("this task already has %s: keep one of the two lines", textfile.Shown(*field))
	}
	*field = names[0]
	return nil
}

func oneOf(value string, options ...string) (string, error) {
	word := strings.ToLower(strings.Trim(value, "`"))
	if !slices.Contains(options, word) {
		return "", fmt.Errorf("%q is not known: use %s%s",
			textfile.Shown(value), text.Or(options...), text.Suggest(word, options))
	}
	return word, nil
}

// settingLines writes a task's settings.
func settingLines(t graph.Task) (lines []string) {
	add := func(applies bool, line string) {
		if applies {
			lines = append(lines, line)
		}
	}
	add(t.Needs != nil, "needs: "+cmp.Or(strings.Join(t.Needs, ", "), "none"))
	for _, command := range t.Verify {
		lines = append(lines, "verify: "+outline.CodeSpan(command))
	}
	add(t.Gate != "", "gate: "+t.Gate)
	add(t.ReadOnly, "access: read")
	add(t.Allow.NoChange, "allow: no-change")
	add(t.Allow.Tests, "allow: tests")
	add(t.Allow.Protected, "allow: protected")
	add(t.Agent != "", "agent: "+t.Agent)
	add(t.Model != "", "model: "+t.Model)
	add(t.BestOf != 0, "best-of: "+strconv.Itoa(t.BestOf))
	return lines
}
