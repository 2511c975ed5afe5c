package parts

import (
	"encoding/json"
	"strconv"
	"strings"

	"ralph/internal/plan/format"
	"ralph/internal/plan/value"
)

// recordWays write the parts in JSON or YAML, with the keys that the plan's own tool needs to take them in order.
func (s split) recordWays() []way {
	whole := s.whole.Record
	var records [][]any
	for i := range s.ids {
		records = append(records, s.record(whole, i))
	}
	if s.Format == format.Taskmaster {
		return []way{{whole.Extend("subtasks", records...)}}
	}
	return []way{whole.Precede(records...)}
}

func (s split) record(whole *value.Value, i int) []any {
	id, title, about := s.ids[i], s.titles[i], "A part of "+s.whole.ID+"."
	none := []string{}
	switch s.Format {
	case "ralphy":
		return []any{"title", id + ": " + title, "completed", false}
	case "cursor":
		return []any{"id", id, "content", title, "status", "pending"}
	case "subtasks":
		return []any{"id", id, "title", title, "description", about, "done", false, "acceptanceCriteria", none,
			"filesToRead", none}
	case format.Taskmaster:
		needs := []json.Number{}
		if i > 0 {
			needs = append(needs, lastNumber(s.ids[i-1]))
		}
		return []any{"id", lastNumber(id), "title", title, "description", about, "dependencies", needs, "details", "",
			"status", "pending", format.PartKey, true}
	}
	pairs := []any{"id", id, "title", title, "description", about, "acceptanceCriteria", none}
	if s.Format == "features" {
		pairs = []any{"id", id, "title", title, "description", title, "steps", none}
	}
	if priority, err := strconv.Atoi(whole.Get("priority").Str()); err == nil {
		pairs = append(pairs, "priority", priority)
	}
	if needs := whole.Get("dependsOn").IDs(); needs != nil {
		if i > 0 {
			needs = s.ids[i-1 : i]
		}
		pairs = append(pairs, "dependsOn", needs)
	}
	return append(pairs, "passes", false)
}

func lastNumber(id string) json.Number { return json.Number(id[strings.LastIndexByte(id, '.')+1:]) }
