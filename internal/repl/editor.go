package repl

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ralph/internal/render"
	"ralph/internal/text"
)

// editor is the line being typed: a text area, with history and completion.
type editor struct {
	area     textarea.Model
	out      *render.Stream
	history  *history
	pastes   pastes
	complete func(before string) (word string, options []string)

	request
	width int
	hint  string // shown below, until the next key

	recalled  []string // the history while it is browsed, and last the new line
	at        int      // in recalled
	searching bool
	query     string
}

func newEditor(out *render.Stream, h *history, complete func(string) (string, []string)) *editor {
	e := &editor{area: textarea.New(), out: out, history: h, complete: complete, width: out.Width()}
	e.area.ShowLineNumbers, e.area.DynamicHeight = false, true
	e.area.MaxWidth, e.area.MaxContentHeight = 0, 1<<20
	e.area.KeyMap.Paste.Unbind() // it would run a clipboard program
	e.area.SetStyles(textarea.Styles{Cursor: textarea.CursorStyle{Blink: true}})
	e.area.SetVirtualCursor(false)
	e.area.Focus()
	e.ask(request{})
	return e
}

func (e *editor) resize(width, height int) {
	if width > 0 {
		e.width, e.area.MaxHeight = width, max(1, height/2)
		e.ask(e.request)
	}
}

func (e *editor) ask(r request) {
	e.request = r
	e.area.SetPromptFunc(len(r.prompt)+1, func(row textarea.PromptInfo) string {
		if row.LineNumber > 0 {
			return ""
		}
		return e.out.Paint(render.Bold, r.prompt) + " "
	})
	e.area.SetWidth(e.width)
}

// take empties the editor, and returns what it held.
func (e *editor) take() string {
	defer e.area.Reset()
	e.hint, e.recalled, e.searching = "", nil, false
	return e.pastes.restore(e.area.Value())
}

func (e *editor) paste(pasted string) {
	e.hint, e.searching = "", false
	e.area, _ = e.area.Update(tea.PasteMsg{Content: e.pastes.shrink(pasted)})
}

// press handles a key, and reports whether it enters the line.
func (e *editor) press(key tea.KeyPressMsg) bool {
	if e.hint = ""; e.searching && e.search(key) {
		return false
	}
	row := e.area.LineInfo()
	onFirstRow := e.area.Line() == 0 && row.RowOffset == 0
	onLastRow := e.area.Line() == e.area.LineCount()-1 && row.RowOffset == row.Height-1
	switch name := key.String(); {
	case name == "enter", name == "ctrl+j":
		if !strings.HasSuffix(e.beforeCursor(), `\`) {
			return true
		}
		e.backspace(1)
		e.paste("\n")
	case name == "alt+enter", name == "shift+enter":
		e.paste("\n")
	case name == "tab":
		e.tab()
	case name == "ctrl+r" && !e.question:
		e.searching, e.query = true, ""
		e.find(e.browse())
	case (name == "up" || name == "ctrl+p") && !e.question && onFirstRow:
		e.recall(e.browse() - 1)
	case (name == "down" || name == "ctrl+n") && !e.question && onLastRow:
		e.recall(e.browse() + 1)
	default:
		e.area, _ = e.area.Update(key)
	}
	return false
}

func (e *editor) beforeCursor() string {
	lines := strings.Split(e.area.Value(), "\n")[:e.area.Line()+1]
	last := &lines[len(lines)-1]
	*last = string([]rune(*last)[:e.area.Column()])
	return strings.Join(lines, "\n")
}

func (e *editor) backspace(n int) {
	for range n {
		e.area, _ = e.area.Update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
}

// tab adds what all the completions share, and lists them if there are several.
func (e *editor) tab() {
	word, options := e.complete(e.beforeCursor())
	if len(options) == 0 {
		return
	}
	shared := options[0]
	for _, option := range options {
		for !strings.HasPrefix(option, shared) || !utf8.ValidString(shared) {
			shared = shared[:len(shared)-1]
		}
	}
	if len(options) == 1 && !strings.HasSuffix(shared, "/") {
		shared += " "
	}
	if e.paste(strings.TrimPrefix(shared, word)); len(options) > 1 {
		e.hint = text.Line(strings.Join(options, " "), 4*e.width)
	}
}

func (e *editor) view() string {
	rows := e.area.View()
	if e.hint != "" {
		for row := range strings.SplitSeq(ansi.Wrap(e.hint, e.width, ""), "\n") {
			rows += "\n" + e.out.Paint(render.Dim, row)
		}
	}
	return rows
}

// browse returns the place in the history, and keeps any edits to the line there.
func (e *editor) browse() int {
	if e.recalled == nil {
		e.recalled = append(e.history.all(), "")
		e.at = len(e.recalled) - 1
	}
	e.recalled[e.at] = e.area.Value()
	return e.at
}

func (e *editor) recall(at int) {
	if at >= 0 && at < len(e.recalled) {
		e.at = at
		e.area.Reset()
		e.paste(e.recalled[at])
	}
}

// search handles a key after Ctrl-R. Any that it does not know ends the search.
func (e *editor) search(key tea.KeyPressMsg) (handled bool) {
	switch name := key.String(); {
	case name == "ctrl+r":
		e.find(e.at - 1)
	case name == "backspace":
		_, size := utf8.DecodeLastRuneInString(e.query)
		e.query = e.query[:len(e.query)-size]
		e.find(len(e.recalled) - 1)
	case name == "ctrl+g":
		e.recall(len(e.recalled) - 1)
	case key.Text != "":
		e.query += key.Text
		e.find(e.at)
	default:
		e.searching = false
		return false
	}
	return true
}

func (e *editor) find(from int) {
	for from >= 0 && !strings.Contains(strings.ToLower(e.recalled[from]), strings.ToLower(e.query)) {
		from--
	}
	e.recall(from)
	if e.searching, e.hint = true, "search: "+e.query; from < 0 {
		e.hint += " (no match)"
	}
}

// pastes stands in for what a text area cannot hold: tabs, which it turns into
// spaces, and long texts, which make every key slow.
type pastes []string // each label, then its text

const (
	tabMark      = "⇥"
	longestPaste = 4 << 10
	tallestPaste = 40
)

// shrink returns what to show for a text.
func (p *pastes) shrink(pasted string) string {
	pasted = text.Clean(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(pasted))
	lines := strings.Count(strings.TrimSuffix(pasted, "\n"), "\n") + 1
	if len(pasted) <= longestPaste && lines <= tallestPaste {
		return strings.ReplaceAll(pasted, "\t", tabMark)
	}
	label := fmt.Sprintf("[paste %d: %s]", len(*p)/2+1, text.Count(lines, "line"))
	*p = append(*p, label, pasted)
	return label
}

// restore undoes shrink.
func (p *pastes) restore(shown string) string {
	return strings.NewReplacer(*p...).Replace(strings.ReplaceAll(shown, tabMark, "\t"))
}
