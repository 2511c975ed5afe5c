package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"ralph/internal/text"
)

// Protocol changes whenever a build, its bridge and its workers could no longer
// understand each other.
const Protocol = 1

// Job is a turn, a review or a run of the checks, as Temporal knows it.
type Job struct {
	Protocol int           `json:"protocol"`
	ID       string        `json:"id"`              // unique in the fleet, and safe in a ref
	Agent    string        `json:"agent,omitempty"` // "" for checks
	Order    string        `json:"order,omitempty"` // its message
	Lease    time.Duration `json:"lease"`           // the silence after which a worker is given up on
}

const slowestBeat = 5 * time.Second

// Beat is the time between heartbeats, which bring live events out and a
// cancellation in. A longer lease slows them, to spare a large fleet's server.
func (j Job) Beat() time.Duration { return min(max(j.Lease/60, time.Second), slowestBeat) }

// Refs is where jobs have their refs on the remote.
const Refs = "refs/ralph/fleet/"

// OrderRef holds the job's order.
func (j Job) OrderRef() string { return Refs + j.ID + "/order" }

// LeaseRef holds what is done under one lease. No other lease writes to it.
func (j Job) LeaseRef(token int) string { return Refs + j.ID + "/" + strconv.Itoa(token) }

// Lease is one worker's right to a job.
type Lease struct {
	Job
	Token int     `json:"token"`         // greater than that of every earlier lease
	From  Receipt `json:"from,omitzero"` // the last snapshot, if an earlier lease made one
}

// Receipt says that a report is on the remote.
type Receipt struct {
	Token  int    `json:"token"`
	Commit string `json:"parcel"`
}

// Progress is a worker's heartbeat.
type Progress struct {
	Worker string         `json:"worker"`
	Inbox  string         `json:"inbox"` // the queue that reaches just that worker's process
	Token  int            `json:"token"`
	Saved  Receipt        `json:"saved,omitzero"`
	Live   Sealed[Window] `json:"live,omitempty"`
}

// Result is how a lease, or a whole job, ended. A lease that is not Done and has
// no Error was handed back, for another worker to take.
type Result struct {
	Worker string         `json:"worker,omitempty"`
	Done   bool           `json:"done,omitempty"`
	Saved  Receipt        `json:"saved,omitzero"`
	Error  string         `json:"error,omitempty"`
	Output Sealed[string] `json:"output,omitempty"` // of the command that the Error is about
}

// The causes for which a worker ends a job early.
var (
	ErrCancelled = errors.New("the build cancelled it")
	ErrLeaving   = errors.New("this worker is shutting down")
	ErrLost      = errors.New("its lease is lost")
)

// Offer is what a worker says that it can do.
type Offer struct {
	Name       string   `json:"name"`
	Agents     []string `json:"agents,omitempty"`
	Slots      int      `json:"slots,omitempty"`
	CheckSlots int      `json:"check_slots,omitempty"`
}

// Capacity is all but the name, in words.
func (o Offer) Capacity() string {
	return fmt.Sprintf("%s (%s) and %s at once", text.Count(o.Slots, "turn"),
		cmp.Or(strings.Join(o.Agents, ", "), "no agent"), text.Count(o.CheckSlots, "check"))
}

// Awaited says what a job with no worker waits for.
func Awaited(agent string) string {
	if agent == "" {
		return "no worker is free to run checks"
	}
	return "no free worker has the agent " + agent
}
