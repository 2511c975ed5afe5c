package runner

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"

	"ralph/internal/agent"
)

// LatestEvent returns the last thing that a turn's log has its agent say or start, or nil.
func LatestEvent(path string) *agent.Event {
	const lookBack = 32 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	end := make([]byte, min(info.Size(), lookBack))
	n, _ := file.ReadAt(end, info.Size()-int64(len(end))) // a line that is cut does not parse
	for _, line := range slices.Backward(bytes.Split(end[:n], []byte("\n"))) {
		if entry := (Entry{}); json.Unmarshal(line, &entry) == nil && entry.Kind != "" && entry.Kind != agent.ToolEnd {
			return &entry.Event
		}
	}
	return nil
}
