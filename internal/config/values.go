package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"ralph/internal/text"
)

// The decoders in this file take a value from TOML, JSON or the environment.
// Their errors go on from the key's name.

// untyped is the text of an environment variable, whose key decides its type.
type untyped string

func mustBe(what string, value any) error {
	return fmt.Errorf("must be %s, not %s", what, show(value))
}

func show(value any) string {
	switch v := value.(type) {
	case string, untyped:
		return text.Line(fmt.Sprintf("%q", v), 60)
	case map[string]any:
		return "a table"
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = show(item)
		}
		return text.Line("["+strings.Join(items, ", ")+"]", 60)
	}
	return fmt.Sprint(value)
}

func str(value any) (string, error) {
	switch v := value.(type) {
	case string:
		return v, nil
	case untyped:
		return string(v), nil
	}
	return "", mustBe("a string in quotes", value)
}

func filled(value any) (string, error) {
	s, err := str(value)
	if err == nil && strings.TrimSpace(s) == "" {
		return "", errors.New("is empty: give it a value, or remove it")
	}
	return s, err
}

func oneOf(options ...string) func(any) (string, error) {
	return func(value any) (string, error) {
		s, _ := str(value)
		if s = strings.ToLower(s); !slices.Contains(options, s) {
			return "", fmt.Errorf("%w%s", mustBe(text.Or(options...), value), text.Suggest(s, options))
		}
		return s, nil
	}
}

func boolean(value any) (bool, error) {
	switch v := value.(type) {
	case bool:
		return v, nil
	case untyped:
		if b, err := strconv.ParseBool(string(v)); err == nil {
			return b, nil
		}
	}
	return false, mustBe("true or false", value)
}

func number(value any) (float64, error) {
	switch v := value.(type) {
	case int64:
		return float64(v), nil
	case float64:
		return v, nil
	case untyped:
		if f, err := strconv.ParseFloat(string(v), 64); err == nil {
			return f, nil
		}
	}
	return 0, mustBe("a number", value)
}

func dollars(value any) (float64, error) {
	if n, err := number(value); err == nil && n >= 0 && n <= 1e9 {
		return n, nil
	}
	return 0, mustBe("a number of dollars, or 0 for no cap", value)
}

func between(lo, hi float64) func(any) (int, error) {
	return func(value any) (int, error) {
		n, err := number(value)
		if err != nil || n != math.Trunc(n) || n < lo || n > hi {
			return 0, mustBe(fmt.Sprintf("a whole number from %v to %v", lo, hi), value)
		}
		return int(n), nil
	}
}

func duration(value any) (time.Duration, error) {
	s, _ := str(value)
	d, err := time.ParseDuration(s)
	if err != nil || d <= 0 {
		return 0, mustBe(`a duration above zero, such as "90s", "30m" or "2h"`, value)
	}
	return d, nil
}

// lease leaves room for several heartbeats, which come a second apart at best.
func lease(value any) (time.Duration, error) {
	d, err := duration(value)
	if err != nil || d < 6*time.Second {
		return 0, mustBe(`a duration of at least "6s"`, value)
	}
	return d, nil
}

// list takes a single string as a list of one. Its result is never nil.
func list(value any) ([]string, error) {
	wrong := mustBe(`a list of strings, such as ["a", "b"]`, value)
	switch v := value.(type) {
	case string:
		return []string{v}, nil
	case untyped:
		// A shell command can start with a bracket too: [ -f go.mod ].
		inner, bracket := strings.CutPrefix(strings.TrimSpace(string(v)), "[")
		var parsed struct{ List []any }
		if bracket && toml.Unmarshal([]byte("list = "+v), &parsed) == nil {
			return list(parsed.List)
		}
		if bracket && strings.IndexAny(inner, `"'`) == 0 {
			return nil, wrong
		}
		return []string{string(v)}, nil
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			var ok bool
			if items[i], ok = item.(string); !ok {
				return nil, wrong
			}
		}
		return items, nil
	}
	return nil, wrong
}

// commands refuses a blank one, which as a check would pass anything.
func commands(value any) ([]string, error) {
	items, err := list(value)
	if slices.ContainsFunc(items, func(s string) bool { return strings.TrimSpace(s) == "" }) {
		return nil, errors.New("has an empty command: remove it, or write [] for none")
	}
	return items, err
}

// folderName is one element of a path, so that it cannot lead anywhere else.
func folderName(value any) (string, error) {
	s, err := str(value)
	if s == "." || s == ".." || strings.EqualFold(s, ".git") || len(s) > 255 || strings.ContainsAny(s, `/\`) ||
		strings.ContainsFunc(s, unicode.IsControl) {
		return "", mustBe(`the name of one folder, such as "shop"`, value)
	}
	return s, err
}

// globs refuses a pattern that could match nothing, since it would protect nothing.
func globs(value any) ([]string, error) {
	items, err := list(value)
	for _, glob := range items {
		inside := strings.TrimPrefix(glob, "/")
		_, err := filepath.Match(glob, "")
		if err != nil || !filepath.IsLocal(inside) || filepath.Clean(inside) == "." || inside[0] == '!' {
			return nil, fmt.Errorf(`has %s, which is no pattern for the repository's files: `+
				`write it as in "db/migrations/**"`, show(glob))
		}
	}
	return items, err
}

func paths(value any) ([]string, error) {
	items, err := list(value)
	for i, path := range items {
		items[i] = filepath.Clean(path)
		top, _, _ := strings.Cut(items[i], "/")
		if !filepath.IsLocal(path) || top == "." || top == "~" || strings.EqualFold(top, ".git") {
			return nil, fmt.Errorf(`has %s, which is not a path inside the repository's files: `+
				`write it from the root, as in ".env"`, show(path))
		}
	}
	return items, err
}

// places are paths anywhere on the machine.
func places(value any) ([]string, error) {
	items, err := list(value)
	for _, path := range items {
		if !filepath.IsAbs(path) && !strings.HasPrefix(path+"/", "~/") {
			return nil, fmt.Errorf(`has %s, which must start with / or ~/`, show(path))
		}
	}
	return items, err
}

func autoOrBoolean(value any) (Switch, error) {
	if s, _ := str(value); strings.EqualFold(s, string(Auto)) {
		return Auto, nil
	}
	b, err := boolean(value)
	if err != nil {
		return "", mustBe(`"auto", true or false`, value)
	}
	return Switch(strconv.FormatBool(b)), nil
}

var variableName = text.Regexp(`^[A-Za-z_]\w*$`)

func variables(value any) ([]string, error) {
	items, err := list(value)
	for _, name := range items {
		if !variableName().MatchString(name) {
			return nil, fmt.Errorf("has %s, which is not the name of a variable", show(name))
		}
	}
	return items, err
}

// reviewer takes an empty name for off.
func reviewer(value any) (string, error) {
	name, err := str(value)
	return cmp.Or(name, ReviewOff), err
}
