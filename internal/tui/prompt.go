package tui

import (
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"ralph/internal/control"
	"ralph/internal/text"
)

// prompt asks for the text of an action, or with none, for a task to find.
type prompt struct {
	question string
	action   control.Action
	area     textarea.Model
	drafts   drafts
}

func newPrompt() prompt {
	p := prompt{area: textarea.New(), drafts: newDrafts("")}
	p.area.ShowLineNumbers, p.area.DynamicHeight, p.area.Prompt = false, true, "> "
	p.area.MaxWidth, p.area.MaxHeight, p.area.MaxContentHeight = 0, 4, 1<<20
	p.area.KeyMap.Paste.Unbind() // it would run a clipboard program
	p.area.SetStyles(textarea.Styles{Cursor: textarea.CursorStyle{Blink: true}})
	p.area.SetVirtualCursor(false)
	p.area.Focus()
	return p
}

func (p *prompt) open() bool { return p.question != "" }

func (p *prompt) ask(question string, action control.Action) {
	p.question, p.action = question, action
	p.area.SetValue(p.drafts.get(action.Task))
}

func (p *prompt) paste(pasted string) {
	if p.open() {
		lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(pasted)
		p.area, _ = p.area.Update(tea.PasteMsg{Content: text.Clean(lines)})
		p.drafts.put(p.action.Task, p.area.Value())
	}
}

// press returns the action with its text, once that has been entered.
func (p *prompt) press(key tea.KeyPressMsg) (action control.Action, entered bool) {
	action = p.action
	action.Text = p.area.Value()
	switch key.String() {
	case "enter":
		p.question = ""
		p.drafts.put(action.Task, "")
		return action, true
	case "esc", "ctrl+c":
		p.question = ""
	case "alt+enter", "shift+enter", "ctrl+j":
		p.paste("\n")
	default:
		p.area, _ = p.area.Update(key)
		p.drafts.put(action.Task, p.area.Value())
	}
	return action, false
}
