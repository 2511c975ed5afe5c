package records

import (
	"database/sql"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph/internal/work"

	"github.com/tidwall/gjson"
	_ "modernc.org/sqlite" // the driver
)

// Codex adds up the answers that a thread and its sub-agents have had since a time.
func Codex(home, thread string, since time.Time) (used work.Usage) {
	paths := writtenSince(since, home, "sessions/*/*/*/rollout-*.jsonl")
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Count(b, thread) - strings.Count(a, thread) })
	family, inherited := []string{thread}, map[string]bool{}
	for _, path := range paths { // parents come first, as a name starts with its time
		var header gjson.Result
		seen := map[string]bool{} // a total is repeated with each change to the limits
		for line := range lines(path) {
			if !header.Exists() {
				header = line.Get("payload")
				id, parent := header.Get("id").Str, header.Get("source.subagent.thread_spawn.parent_thread_id").Str
				if id != thread && !slices.Contains(family, parent) {
					break
				}
				family = append(family, id)
			}
			if line.Get("payload.type").Str != "token_count" {
				continue
			}
			total, last := line.Get("payload.info.total_token_usage").Raw, line.Get("payload.info.last_token_usage")
			copied := header.Get("forked_from_id").Str != "" && inherited[total]
			if !seen[total] && !copied && !line.Get("timestamp").Time().Before(since) {
				used.Input += last.Get("input_tokens").Int()
				used.Output += last.Get("output_tokens").Int()
			}
			seen[total], inherited[total] = true, true
		}
	}
	return used
}

// Gemini adds up the answers that a session and its sub-agents have had since a time.
func Gemini(home, session string, since time.Time) (used work.Usage) {
	seen := map[string]bool{} // a message is written again with its tools' results
	own := "tmp/*/chats/session-*-" + session[:min(len(session), 8)] + ".jsonl"
	subagents := "tmp/*/chats/" + session + "/*.jsonl"
	for _, path := range append(writtenSince(since, home, own), writtenSince(since, home, subagents)...) {
		for line := range lines(path) {
			id, tokens := line.Get("id").Str, line.Get("tokens")
			if tokens.IsObject() && !seen[id] && !line.Get("timestamp").Time().Before(since) {
				seen[id] = true
				used.Input += tokens.Get("input").Int()
				used.Output += tokens.Get("output").Int() + tokens.Get("thoughts").Int()
			}
		}
	}
	return used
}

// Qwen adds up the answers that a session and its sub-agents have had since a time.
func Qwen(home, session string, since time.Time) (used work.Usage) {
	for _, path := range writtenSince(since, home, "projects/*/chats/"+session+".jsonl") {
		for line := range lines(path) {
			event := line.Get("systemPayload.uiEvent")
			if event.Get(`event\.name`).Str == "qwen-code.api_response" && !line.Get("timestamp").Time().Before(since) {
				used.Input += event.Get("input_token_count").Int()
				used.Output += event.Get("output_token_count").Int()
			}
		}
	}
	return used
}

// Copilot reads the totals of a conversation from the file of --usage-output-file.
func Copilot(path string) (used work.Usage) {
	f, err := open(path)
	if err != nil {
		return used
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, longestLine))
	for _, model := range gjson.GetBytes(data, "modelMetrics").Map() {
		used.Input += model.Get("usage.inputTokens").Int()
		used.Output += model.Get("usage.outputTokens").Int()
	}
	return used
}

const opencodeQuery = `
WITH RECURSIVE below(id) AS (
	SELECT id FROM session WHERE parent_id = ?
	UNION SELECT session.id FROM session JOIN below ON session.parent_id = below.id)
SELECT total(data ->> '$.tokens.input') + total(data ->> '$.tokens.cache.read') +
		total(data ->> '$.tokens.cache.write'),
	total(data ->> '$.tokens.output') + total(data ->> '$.tokens.reasoning'), total(data ->> '$.cost')
FROM message WHERE session_id IN below AND time_created >= ?`

// OpencodeSubagents adds up what the sub-agents of a session have used since a time.
func OpencodeSubagents(dataDir, session string, since time.Time) (used work.Usage) {
	file := url.URL{Scheme: "file", Path: filepath.Join(dataDir, "opencode.db")}
	db, err := sql.Open("sqlite", file.String()+"?mode=ro&_pragma=busy_timeout(2000)")
	if err != nil {
		return used
	}
	defer db.Close()
	var input, output, cost float64
	_ = db.QueryRow(opencodeQuery, session, since.UnixMilli()).Scan(&input, &output, &cost)
	used.Input, used.Output = int64(input), int64(output)
	if cost > 0 {
		used.Cost = &cost
	}
	return used
}
