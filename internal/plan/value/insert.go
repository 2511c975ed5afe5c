package value

import (
	"fmt"
	"slices"
	"strings"

	"ralph/internal/plan/textfile"
)

// Precede adds records, each of keys and values given in turn, ahead of one that is in a list, and laid out like it.
// It returns nil for a YAML record that does not start on the line of its dash.
func (v *Value) Precede(records ...[]any) []textfile.Splice {
	var out strings.Builder
	if v.To != 0 {
		before := v.File.Text[:v.From]
		for _, pairs := range records {
			out.WriteString(v.Record(pairs...) + "," + before[len(strings.TrimRight(before, jsonSpace)):])
		}
		return []textfile.Splice{textfile.Insert(v.From, out.String())}
	}
	start, _ := v.File.LineAround(v.From)
	dash := v.File.Text[start:v.From]
	if strings.TrimSpace(dash) != "-" {
		return nil
	}
	for _, pairs := range records {
		margin := dash
		for pair := range slices.Chunk(pairs, 2) {
			fmt.Fprintf(&out, "%s%s: %s%s", margin, pair[0], literal(pair[1]), v.File.EOL())
			margin = strings.Repeat(" ", len(dash))
		}
	}
	return []textfile.Splice{textfile.Insert(start, out.String())}
}

// Extend gives a JSON object a list of records under a key that it lacks, or under which it has an empty list.
func (v *Value) Extend(key string, records ...[]any) textfile.Splice {
	margin, gap, step := "", v.gap(), ""
	if strings.ContainsAny(gap, "\r\n") { // its closing brace is one step further out than its keys
		closing := v.File.Text[v.Items[len(v.Items)-1].To : v.To-1]
		margin, step = gap, strings.TrimPrefix(gap, closing)
	}
	var items []string
	for _, pairs := range records {
		items = append(items, margin+step+strings.ReplaceAll(v.Record(pairs...), "\n", "\n"+step+step))
	}
	return v.Set(key, "["+strings.Join(items, ",")+margin+"]")
}
