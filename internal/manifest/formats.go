package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"ralph/internal/text"
)

type format struct {
	dependency text.Pattern // matches the key of one, and last captures its package
	normalise  func(name string) string
	comment    string
	decode     func(data []byte) (map[string]any, error)
	add        func(into, from string) string // copies the entries that only the second text has
}

var formats = map[string]format{
	"package.json":   {npmKey, strings.ToLower, "", decodeJSON, editor{locateJSON, npmOrder}.add},
	"go.mod":         {goKey, strings.ToLower, "//", decodeGoMod, addRequires},
	"Cargo.toml":     {cargoKey, PlainName, "#", decodeTOML, editor{locateTOML, strings.Compare}.add},
	"pyproject.toml": {pythonKey, PlainName, "#", decodeTOML, editor{locateTOML, pythonOrder}.add},
}

var (
	npmKey    = text.Regexp(`^\t(d|devD|peerD|optionalD)ependencies\t(.+)`)
	goKey     = text.Regexp(`^\trequire\t(\S+)`)
	cargoKey  = text.Regexp(`^\t(workspace\t|target\t[^\t]+\t)?(dev-|build-)?dependencies\t(.+)`)
	pythonKey = text.Regexp(`^\t(project\tdependencies|(project\toptional-dependencies|dependency-groups)\t[^\t]+|` +
		`tool\t(uv|poetry)\tdev-dependencies|tool\tpoetry\t(group\t[^\t]+\t)?dependencies)\t *([\w.-]+)`)

	firstWord  = text.Regexp(`[\w.@/-]+`)
	separators = text.Regexp(`[-_.]+`)
)

// packageOf returns "" for a key that is no dependency's.
func (f format) packageOf(key string) string {
	if match := f.dependency().FindStringSubmatch(key); match != nil {
		return f.normalise(match[len(match)-1])
	}
	return ""
}

// PlainName is what all spellings of a Python package or a crate have in common.
func PlainName(name string) string { return separators().ReplaceAllString(strings.ToLower(name), "-") }

func pythonOrder(a, b string) int {
	return strings.Compare(PlainName(firstWord().FindString(a)), PlainName(firstWord().FindString(b)))
}

// npmOrder is that of English collation, in which these signs come before digits and letters.
func npmOrder(a, b string) int {
	signs := strings.NewReplacer("_", "\x01", "-", "\x02", ".", "\x03", "@", "\x04", "/", "\x05")
	return strings.Compare(signs.Replace(strings.ToLower(a)), signs.Replace(strings.ToLower(b)))
}

// decodeJSON keeps most values as text, since the order of keys matters in some, such as exports.
func decodeJSON(data []byte) (map[string]any, error) {
	var raw map[string]json.RawMessage
	tree, err := map[string]any{}, json.Unmarshal(data, &raw)
	for key, written := range raw {
		var value any = string(written)
		if key == "scripts" || npmKey().MatchString("\t"+key+"\tx") {
			err = errors.Join(err, json.Unmarshal(written, &value))
		}
		tree[key] = value
	}
	return tree, err
}

func decodeTOML(data []byte) (tree map[string]any, err error) {
	err = toml.Unmarshal(data, &tree)
	return tree, err
}

func decodeGoMod(data []byte) (map[string]any, error) {
	file, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, err
	}
	tree, required := map[string]any{}, []any{}
	for _, statement := range file.Syntax.Stmt {
		switch s := statement.(type) {
		case *modfile.Line:
			tree[strings.Join(s.Token, " ")] = true
		case *modfile.LineBlock:
			for _, line := range s.Line {
				tree[strings.Join(slices.Concat(s.Token, line.Token), " ")] = true
			}
		}
	}
	maps.DeleteFunc(tree, func(line string, _ any) bool { return strings.HasPrefix(line, "require ") })
	for _, r := range file.Require {
		required = append(required, fmt.Sprint(r.Mod.Path, " ", r.Mod.Version, " ", r.Indirect))
	}
	tree["require"] = required
	return tree, nil
}

// addRequires lays the file out as go mod tidy does.
func addRequires(into, from string) string {
	file, err := modfile.Parse("go.mod", []byte(into), nil)
	other, otherErr := modfile.Parse("go.mod", []byte(from), nil)
	if err != nil || otherErr != nil {
		return into
	}
	all, comments := slices.Clone(file.Require), map[*modfile.Require]modfile.Comments{}
	for _, r := range other.Require {
		if !slices.ContainsFunc(all, func(own *modfile.Require) bool { return own.Mod.Path == r.Mod.Path }) {
			added := &modfile.Require{Mod: r.Mod, Indirect: r.Indirect}
			all, comments[added] = append(all, added), r.Syntax.Comments
		}
	}
	file.SetRequireSeparateIndirect(all)
	for added, c := range comments {
		added.Syntax.Comments = c
	}
	file.Cleanup()
	lineEnd := strings.TrimRight(layout().FindString(into), " \t")
	return strings.NewReplacer("\r\n", lineEnd, "\n", lineEnd).Replace(string(modfile.Format(file.Syntax)))
}
