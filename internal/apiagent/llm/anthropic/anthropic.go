// Package anthropic calls Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"ralph/internal/apiagent/llm"
)

// DefaultModel is used when none is named.
const DefaultModel = sdk.ModelClaudeSonnet5_5

const maxOutput = 32_000 // tokens

type provider struct{ sdk.Client }

// New reads the key and the address from the SDK's variables. With no key it returns nil.
func New() llm.Provider {
	if os.Getenv("ANTHROPIC_API_KEY")+os.Getenv("ANTHROPIC_AUTH_TOKEN") == "" {
		return nil
	}
	return &provider{sdk.NewClient(option.WithMaxRetries(0), option.WithMiddleware(llm.Intercept))}
}

func (p *provider) Stream(ctx context.Context, r llm.Request, say func(string)) (reply llm.Reply, err error) {
	stream := p.Messages.NewStreaming(ctx, params(r))
	defer stream.Close()
	var m sdk.Message
	inputs := map[int]string{} // the SDK would replace a malformed one with {}, and the call would run
	for err == nil && stream.Next() {
		e := stream.Current()
		inputs[int(e.Index)] += e.Delta.PartialJSON
		say(e.ContentBlock.Text + e.Delta.Text)
		err = m.Accumulate(e)
	}
	reply.Usage = llm.Usage{
		Input: m.Usage.InputTokens, Output: m.Usage.OutputTokens,
		CacheRead: m.Usage.CacheReadInputTokens, CacheWrite: m.Usage.CacheCreationInputTokens,
	}
	if refusal, ok := errors.AsType[*sdk.Error](stream.Err()); ok {
		return reply, llm.ParseError(0, refusal.RawJSON())
	}
	var native []sdk.ContentBlockParamUnion
	for i, b := range m.Content {
		switch {
		case b.Type == "text" && strings.TrimSpace(b.Text) != "":
			reply.Text, native = reply.Text+b.Text, append(native, sdk.NewTextBlock(b.Text))
		case b.Type == "tool_use":
			call := llm.Call{ID: b.ID, Name: b.Name, Input: cmp.Or(inputs[i], string(b.Input))}
			reply.Calls, native = append(reply.Calls, call), append(native, sdk.NewToolUseBlock(b.ID, call.Object(), b.Name))
		case b.Type == "thinking" && b.Signature != "":
			native = append(native, sdk.NewThinkingBlock(b.Signature, b.Thinking))
		case b.Type == "redacted_thinking":
			native = append(native, sdk.NewRedactedThinkingBlock(b.Data))
		}
	}
	reply.Native, reply.Refused = native, m.StopReason == sdk.StopReasonRefusal
	reply.CutOff = m.StopReason == sdk.StopReasonMaxTokens || m.StopReason == sdk.StopReasonModelContextWindowExceeded
	return reply, cmp.Or(err, stream.Err(), llm.ErrorUnless(m.StopReason != ""))
}

func params(r llm.Request) sdk.MessageNewParams {
	cache := sdk.NewCacheControlEphemeralParam()
	p := sdk.MessageNewParams{
		Model: r.Model, MaxTokens: maxOutput,
		System: []sdk.TextBlockParam{{Text: r.System, CacheControl: cache}},
	}
	for _, tool := range r.Tools {
		p.Tools = append(p.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description),
			InputSchema: sdk.ToolInputSchemaParam{ExtraFields: tool.Schema},
		}})
	}
	var last *sdk.CacheControlEphemeralParam
	for _, m := range r.Messages {
		if m.User {
			prompt := sdk.NewTextBlock(m.Text)
			p.Messages, last = append(p.Messages, sdk.NewUserMessage(prompt)), &prompt.OfText.CacheControl
			continue
		}
		var said, results []sdk.ContentBlockParamUnion
		if m.Text != "" {
			said = append(said, sdk.NewTextBlock(m.Text))
		}
		for _, call := range m.Calls {
			result := sdk.NewToolResultBlock(call.ID, call.Result, call.Failed)
			said = append(said, sdk.NewToolUseBlock(call.ID, call.Object(), call.Name))
			results, last = append(results, result), &result.OfToolResult.CacheControl
		}
		if native, ok := m.Native.([]sdk.ContentBlockParamUnion); ok {
			said = native
		}
		if p.Messages = append(p.Messages, sdk.NewAssistantMessage(said...)); results != nil {
			p.Messages = append(p.Messages, sdk.NewUserMessage(results...))
		}
	}
	if last != nil {
		*last = cache // the next request then finds all of this one in the cache
	}
	return p
}
