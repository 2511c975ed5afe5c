// Package manifest joins the dependencies that two sides have added at one place in package.json, go.mod,
// Cargo.toml or pyproject.toml. It edits the text, to keep the layout, but trusts only what the format's parser
// reads back: that must be the three-way merge of what it reads in the sides.
package manifest

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/text"
)

// Is reports whether a file's name is that of a known manifest.
func Is(file string) bool { return formats[path.Base(file)].decode != nil }

// layout first matches a file's line end and, in JSON, its indentation.
var layout = text.Regexp(`\r?\n[ \t]*`)

// Join resolves a manifest's conflicts. It reports false unless in them both sides only add
// dependencies, and no package is changed in one way by one side and in another by the other.
func Join(file, base, ours, theirs string, c *git.Conflicted) (string, bool) {
	f := formats[path.Base(file)]
	want, ok := f.merge(f.read(base), f.read(ours), f.read(theirs))
	// These two differ only in the conflicts.
	into := strings.Join(c.Render(func(h git.Hunk) []string { return h.Ours }), "")
	from := strings.Join(c.Render(func(h git.Hunk) []string { return h.Theirs }), "")
	_, oursOnlyAdds := f.lacks(f.read(from), want)
	added, theirsOnlyAdds := f.lacks(f.read(into), want)
	if !ok || !oursOnlyAdds || !theirsOnlyAdds || layout().FindString(into) != layout().FindString(from) {
		return "", false
	}
	joined := f.add(into, from)
	if !maps.Equal(f.read(joined), want) || losesLayout(c, joined, added) {
		return "", false
	}
	ends := func(whole string) bool { return strings.HasSuffix(whole, "\n") }
	if o, t := ends(ours), ends(theirs); !o && !t || o != t && ends(base) {
		joined = strings.TrimRight(joined, "\r\n")
	}
	return c.Text([]string{joined}), true
}

// facts are all that a manifest says. A key is the path to a value, with a tab before each part, or else a comment.
type facts map[string]string

const container = "a table or a list"

// read returns nil for a file that does not parse.
func (f format) read(whole string) facts {
	tree, err := f.decode([]byte(strings.TrimPrefix(whole, git.BOM)))
	if err != nil {
		return nil
	}
	all := facts{}
	f.flatten(all, "", tree)
	for line := range strings.Lines(whole) {
		if _, comment, found := strings.Cut(line, f.comment); found && f.comment != "" {
			all["#"+strings.TrimSpace(comment)] += "once more"
		}
	}
	delete(all, "#indirect") // in go.mod, that is part of a requirement
	return all
}

func (f format) flatten(all facts, key string, value any) {
	table, isTable := value.(map[string]any)
	list, isList := value.([]any)
	all[key] = container
	switch {
	case isTable && f.packageOf(key) == "":
		for name, v := range table {
			f.flatten(all, key+"\t"+name, v)
		}
	case isList && f.packageOf(key) == "" && f.packageOf(key+"\tx") != "":
		for _, v := range list {
			all[key+"\t"+fmt.Sprint(v)] += "once more"
		}
	default:
		all[key] = fmt.Sprintf("%#v", value)
	}
}

// merge reports false if the sides change one fact differently, or one package, in whichever tables.
func (f format) merge(base, ours, theirs facts) (facts, bool) {
	merged, ok := mergeMaps(base, ours, theirs)
	_, agree := mergeMaps(f.byPackage(base), f.byPackage(ours), f.byPackage(theirs))
	return merged, ok && agree && base != nil && ours != nil && theirs != nil
}

func mergeMaps(base, ours, theirs facts) (facts, bool) {
	merged := facts{}
	for _, side := range []facts{ours, theirs} {
		for key := range side {
			switch b, o, t := base[key], ours[key], theirs[key]; {
			case o == b:
				merged[key] = t
			case t == b || t == o:
				merged[key] = o
			default:
				return nil, false
			}
		}
	}
	maps.DeleteFunc(merged, func(_, value string) bool { return value == "" })
	return merged, true
}

func (f format) byPackage(all facts) facts {
	packages := facts{}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if name := f.packageOf(key); name != "" {
			packages[name] += key + "\t" + all[key] + "\n"
		}
	}
	return packages
}

// lacks returns the keys of the wanted dependencies that are missing. It reports
// whether those are the only difference, with the tables that hold them and comments.
func (f format) lacks(have, want facts) (missing []string, ok bool) {
	for key := range want {
		if have[key] == "" && f.packageOf(key) != "" {
			missing = append(missing, key)
		}
	}
	rest := maps.Clone(want)
	maps.DeleteFunc(rest, func(key, _ string) bool {
		isWithin := func(added string) bool { return strings.HasPrefix(added+"\t", key+"\t") }
		return have[key] == "" && (strings.HasPrefix(key, "#") || slices.ContainsFunc(missing, isWithin))
	})
	return missing, have != nil && maps.Equal(have, rest)
}

// losesLayout reports whether their side rewrote or moved a line, other than to add a dependency, and that is undone.
func losesLayout(c *git.Conflicted, joined string, added []string) bool {
	bare := func(s string) string { return "\n" + strings.ReplaceAll(s, ",", "") }
	for _, h := range c.Hunks {
		rest := bare(joined)
		for _, line := range h.Theirs {
			isNamed := func(key string) bool { return strings.Contains(line, firstWord().FindString(lastPart(key))) }
			weRewrote := slices.Contains(h.Base, line) && !strings.Contains(bare(joined), bare(line))
			if _, after, found := strings.Cut(rest, bare(line)); found {
				rest = "\n" + after
			} else if !weRewrote && !slices.ContainsFunc(added, isNamed) {
				return true
			}
		}
	}
	return false
}

func lastPart(key string) string { return key[strings.LastIndex(key, "\t")+1:] }
