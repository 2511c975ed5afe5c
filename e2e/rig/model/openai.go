package model

import (
	"fmt"
	"net/http"
	"strings"
)

// openAI holds what OpenAI's two APIs share.
type openAI struct{ Model string }

func (x openAI) fail(w http.ResponseWriter, f failure) {
	detail := object{"type": f.kind(), "message": f.message()}
	switch f.cause {
	case busy:
		detail["code"] = "rate_limit_exceeded"
	case noCredit:
		detail["type"], detail["code"] = "insufficient_quota", "insufficient_quota"
		detail["message"] = "You exceeded your current quota, please check your plan and billing details."
	case noModel:
		detail["type"], detail["code"] = "invalid_request_error", "model_not_found"
		detail["message"] = "The model `" + x.Model + "` does not exist or you do not have access to it."
	case noCapacity:
		detail["type"], detail["code"] = "service_unavailable_error", "server_is_overloaded"
		detail["message"] = "Our servers are currently overloaded. Please try again later."
	}
	if f.isUsageLimit() {
		detail["type"], detail["plan_type"], detail["resets_at"] = "usage_limit_reached", "plus", f.reset.Unix()
	}
	writeJSON(w, f.status, object{"error": detail})
}

// chat is a request to the Chat Completions API, used by cline.
type chat struct {
	openAI
	Tools    []struct{ Function struct{ Name string } }
	Messages []struct {
		Role    string
		Content content
	}
}

func (x *chat) request() Request {
	req := Request{Model: x.Model}
	for _, tool := range x.Tools {
		req.Tools = append(req.Tools, tool.Function.Name)
	}
	for _, message := range x.Messages {
		addByRole(&req, message.Role, message.Content)
	}
	return req
}

func addByRole(req *Request, role string, c content) {
	switch role {
	case "system", "developer":
		req.addSystem(c.texts()...)
	case "user":
		req.addUser(c.texts()...)
	case "tool":
		req.addToolResult(c.texts()...)
	}
}

func (x *chat) answer(w http.ResponseWriter, a answer) {
	delta, finish := object{"role": "assistant", "content": a.text}, "stop"
	if a.call != nil {
		function := object{"name": a.call.tool, "arguments": encode(a.call.args)}
		delta["tool_calls"] = []object{{"index": 0, "id": "call_" + a.id, "type": "function", "function": function}}
		finish = "tool_calls"
	}
	writeEvent(w, object{
		"object": "chat.completion.chunk", "id": "chat_" + a.id, "model": x.Model,
		"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}},
		"usage": object{
			"prompt_tokens": InputTokens, "completion_tokens": OutputTokens,
			"total_tokens": InputTokens + OutputTokens,
		},
	})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

// responses is a request to the Responses API, used by codex.
type responses struct {
	openAI
	Instructions string
	Tools        []struct{ Name string }
	Input        []struct {
		Type, Role      string
		Content, Output content
		Tools           []any
	}
}

// codeMode reports whether the tools are reached through "exec", which runs
// JavaScript. codex does that for the models that it knows to be able.
func (x *responses) codeMode() bool {
	for _, item := range x.Input {
		if len(item.Tools) > 0 {
			return true
		}
	}
	return false
}

func (x *responses) request() Request {
	req := Request{Model: x.Model, System: x.Instructions}
	for _, tool := range x.Tools {
		req.Tools = append(req.Tools, tool.Name)
	}
	if x.codeMode() {
		req.Tools = append(req.Tools, "apply_patch", "exec_command")
	}
	for _, item := range x.Input {
		if strings.HasSuffix(item.Type, "call_output") {
			req.addToolResult(item.Output.texts()...)
		} else {
			addByRole(&req, item.Role, item.Content)
		}
	}
	return req
}

func (x *responses) answer(w http.ResponseWriter, a answer) {
	response := object{"id": "resp_" + a.id}
	writeEvent(w, object{"type": "response.created", "response": response})
	if a.text != "" {
		text := []object{{"type": "output_text", "text": a.text}}
		item := object{"type": "message", "id": "msg_" + a.id, "role": "assistant", "content": text}
		writeEvent(w, object{"type": "response.output_item.done", "item": item})
	}
	if a.call != nil {
		item := x.callItem(*a.call)
		item["call_id"] = "call_" + a.id
		writeEvent(w, object{"type": "response.output_item.done", "item": item})
	}
	response["usage"] = object{
		"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}
	writeEvent(w, object{"type": "response.completed", "response": response})
}

func (x *responses) callItem(c call) object {
	// A custom tool, such as apply_patch, takes bare text in place of arguments.
	input, custom := c.args["input"]
	if !custom {
		input = c.args
	}
	switch {
	case x.codeMode():
		code := fmt.Sprintf("text(await tools.%s(%s))", c.tool, encode(input))
		return object{"type": "custom_tool_call", "name": "exec", "input": code}
	case custom:
		return object{"type": "custom_tool_call", "name": c.tool, "input": input}
	default:
		return object{"type": "function_call", "name": c.tool, "arguments": encode(input)}
	}
}
