package repl

import (
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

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
