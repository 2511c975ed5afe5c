package parts

import (
	"slices"
	"strings"

	"ralph/internal/plan/format"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
)

// nativeWays give the parts the task's settings but not its checks, and have it need the last of them.
func (s split) nativeWays() (ways []way) {
	o := outline.Parse(s.File, textfile.SplitLines(s.Text))
	at := slices.IndexFunc(o.Items, func(it outline.Item) bool { return o.Number(it.First) == s.whole.Line })
	if at < 0 {
		return nil
	}
	w, item := s.whole, o.Items[at]
	part := graph.Task{Gate: w.Gate, Allow: w.Allow, Agent: w.Agent, Model: w.Model, BestOf: w.BestOf}
	write := func(statesNeeds bool) textfile.Splice {
		var lines []string
		for i, id := range s.ids {
			if part.Needs = nil; statesNeeds && i > 0 {
				part.Needs = s.ids[i-1 : i]
			} else if statesNeeds {
				part.Needs = w.Needs
			}
			lines = append(lines, o.RenderLike(item.Box, id+": "+s.titles[i], "", format.SettingLines(part))...)
		}
		return textfile.Insert(o.Lines[item.First].Start, strings.Join(lines, s.EOL())+s.EOL())
	}
	for _, needs := range waysToNeed(o, item, s.ids[len(s.ids)-1], s.EOL()) {
		ways = append(ways, append(needs, write(true)))
	}
	// In a plain checklist, the first line of needs would make tasks of its criteria. There the order has to do.
	return append(ways, way{write(false)})
}

// waysToNeed returns the changes that could give a task another need, and leave its description as it is.
func waysToNeed(o *outline.Outline, it outline.Item, need, eol string) (ways []way) {
	var rewrites way
	for i := it.First + 1; i < it.End; i++ {
		line := o.Lines[i]
		if key, value := format.CutSetting(line.Text); key == "needs" && o.Places[i] == outline.InProse {
			from := strings.LastIndex(line.Text, value)
			rewrites = append(rewrites, line.Replace(from, from+len(value), need))
		}
	}
	if rewrites != nil {
		return []way{rewrites}
	}
	added := eol + o.RenderLike(it.Box, "", "", format.SettingLines(graph.Task{Needs: []string{need}}))[1]
	for _, line := range []textfile.Line{o.Lines[it.End-1], o.Lines[it.First]} {
		ways = append(ways, way{textfile.Insert(line.Start+len(line.Text), added)})
	}
	return ways
}
