package lintconfig

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"ralph/internal/lexer"
	"ralph/internal/text"
)

// A setting is one value in a config file. Each item of a list is one.
type setting struct {
	key   string // the keys that lead to it, in lower case, each after a space
	value string
}

func (s setting) name() string { return s.key[strings.LastIndexByte(s.key, ' ')+1:] }

// settingsIn reads a config file of any format. One that is broken has none.
func settingsIn(file, contents string) (all []setting) {
	var tree any
	name, ext := path.Base(file), path.Ext(file)
	switch {
	case strings.HasSuffix(name, "ignore"):
		for line := range strings.Lines(contents) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line[0] != '!' {
				all = append(all, setting{" ignore", line})
			}
		}
		return all
	case ext == ".toml":
		_ = toml.Unmarshal([]byte(contents), &tree)
	case ext == ".yml" || ext == ".yaml":
		_ = yaml.Unmarshal([]byte(contents), &tree)
	case lexer.SyntaxOf(file) == lexer.JavaScript || strings.HasPrefix(ext, ".json") ||
		strings.HasPrefix(strings.TrimSpace(contents), "{"):
		return objectSettings(contents)
	default:
		return iniSettings(contents)
	}
	return flatten("", tree)
}

func flatten(key string, tree any) (all []setting) {
	switch tree := tree.(type) {
	case nil:
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(tree)) {
			all = append(all, flatten(key+" "+strings.ToLower(name), tree[name])...)
		}
	case []any:
		for _, item := range tree {
			all = append(all, flatten(key, item)...)
		}
	default:
		all = []setting{{key, fmt.Sprint(tree)}}
	}
	return all
}

var objectToken = text.Regexp(`("[^"\n]*"|'[^'\n]*'|[\w.$-]+)(\s*:)?|[{}\[\],]`)

// objectSettings reads JSON with comments, and the object literals of a config that is a program.
func objectSettings(contents string) (all []setting) {
	var outer []string
	var base, key string
	for _, m := range objectToken().FindAllStringSubmatch(lexer.Read(lexer.JavaScript, "", contents).Bare, -1) {
		switch token := strings.Trim(m[1], `"'`); {
		case m[0] == "{" || m[0] == "[":
			outer, base = append(outer, base), key
		case m[0] == ",":
			key = base
		case m[1] == "":
			if last := len(outer) - 1; last >= 0 {
				base, key, outer = outer[last], outer[last], outer[:last]
			}
		case m[2] != "":
			key = base + " " + strings.ToLower(token)
		case key != "":
			all = append(all, setting{key, token})
		}
	}
	return all
}

func iniSettings(contents string) (all []setting) {
	var section, key string
	for line := range strings.Lines(contents) {
		line, _, _ = strings.Cut(line, "#")
		values := strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section = " " + strings.ToLower(strings.Trim(values, "[]"))
			continue
		}
		if i := strings.IndexAny(line, "=:"); i > 0 && lexer.Indent(line) == 0 {
			key, values = section+" "+strings.ToLower(strings.TrimSpace(line[:i])), line[i+1:]
		}
		for value := range strings.SplitSeq(values, ",") {
			if value = strings.TrimSpace(value); value != "" && line[0] != ';' {
				all = append(all, setting{key, value})
			}
		}
	}
	return all
}
