package repl

import (
	"strings"
	"sync"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/text"
	"ralph/internal/work"
)

// live is an app.Observer that shows a turn as it happens.
type live struct {
	out     *render.Stream
	backlog *render.Backlog
	console console

	mu   sync.Mutex
	said string // the end of the agent's speech
}

const speechKept = 64 << 10

func newLive(out *render.Stream, c console) *live {
	l := &live{console: c}
	l.out, l.backlog = out.Unblocking()
	return l
}

// end returns when all has been shown.
func (l *live) end() { l.backlog.Drain() }

func (l *live) Event(_ *core.State, event core.Event) {
	if began, ok := event.(core.Began); ok && began.Kind == work.StepTurn {
		l.console.busy("the agent is working")
	}
}

func (l *live) Agent(_ string, e agent.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch words := text.Clean(render.DescribeAgentEvent(e)); {
	case e.Kind == agent.Say:
		l.said = text.Tail(l.said+"\n"+words, speechKept)
		l.out.HangStyled(margin, render.Dim, render.Plain, strings.Trim(words, "\n"))
	case words != "":
		l.out.HangStyled(margin, render.Dim, render.AgentStyle(e), text.Line(words, l.out.Width()-len(margin)))
	}
}

// margin sets the agent's words apart, so that they cannot pass for ralph's.
const margin = "  "

func (l *live) Notice(message string) {
	l.out.HangStyled("", render.Plain, render.Yellow, text.Clean(message))
}

func (l *live) Waiting(*core.State) {}

// endedWith reports whether an answer has just been shown in full.
func (l *live) endedWith(answer string) bool {
	return strings.HasSuffix(text.Line(l.said, 0), text.Line(answer, 0))
}
