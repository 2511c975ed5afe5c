package openai

import (
	"context"
	"encoding/json"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	api "github.com/openai/openai-go/v3/responses"

	"ralph/internal/apiagent/llm"
)

type responses struct{ client sdk.Client }

func (p *responses) Stream(ctx context.Context, r llm.Request, say func(string)) (reply llm.Reply, err error) {
	stream := p.client.Responses.NewStreaming(ctx, responseParams(r))
	defer stream.Close()
	var native api.ResponseInputParam
	finished, streamed := false, false
	for stream.Next() {
		switch e := stream.Current(); e.Type {
		case "response.output_text.delta", "response.refusal.delta":
			say(e.Delta)
			streamed = true
		case "response.output_item.done":
			native = append(native, param.Override[api.ResponseInputItemUnionParam](json.RawMessage(e.Item.RawJSON())))
			switch e.Item.Type {
			case "function_call":
				call := llm.Call{ID: e.Item.CallID, Name: e.Item.Name, Input: e.Item.Arguments.OfString}
				reply.Calls = append(reply.Calls, call)
			case "message":
				for _, part := range e.Item.Content {
					reply.Text += part.Text + part.Refusal
					reply.Refused = reply.Refused || part.Refusal != ""
				}
			}
		case "response.completed", "response.incomplete", "response.failed":
			u, cache := e.Response.Usage, e.Response.Usage.InputTokensDetails
			reply.Usage = usage(u.InputTokens, u.OutputTokens, cache.CachedTokens, cache.CacheWriteTokens)
			if e.Type == "response.failed" {
				return reply, llm.ParseError(0, e.Response.Error.RawJSON())
			}
			finished, reply.CutOff = true, e.Type == "response.incomplete"
			reply.Refused = reply.Refused || e.Response.IncompleteDetails.Reason == "content_filter"
		case "error":
			return reply, llm.ParseError(0, e.RawJSON())
		}
	}
	if !streamed {
		say(reply.Text)
	}
	if !reply.CutOff { // the API does not take half an item back
		reply.Native = native
	}
	return reply, streamError(stream.Err(), finished)
}

func responseParams(r llm.Request) api.ResponseNewParams {
	p := api.ResponseNewParams{
		Model: r.Model, Instructions: sdk.String(r.System), PromptCacheKey: sdk.String(r.Session),
		// OpenAI is not to store the conversation, so its reasoning must travel with it.
		Store: sdk.Bool(false), Include: []api.ResponseIncludable{api.ResponseIncludableReasoningEncryptedContent},
	}
	for _, tool := range r.Tools {
		p.Tools = append(p.Tools, api.ToolUnionParam{OfFunction: &api.FunctionToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: tool.Schema, Strict: sdk.Bool(false),
		}})
	}
	for _, m := range r.Messages {
		role := api.EasyInputMessageRoleAssistant
		if m.User {
			role = api.EasyInputMessageRoleUser
		}
		var said, results api.ResponseInputParam
		if m.Text != "" {
			said = append(said, api.ResponseInputItemParamOfMessage(m.Text, role))
		}
		for _, call := range m.Calls {
			said = append(said, api.ResponseInputItemParamOfFunctionCall(string(call.Object()), call.ID, call.Name))
			result := api.ResponseInputItemParamOfFunctionCallOutput(call.Result)
			result.OfFunctionCallOutput.CallID = sdk.String(call.ID)
			results = append(results, result)
		}
		if native, ok := m.Native.(api.ResponseInputParam); ok {
			said = native
		}
		p.Input.OfInputItemList = append(append(p.Input.OfInputItemList, said...), results...)
	}
	return p
}
