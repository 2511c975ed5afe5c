package delegate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// pollEvery covers file systems that have no events, or that silently drop them.
const pollEvery = 250 * time.Millisecond

// malformedFor is how long a bad answer must stay unchanged before it is taken
// to be wrong, and not half written.
var malformedFor = 10 * time.Second

// Request is a Question as its file has it.
type Request struct {
	Type string `json:"type"`
	Question
	Timestamp string   `json:"timestamp"`
	Metadata  Metadata `json:"metadata"`
}

// Metadata says where to work and where to answer.
type Metadata struct {
	Delegator    string `json:"delegator"`
	Mode         string `json:"mode"`
	Workspace    string `json:"workspace"`
	RequestFile  string `json:"request_file"` // relative to the checkout, as is the next
	ResponseFile string `json:"response_file"`
}

// Pending is a request that this process waits on.
type Pending struct {
	folder  Folder
	id      string
	request []byte
	lock    *os.File
}

// Post writes a request.
func (f Folder) Post(q Question) (*Pending, error) {
	request := Request{typeFile, q, time.Now().UTC().Format(time.RFC3339),
		Metadata{"ralph", "file_based_delegation", q.Workspace, f.requestFile(q.ID), f.responseFile(q.ID)}}
	request.Workspace = ""
	p := &Pending{folder: f, id: q.ID, request: encode(request, "  ")}
	return p, p.publish()
}

func (p *Pending) publish() (err error) {
	p.Leave()
	if err = p.folder.create(); err == nil {
		p.lock, err = p.folder.publish(p.File(), p.request)
	}
	return err
}

// Resume takes over the request of a process that died. It reports whether the
// request or its answer is still there.
func (f Folder) Resume(id string) (p *Pending, found bool) {
	p = &Pending{folder: f, id: id}
	if p.lock, _ = f.open(p.File()); p.lock != nil {
		_ = syscall.Flock(int(p.lock.Fd()), syscall.LOCK_EX)
		p.request, _ = readMessage(p.lock)
	}
	return p, p.lock != nil || f.has(f.responseFile(id))
}

// File is the request's path from the top of the checkout.
func (p *Pending) File() string { return p.folder.requestFile(p.id) }

// Await returns the answer, or else ctx's cause. An answer that is there is used
// even if ctx has ended, and one that stays malformed becomes its Error.
func (p *Pending) Await(ctx context.Context) (Answer, error) {
	var events <-chan fsnotify.Event
	if watcher, err := fsnotify.NewWatcher(); err == nil {
		defer func() { go func() { _ = watcher.Close() }() }() // the kernel takes many milliseconds over it
		_ = watcher.Add(p.folder.abs(p.folder.Dir()))
		events = watcher.Events
	}
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()

	response := p.folder.responseFile(p.id)
	var seen []byte
	for unchangedSince := time.Now(); ; {
		over := ctx.Err() != nil
		answer, data, fault := p.folder.answer(p.id)
		missing := errors.Is(fault, fs.ErrNotExist)
		if missing || !bytes.Equal(data, seen) {
			seen, unchangedSince = data, time.Now()
		}
		switch {
		case fault == nil:
			return answer, nil
		case time.Since(unchangedSince) >= malformedFor:
			return Answer{Error: fmt.Sprintf("%s is malformed: %v", response, fault)}, nil
		case over && missing:
			return Answer{}, context.Cause(ctx)
		case over:
			return Answer{}, fmt.Errorf("%w; %s is malformed: %w", context.Cause(ctx), response, fault)
		case p.request != nil && !p.folder.has(p.folder.Dir()): // git clean takes it
			_ = p.publish() // or at the next look
		}
		select {
		case <-events:
		case <-poll.C:
		case <-ctx.Done():
		}
	}
}

// Remove deletes the request and its answer.
func (p *Pending) Remove() {
	// In this order an answered request never looks open. Sweep takes what stays.
	_ = os.Remove(p.folder.abs(p.File()))
	_ = os.Remove(p.folder.abs(p.folder.responseFile(p.id)))
	p.Leave()
}

// Leave stops waiting, and keeps the files.
func (p *Pending) Leave() { _ = p.lock.Close() }
