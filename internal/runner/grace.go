package runner

import (
	"time"

	"ralph/internal/agent"
	"ralph/internal/proc"
)

// glance is how much of a grace period each look at the agent's processes stands for.
const glance = 500 * time.Millisecond

// glanceEvery is glance, but for tests.
var glanceEvery = glance

// A grace tells an agent that hangs after its terminal event from one that still works.
type grace struct {
	C <-chan time.Time // nil unless the agent has given a result

	began         time.Time
	waited, quiet time.Duration
	cpu           time.Duration
}

func newGrace() grace { return grace{C: time.After(glanceEvery), began: time.Now()} }

// over reports whether the agent has shown no sign of work for the whole of its period.
// One that failed gets no more than that: a server that it left would only delay the fallback.
func (g *grace) over(x *agent.Exchange, now proc.Activity) bool {
	const readLate = 2 * time.Second // a hook may start before ralph has read the result
	// An older process that the agent has not announced is a server, such as an MCP tool, and would never end.
	hook := now.Detached.After(g.began) || x.HooksAtExit() && now.Newest.After(g.began.Add(-readLate))
	computes := now.CPU-g.cpu > glance/10 // an idle claude uses a hundredth of a core
	_, _, retries := x.Stalled()
	g.waited += glance
	g.quiet += glance
	if x.Succeeded() && (x.Phase() == agent.Waiting || hook || computes || retries) {
		g.quiet = 0
	}
	g.cpu = now.CPU
	g.C = time.After(glanceEvery)
	return g.quiet >= x.Grace()
}
