package model

import (
	"encoding/json"
	"slices"
	"strings"
)

// contextTags open the text that agents put in user messages on their own account.
var contextTags = []string{"<system-reminder>", "<environment_context>", "<session_context>", "[SYSTEM]"}

func (r *Request) addSystem(texts ...string) {
	r.System = join(r.System, texts...)
}

func (r *Request) addUser(texts ...string) {
	var message string
	for _, text := range texts {
		opens := func(tag string) bool { return strings.HasPrefix(strings.TrimSpace(text), tag) }
		if slices.ContainsFunc(contextTags, opens) {
			r.addSystem(text)
		} else {
			message = join(message, text)
		}
	}
	if message != "" {
		r.Conversation = join(r.Conversation, message)
		r.Prompt, r.Step, r.ToolOutput = message, 0, ""
	}
}

func (r *Request) addToolResult(texts ...string) {
	r.Step++
	r.ToolOutput = join("", texts...)
}

func join(all string, texts ...string) string {
	for _, text := range texts {
		if all != "" && text != "" {
			all += "\n"
		}
		all += text
	}
	return all
}

// content is a message's body, which Anthropic and OpenAI both allow to be a
// string or a list of blocks.
type content []block

type block struct {
	Type    string
	Text    string
	Content content
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) texts() []string {
	texts := make([]string, len(c))
	for i, b := range c {
		texts[i] = b.Text
	}
	return texts
}
