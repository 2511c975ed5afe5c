package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"ralph/internal/text"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// fromFile lists a file's settings in its own order. A missing file has none.
func fromFile(file, shownAs string) ([]setting, error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	source, _ := text.Decode(data)
	if err := text.Check(shownAs, source); err != nil {
		return nil, err
	}
	source = lineEnds.Replace(source)
	var table map[string]any
	if err := toml.Unmarshal([]byte(source), &table); err != nil {
		return nil, syntaxError(shownAs, source, err)
	}
	settings, lines := flatten(nil, table), keyLines(source)
	for i, s := range settings {
		// What is inside an inline table has the line of that table.
		for n := len(s.path); n > 0 && s.line == 0; n-- {
			s.line = lines[pathKey(s.path[:n])]
		}
		s.origin = fmt.Sprintf("%s:%d", shownAs, s.line)
		settings[i] = s
	}
	slices.SortStableFunc(settings, func(a, b setting) int { return a.line - b.line })
	return settings, checkRepeats(settings)
}

// checkRepeats refuses keys that TOML tells apart by case, as ralph does not.
func checkRepeats(settings []setting) error {
	seen := map[string]int{}
	for _, s := range settings {
		key := strings.ToLower(pathKey(s.path))
		if line, ok := seen[key]; ok {
			return fmt.Errorf("%s: %s is already set on line %d: keep one of the two", s.origin, s.name(), line)
		}
		seen[key] = s.line
	}
	return nil
}

func pathKey(path []string) string {
	return strings.Join(path, "\x00")
}

// keyLines returns the line on which each key or table of valid TOML first appears.
func keyLines(source string) map[string]int {
	lines := map[string]int{}
	var table []string
	var p unstable.Parser
	p.Reset([]byte(source))
	for p.NextExpression() {
		node := p.Expression()
		var path []string
		if node.Kind == unstable.KeyValue {
			path = slices.Clone(table)
		}
		for parts := node.Key(); parts.Next(); {
			path = append(path, string(parts.Node().Data))
			if lines[pathKey(path)] == 0 {
				lines[pathKey(path)] = p.Shape(parts.Node().Raw).Start.Line
			}
		}
		if node.Kind != unstable.KeyValue {
			table = path
		}
	}
	return lines
}

// syntaxHints name the usual slips, by the look of the line at fault.
var syntaxHints = []struct{ pattern, hint string }{
	{`[“”‘’]`, `use straight quotes, as in "text"`},
	{`\x{a0}`, "replace the no-break space with a plain one"},
	{`^\s*(;|//)`, "a comment starts with #"},
	{`^\s*[\w.-]+\s*:`, "write key = value"},
	{`=\s*(?i:true|false|yes|no|on|off)\s*(#|$)`, "write true or false, in lower case"},
	{`=\s*\[?\s*(\d+[a-z]|[\pL./])`, `put text in quotes, as in "text"`},
	{`".*\\`, `put text with backslashes in single quotes, as in 'a\b'`},
}

func syntaxError(file, source string, err error) error {
	cause := text.Line(strings.TrimPrefix(err.Error(), "toml: "), 200)
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: not valid TOML: %s", file, cause)
	}
	row, _ := decode.Position()
	lines := strings.Split(source, "\n")
	return fmt.Errorf("%s:%d: not valid TOML (%s): %s",
		file, row, cause, syntaxHint(cause, lines[min(row, len(lines))-1]))
}

func syntaxHint(cause, line string) string {
	switch {
	case strings.Contains(cause, "already"):
		return "keep one of the two"
	case strings.Contains(cause, "UTF-8"):
		return "save the file as UTF-8"
	}
	for _, h := range syntaxHints {
		if regexp.MustCompile(h.pattern).MatchString(line) {
			return h.hint
		}
	}
	return `each line is key = value or [table], with its quotes and brackets closed`
}
