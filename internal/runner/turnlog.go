package runner

import (
	"bytes"
	"encoding/json"
	"time"

	"ralph/internal/agent"
	"ralph/internal/mask"
	"ralph/internal/text"
	"ralph/internal/work"
)

const (
	turnLogHead    = maxLog * 3 / 4
	turnLogTail    = maxLog / 16 // before encoding
	maxLoggedInput = 1 << 20
	entryOverhead  = 80 // the time and the keys
)

// Entry is one line of a turn's log: first the prompt, then events, and last
// the outcome with the time that the turn took. Lines with Progress are not for showing.
type Entry struct {
	Time time.Time `json:"time"`
	agent.Event
	Prompt  string        `json:"prompt,omitempty"`
	Outcome *work.Outcome `json:"outcome,omitempty"`
	Took    time.Duration `json:"took_ns,omitempty"`

	Progress *agent.Progress `json:"progress,omitempty"`
}

// A turnLog writes events as they come until it is nearly full, and from then
// on holds the latest back for the end.
type turnLog struct {
	logFile
	line     bytes.Buffer // used again for each entry
	held     []Entry
	heldSize int
	dropped  int
	noted    agent.Progress
}

// Record keeps the log of a turn, wherever it runs. Take does the turn, and logs its events.
func Record(t Turn, take func(log func(agent.Event)) work.Outcome) work.Outcome {
	return record(t, func(log *turnLog) work.Outcome { return take(log.event) })
}

func record(t Turn, take func(*turnLog) work.Outcome) work.Outcome {
	started := time.Now()
	log := &turnLog{logFile: openLog(t.Log)}
	log.add(Entry{Time: started, Prompt: text.Head(text.Clean(mask.Text(t.Request.Prompt)), maxLoggedInput)})
	outcome := take(log)
	log.close(outcome, time.Since(started))
	return outcome
}

func (l *turnLog) event(e agent.Event) {
	entry := Entry{Time: time.Now(), Event: e}
	if l.size < turnLogHead {
		l.add(entry)
		return
	}
	if l.held == nil {
		l.add(Entry{Time: entry.Time, Event: notice("the log is full; the last events will follow when the turn ends")})
	}
	l.held = append(l.held, entry)
	l.heldSize += entry.size()
	for l.heldSize > turnLogTail {
		l.heldSize -= l.held[0].size()
		l.held[0] = Entry{} // or the array would keep its text
		l.held = l.held[1:]
		l.dropped++
	}
}

// progress notes a change in the conversation's id or the usage, for Recover.
func (l *turnLog) progress(p agent.Progress) {
	changed := p.Session != l.noted.Session || p.Usage != l.noted.Usage
	if changed && l.size < maxLog-turnLogTail {
		l.noted = p
		l.add(Entry{Time: time.Now(), Progress: &p})
	}
}

func (l *turnLog) close(outcome work.Outcome, took time.Duration) {
	if l.dropped > 0 {
		l.add(Entry{Time: l.held[0].Time, Event: notice(text.Count(l.dropped, "event") + " left out")})
	}
	for _, entry := range l.held {
		l.add(entry)
	}
	l.add(Entry{Time: time.Now(), Outcome: &outcome, Took: took})
	_ = l.file.Close()
}

func notice(message string) agent.Event { return agent.Event{Kind: agent.Notice, Text: message} }

func (l *turnLog) add(entry Entry) {
	entry.Event = entry.Clean()
	if l.line.Reset(); json.NewEncoder(&l.line).Encode(entry) == nil {
		l.write(l.line.Bytes())
	}
}

func (e Entry) size() int {
	return entryOverhead + len(e.Text) + len(e.Tool)
}
