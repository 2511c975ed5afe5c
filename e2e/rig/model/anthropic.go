package model

import (
	"net/http"
	"strconv"
)

// anthropic is a request to the Messages API, used by claude and opencode.
type anthropic struct {
	Model    string
	Stream   bool
	System   content
	Tools    []struct{ Name string }
	Messages []struct {
		Role    string
		Content content
	}
}

func (x *anthropic) request() Request {
	req := Request{Model: x.Model}
	req.addSystem(x.System.texts()...)
	for _, tool := range x.Tools {
		req.Tools = append(req.Tools, tool.Name)
	}
	for _, message := range x.Messages {
		switch message.Role {
		case "system":
			req.addSystem(message.Content.texts()...)
		case "user":
			for _, b := range message.Content {
				if b.Type == "tool_result" {
					req.addToolResult(b.Content.texts()...)
				}
			}
			req.addUser(message.Content.texts()...)
		}
	}
	return req
}

func (x *anthropic) answer(w http.ResponseWriter, a answer) {
	// A stream opens each block empty and fills it with a delta.
	type part struct{ whole, empty, delta object }
	var parts []part
	stop := "end_turn"
	if a.text != "" {
		parts = append(parts, part{
			whole: object{"type": "text", "text": a.text},
			empty: object{"type": "text", "text": ""},
			delta: object{"type": "text_delta", "text": a.text},
		})
	}
	if a.call != nil {
		stop = "tool_use"
		parts = append(parts, part{
			whole: object{"type": "tool_use", "id": "toolu_" + a.id, "name": a.call.tool, "input": a.call.args},
			empty: object{"type": "tool_use", "id": "toolu_" + a.id, "name": a.call.tool, "input": object{}},
			delta: object{"type": "input_json_delta", "partial_json": encode(a.call.args)},
		})
	}

	blocks := []object{}
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens}
	message := object{
		"type": "message", "id": "msg_" + a.id, "role": "assistant", "model": x.Model, "content": blocks, "usage": usage,
	}
	if !x.Stream {
		for _, p := range parts {
			blocks = append(blocks, p.whole)
		}
		message["content"], message["stop_reason"] = blocks, stop
		writeJSON(w, http.StatusOK, message)
		return
	}

	writeEvent(w, object{"type": "message_start", "message": message})
	for i, p := range parts {
		writeEvent(w, object{"type": "content_block_start", "index": i, "content_block": p.empty})
		writeEvent(w, object{"type": "content_block_delta", "index": i, "delta": p.delta})
		writeEvent(w, object{"type": "content_block_stop", "index": i})
	}
	writeEvent(w, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage})
	writeEvent(w, object{"type": "message_stop"})
}

func (x *anthropic) fail(w http.ResponseWriter, f failure) {
	kind, message := f.kind(), f.message()
	switch f.cause {
	case noCredit:
		f.status, kind = http.StatusBadRequest, "invalid_request_error"
		message = "Your credit balance is too low to access the Anthropic API."
	case noModel:
		kind, message = "not_found_error", "model: "+x.Model
	case noCapacity:
		f.status, kind, message = 529, "overloaded_error", "Overloaded"
	}
	if f.isUsageLimit() {
		const prefix = "Anthropic-Ratelimit-Unified-"
		w.Header().Set(prefix+"Status", "rejected")
		w.Header().Set(prefix+"Reset", strconv.FormatInt(f.reset.Unix(), 10))
		w.Header().Set(prefix+"Representative-Claim", "five_hour")
	}
	writeJSON(w, f.status, object{"type": "error", "error": object{"type": kind, "message": message}})
}
