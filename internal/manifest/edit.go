package manifest

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tidwall/gjson"

	"ralph/internal/text"
)

// entry is where a text has a key with its value, an element of a list, or a whole TOML table.
type entry struct {
	parent, key string
	start, end  int
	comma       string // what must come between it and the next
}

const amongTables = "[]" // the parent of TOML's tables

func locateJSON(whole string) (entries []entry) {
	var walk func(parent string, object gjson.Result)
	walk = func(parent string, object gjson.Result) {
		for name, value := range object.ForEach {
			key := parent + "\t" + name.Str
			entries = append(entries, entry{parent, key, name.Index, value.Index + len(value.Raw), ","})
			if value.IsObject() {
				walk(key, value)
			}
		}
	}
	walk("", gjson.Parse(whole))
	return entries
}

func locateTOML(whole string) (entries []entry) {
	var p unstable.Parser
	tableKey, table := "", -1
	for p.Reset([]byte(whole)); p.NextExpression(); {
		node, key, at := p.Expression(), "", 0
		for parts := node.Key(); parts.Next(); {
			key, at = key+"\t"+string(parts.Node().Data), int(parts.Node().Raw.Offset)
		}
		if node.Kind != unstable.KeyValue {
			start, end := lineStart(whole, at), at+strings.IndexAny(whole[at:]+"\n", "\r\n")
			tableKey, table, entries = key, len(entries), append(entries, entry{amongTables, key, start, end, ""})
			continue
		}
		start, end := int(node.Raw.Offset), int(node.Raw.Offset+node.Raw.Length)
		if entries = append(entries, entry{tableKey, tableKey + key, start, end, ""}); table >= 0 {
			entries[table].end = end
		}
		for elements := node.Value().Children(); elements.Next(); {
			if e := elements.Node(); e.Kind == unstable.String {
				start, end, list := int(e.Raw.Offset), int(e.Raw.Offset+e.Raw.Length), tableKey+key
				entries = append(entries, entry{list, list + "\t" + string(e.Data), start, end, ","})
			}
		}
	}
	return entries
}

// editor copies entries between two texts of one format.
type editor struct {
	locate func(whole string) []entry
	order  func(a, b string) int
}

func index(entries []entry, key string) int {
	return slices.IndexFunc(entries, func(e entry) bool { return e.key == key })
}

func (ed editor) add(into, from string) string {
	ours, theirs := ed.locate(into), ed.locate(from)
	for i, e := range theirs {
		if index(ours, e.key) >= 0 {
			continue
		}
		siblings := slices.DeleteFunc(slices.Clone(ours), func(s entry) bool { return s.parent != e.parent })
		// It follows the entry that it did on its side, and those of our additions there that sort first.
		at := 0
		for _, earlier := range theirs[:i] {
			at = max(at, index(siblings, earlier.key)+1)
		}
		for at < len(siblings) && index(theirs, siblings[at].key) < 0 &&
			ed.order(lastPart(siblings[at].key), lastPart(e.key)) < 0 {
			at++
		}
		if len(siblings) > 0 {
			into = insert(into, siblings[max(at-1, 0)], at > 0, from, e)
		} else if empty, full := index(ours, e.parent), index(theirs, e.parent); empty >= 0 && full >= 0 {
			into = into[:ours[empty].start] + from[theirs[full].start:theirs[full].end] + into[ours[empty].end:]
		}
		ours = ed.locate(into)
	}
	return into
}

// insert puts an entry of one text before or after an entry of another.
func insert(into string, beside entry, after bool, from string, e entry) string {
	body := from[e.start:e.end]
	above, comma, rest, ownsLines := surroundings(into, beside, from)
	lead, _, trail, hasLines := surroundings(from, e, into)
	switch {
	case !ownsLines && after:
		return into[:beside.end] + e.comma + " " + body + into[beside.end:]
	case !ownsLines:
		return into[:beside.start] + body + e.comma + " " + into[beside.start:]
	case !hasLines:
		lead, trail = into[lineStart(into, beside.start):beside.start], rest[len(strings.TrimRight(rest, "\r\n")):]
	}
	if after {
		return into[:beside.end] + e.comma + rest + lead + body + comma + trail + into[beside.end+len(comma+rest):]
	}
	at := beside.start - len(above)
	return into[:at] + lead + body + e.comma + trail + into[at:]
}

var restOfLine = text.Regexp(`^([ \t]*,)?([ \t]*(#.*)?\r?\n)`)

// surroundings returns what goes with an entry that has its lines to itself. Before it, that is
// the comments which the other text lacks, and the blank lines that set off a table.
func surroundings(whole string, e entry, other string) (lead, comma, trail string, ownsLines bool) {
	start, rest := lineStart(whole, e.start), restOfLine().FindStringSubmatch(whole[e.end:])
	if rest == nil || strings.TrimSpace(whole[start:e.start]) != "" {
		return "", "", "", false
	}
	for ; start > 0; start = lineStart(whole, start-1) {
		line := whole[lineStart(whole, start-1):start]
		isNewComment := strings.HasPrefix(strings.TrimSpace(line), "#") && !strings.Contains(other, line)
		if !isNewComment && (e.parent != amongTables || strings.TrimSpace(line) != "") {
			break
		}
	}
	return whole[start:e.start], rest[1], rest[2], true
}

func lineStart(whole string, at int) int { return strings.LastIndex(whole[:at], "\n") + 1 }
