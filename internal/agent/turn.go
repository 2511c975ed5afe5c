package agent

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"ralph/internal/agent/linebuf"
	"ralph/internal/mask"
	"ralph/internal/proc"
	"ralph/internal/text"
	"ralph/internal/work"
)

const (
	maxText      = 32 << 10 // of an outcome's text
	maxError     = 2 << 10
	maxOpenTools = 256
)

// A turn gathers what a decoder learns from an agent's output.
type turn struct {
	request Request
	dir     string
	emit    func(Event)
	noise   []string
	input   chan []byte // for the agent's stdin
	close   func()      // frees what the decoder holds, or nil
	started time.Time

	// Output is masked once it is decoded, which undoes escapes and joins pieces, and before it is cut.
	said, noticed mask.Stream

	session string
	named   string // the session's id, where ralph gives it one
	usage   work.Usage
	windows work.Windows
	words   proc.Tail         // the latest message
	stream  *linebuf.Writer   // of a message that is arriving in pieces, or nil
	tools   map[string]string // the names of the running tools, by call id

	began      bool        // the agent got as far as opening a conversation
	conclusion *conclusion // from the terminal event
	retrying   *conclusion // what the agent is trying again after, until its model answers
	goesOn     bool        // work in the background will wake the agent, whatever result it has given
	waits      bool        // some of that has no process: a sub-agent, or a time to wake up
}

// say records a whole message.
func (t *turn) say(message string) {
	if strings.TrimSpace(message) != "" {
		t.endMessage()
		t.setWords(message)
		t.report(Say, message)
	}
}

// sayPart records a piece of a message, which is shown line by line.
func (t *turn) sayPart(piece string) {
	if t.stream == nil {
		t.stream = plainLines(t, Say)
		t.setWords("")
	}
	_, _ = t.words.Write([]byte(piece))
	_, _ = t.stream.Write([]byte(piece))
}

func (t *turn) endMessage() {
	if t.stream != nil {
		t.stream.Flush()
		t.stream = nil
	}
}

func (t *turn) setWords(words string) {
	t.words = proc.Tail{Limit: 2 * maxText}
	_, _ = t.words.Write([]byte(words))
}

func (t *turn) startTool(id, name, gist string) {
	t.endMessage()
	name = text.Line(name, maxGist)
	if len(t.tools) < maxOpenTools {
		t.tools[id] = name
	}
	gist = mask.Output(gist)
	gist = strings.ReplaceAll(gist[:min(len(gist), maxEventText)], t.dir+"/", "")
	t.emit(Event{Kind: ToolStart, Tool: name, Text: text.Line(gist, maxGist)})
}

// endTool takes an empty failure for a tool that worked.
func (t *turn) endTool(id, failure string) {
	if name, running := t.tools[id]; running {
		delete(t.tools, id)
		t.emit(Event{Kind: ToolEnd, Tool: name, Text: text.Line(mask.Output(failure), maxGist)})
	}
}

// failureIf gives endTool's argument for a tool that may not have said why it failed.
func failureIf(failed bool, why string) string {
	if !failed {
		return ""
	}
	return cmp.Or(why, "failed")
}

func (t *turn) notice(message string) {
	t.report(Notice, message)
}

func (t *turn) report(kind Kind, message string) {
	message = strings.TrimRight(message, " \t\r\n")
	has := func(noise string) bool { return strings.Contains(message, noise) }
	if message == "" || kind == Notice && slices.ContainsFunc(t.noise, has) {
		return
	}
	stream := &t.noticed
	if kind == Say {
		stream = &t.said
	}
	t.emit(Event{Kind: kind, Text: text.Head(stream.Mask(message), maxEventText)})
}

// plainLines reports each line as an event.
func plainLines(t *turn, kind Kind) *linebuf.Writer {
	return linebuf.Plain(func(lines []byte) { t.reportLines(kind, lines) })
}

// jsonLines decodes each line that is a JSON object, and reports the others as notices.
func jsonLines[M any](t *turn, handle func(*M)) *linebuf.Writer {
	return linebuf.JSON(handle, func(lines []byte) { t.reportLines(Notice, lines) })
}

// reportLines makes an event of each line, or in a flood of each few kilobytes.
func (t *turn) reportLines(kind Kind, lines []byte) {
	flood := len(lines) > maxEventText/2
	for len(lines) > 0 {
		end := 0
		if flood {
			end = bytes.LastIndexByte(lines[:min(len(lines), maxEventText)], '\n') + 1
		}
		if end == 0 {
			line, _, _ := bytes.Cut(lines, []byte("\n"))
			end = min(len(line)+1, len(lines))
		}
		t.report(kind, string(lines[:end]))
		lines = lines[end:]
	}
}

// finish records a terminal event that reports success.
func (t *turn) finish() {
	t.conclusion = &conclusion{ending: work.Finished}
	t.retrying = nil
}

// retry notes a refusal after which the agent tries again. With no credit that is no use.
func (t *turn) retry(v *conclusion) {
	t.retrying = v
	if v.ending == work.NoCredit {
		t.conclusion = v
	}
}

// setTokens takes the running totals of the conversation. What the turn's own events added up to is the least it used.
func (t *turn) setTokens(total work.Usage) {
	before := t.spentBefore()
	t.countAtLeast(work.Usage{Input: since(total.Input, before.Input), Output: since(total.Output, before.Output)})
}

// countAtLeast takes a second account of the turn's tokens. Each may miss some.
func (t *turn) countAtLeast(used work.Usage) {
	t.usage.Input, t.usage.Output = max(t.usage.Input, used.Input), max(t.usage.Output, used.Output)
}

// spentBefore is the part of a running total that earlier turns account for.
func (t *turn) spentBefore() work.Usage {
	if t.request.Session == "" || t.session != t.request.Session {
		return work.Usage{}
	}
	return t.request.Spent
}

// setCost takes the running total of the conversation, or nil if it is not known.
func (t *turn) setCost(total *float64) {
	t.usage.Cost = nil
	if total != nil {
		t.usage.Cost = knownCost(since(*total, orZero(t.spentBefore().Cost)))
	}
}

// since takes what was spent before from a running total. A total below that
// shows that the agent started counting afresh.
func since[N int64 | float64](total, before N) N {
	if total < before {
		return total
	}
	return total - before
}

// knownCost is for agents that report 0 when they have no price for a model.
func knownCost(cost float64) *float64 {
	if cost <= 0 {
		return nil
	}
	return &cost
}
