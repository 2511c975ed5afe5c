package runner

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"ralph/internal/agent"
	"ralph/internal/mask"
	"ralph/internal/text"
	"ralph/internal/wake"
	"ralph/internal/work"
)

const (
	turnLogHead    = maxLog * 3 / 4
	turnLogTail    = maxLog / 16 // before encoding
	maxLoggedInput = 1 << 20
	entryOverhead  = 80 // the time and the keys
	followInterval = 100 * time.Millisecond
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
	started, log := time.Now(), &turnLog{logFile: openLog(t.Log)}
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
	for l.heldSize += entry.size(); l.heldSize > turnLogTail; l.held = l.held[1:] {
		l.heldSize -= l.held[0].size()
		l.held[0] = Entry{} // or the array would keep its text
		l.dropped++
	}
}

// progress notes a change in the conversation's id or the usage, for Recover.
func (l *turnLog) progress(p agent.Progress) {
	if (p.Session != l.noted.Session || p.Usage != l.noted.Usage) && l.size < maxLog-turnLogTail {
		l.noted = p
		l.add(Entry{Time: time.Now(), Progress: &p})
	}
}

// Recover returns the conversation and the usage of a step that died with ralph, as far as its log shows them.
func Recover(path string) (session string, used work.Usage) {
	var latest agent.Progress
	ended := false
	r := &logReader{path: path}
	defer func() { _ = r.file.Close() }()
	_, _ = r.readOn(func(e Entry) { // with no log, nothing is known
		if ended = e.Outcome != nil; ended {
			session, used, latest = e.Outcome.Session, used.Plus(e.Outcome.Usage), agent.Progress{}
		} else if e.Progress != nil {
			session, latest = e.Progress.Session, *e.Progress
		}
	})
	used = used.Plus(latest.Used())
	used.Partial = used.Partial || !ended // a request may have been under way
	return session, used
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

// ReadLog calls each for the entries of a turn's log. With a nil follow it stops
// at the end of the file. Otherwise it waits for the file and for more entries,
// until the outcome or until follow returns false.
func ReadLog(ctx context.Context, path string, follow func() bool, each func(Entry)) error {
	r := &logReader{path: path}
	defer func() { _ = r.file.Close() }()
	for {
		// Asking first means that what the turn wrote last is still read.
		live := follow != nil && follow()
		ended, err := r.readOn(func(e Entry) {
			if e.Progress == nil {
				each(e)
			}
		})
		if ended || !live || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := wake.Sleep(ctx, followInterval); err != nil {
			return err
		}
	}
}

type logReader struct {
	path    string
	file    *os.File
	lines   *bufio.Reader
	partial []byte // a line that is still being written
}

// readOn reads what has been added, and reports whether an outcome came last.
func (r *logReader) readOn(each func(Entry)) (ended bool, err error) {
	if r.file == nil {
		if r.file, err = os.Open(r.path); err != nil {
			return false, err
		}
		r.lines = bufio.NewReader(r.file)
	}
	for {
		line, err := r.lines.ReadBytes('\n')
		r.partial = append(r.partial, line...)
		if errors.Is(err, io.EOF) {
			return ended, nil
		} else if err != nil {
			return false, err
		}
		// A full disk or a crash may have torn a line.
		if entry := (Entry{}); json.Unmarshal(r.partial, &entry) == nil {
			each(entry)
			ended = entry.Outcome != nil
		}
		r.partial = r.partial[:0]
	}
}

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
