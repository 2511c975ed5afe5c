package repl

import (
	"fmt"
	"io"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ralph/internal/render"
)

// A question shows only once the keyboard has been still, so that no key that
// was meant for something else can answer it.
const (
	briefPause  = 50 * time.Millisecond  // for input that is on its way
	typingPause = 700 * time.Millisecond // for a person in mid-sentence
)

// footer is the last rows of a terminal: what ralph is doing, and the line being typed.
type footer struct {
	out        *render.Stream
	line       *editor
	interrupts chan<- os.Signal

	reading   *reading // being answered
	waiting   *reading // a question that does not show yet
	draft     string   // set aside for a question
	queued    []string // entered ahead of the prompt
	lastTyped time.Time

	label   string
	since   time.Time
	ticking bool
	left    bool
}

// The messages of a footer.
type (
	reading struct {
		request
		entered chan<- entry
	}
	working string
	leaving struct{}
	paused  struct{}
	tick    struct{}
)

type entry struct {
	line string
	err  error
}

func after(d time.Duration, msg tea.Msg) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return msg })
}

func (f *footer) Init() tea.Cmd { return nil }

func (f *footer) Update(msg tea.Msg) (tea.Model, tea.Cmd) { return f, f.update(msg) }

func (f *footer) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		f.line.resize(msg.Width, msg.Height)
	case reading:
		return f.begin(msg)
	case paused:
		return f.showQuestion()
	case working:
		if f.label, f.since = string(msg), time.Now(); !f.ticking {
			return f.update(tick{})
		}
	case tick:
		if f.ticking = f.label != ""; f.ticking {
			return after(spin, tick{})
		}
	case leaving:
		f.left = true
		return tea.Quit
	case tea.PasteMsg:
		f.typed()
		f.line.paste(msg.Content)
	case tea.KeyPressMsg:
		return f.press(msg)
	}
	return nil
}

func (f *footer) begin(r reading) tea.Cmd {
	f.label = ""
	switch {
	case r.question:
		f.waiting = &r
		return after(briefPause, paused{})
	case len(f.queued) > 0:
		r.entered <- entry{line: f.queued[0]}
		f.queued = f.queued[1:]
	default:
		f.reading = &r
		if f.line.ask(r.request); r.main && f.draft != "" {
			f.line.paste(f.draft + f.line.take())
			f.draft = ""
		}
	}
	return nil
}

func (f *footer) showQuestion() tea.Cmd {
	if wait := typingPause - time.Since(f.lastTyped); wait > 0 {
		return after(wait, paused{})
	}
	f.reading, f.waiting, f.draft = f.waiting, nil, f.draft+f.line.take()
	f.line.ask(f.reading.request)
	for _, line := range f.queued {
		f.line.history.add(line)
		f.line.hint = "What you entered earlier is not an answer. It is in the history."
	}
	f.queued = nil
	return nil
}

// typed notes a key that no prompt asked for.
func (f *footer) typed() {
	if f.reading == nil {
		f.lastTyped = time.Now()
	}
}

func (f *footer) press(key tea.KeyPressMsg) tea.Cmd {
	switch name := key.String(); {
	case name == "ctrl+c" && f.reading == nil:
		f.queued = nil
		select {
		case f.interrupts <- os.Interrupt:
		default:
		}
	case name == "ctrl+c":
		f.answer(entry{f.line.take(), errInterrupted})
	case name == "ctrl+d" && f.reading != nil && f.line.area.Value() == "":
		f.answer(entry{err: io.EOF})
	case name == "ctrl+l":
		return tea.Sequence(tea.Raw(ansi.CursorHomePosition+ansi.EraseEntireScreen), tea.ClearScreen)
	case name == "ctrl+z":
		return tea.Suspend
	default:
		f.typed()
		if f.line.press(key) {
			f.answer(entry{line: f.line.take()})
		}
	}
	return nil
}

func (f *footer) answer(e entry) {
	if f.reading == nil {
		f.queued = append(f.queued, e.line)
		return
	}
	f.reading.entered <- e
	f.reading = nil
	f.line.ask(request{})
}

const spin = 120 * time.Millisecond

func (f *footer) View() tea.View {
	if f.left {
		return tea.NewView("")
	}
	doing, rows := "", 0
	if f.label != "" {
		elapsed, frames := time.Since(f.since), []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		spinner := frames[int(elapsed/spin)%len(frames)]
		doing = fmt.Sprintf("%c %s, %s (Ctrl-C stops it)", spinner, f.label, elapsed.Truncate(time.Second))
		doing, rows = f.out.Paint(render.Dim, ansi.Truncate(doing, f.line.width, "…"))+"\n", 1
	}
	v := tea.NewView(doing + f.line.view())
	v.Cursor = f.line.area.Cursor()
	v.Cursor.Y += rows
	v.Cursor.Color = nil // the user's own
	return v
}
