// Package anthropic calls Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"ralph/internal/apiagent/llm"
)

// DefaultModel is used when none is named.
const DefaultModel = sdk.ModelClaudeSonnet5_5

const maxOutput = 32_000 // tokens

type provider struct{ client sdk.Client }

// New reads the key and the address from the SDK's variables.
func New() llm.Provider {
	return &provider{sdk.NewClient(option.WithMaxRetries(0), option.WithMiddleware(llm.Intercept))}
}

// A block is a part of a message as it arrives.
type block struct {
	start           sdk.ContentBlockStartEventContentBlockUnion
	body, signature strings.Builder
}

func (p *provider) Stream(ctx context.Context, r llm.Request, say func(string)) (reply llm.Reply, err error) {
	stream := p.client.Messages.NewStreaming(ctx, params(r))
	defer stream.Close()
	var blocks []*block
	var stop sdk.StopReason
	for u := &reply.Usage; stream.Next(); {
		switch e := stream.Current(); e.Type {
		case "message_start":
			used := e.Message.Usage
			u.Input, u.Output = used.InputTokens, used.OutputTokens
			u.CacheRead, u.CacheWrite = used.CacheReadInputTokens, used.CacheCreationInputTokens
		case "content_block_start":
			blocks = append(blocks, &block{start: e.ContentBlock})
			say(e.ContentBlock.Text)
		case "content_block_delta":
			if e.Index >= 0 && e.Index < int64(len(blocks)) {
				blocks[e.Index].body.WriteString(e.Delta.Text + e.Delta.PartialJSON + e.Delta.Thinking)
				blocks[e.Index].signature.WriteString(e.Delta.Signature)
				say(e.Delta.Text)
			}
		case "message_delta": // its counts are running totals, and may be left out
			stop = e.Delta.StopReason
			u.Input, u.Output = max(u.Input, e.Usage.InputTokens), max(u.Output, e.Usage.OutputTokens)
			u.CacheRead = max(u.CacheRead, e.Usage.CacheReadInputTokens)
			u.CacheWrite = max(u.CacheWrite, e.Usage.CacheCreationInputTokens)
		}
	}
	if refusal, ok := errors.AsType[*sdk.Error](stream.Err()); ok {
		return reply, llm.ParseError(0, refusal.RawJSON())
	} else if stream.Err() != nil {
		return reply, stream.Err()
	} else if stop == "" {
		return reply, llm.Unfinished()
	}
	reply.Message, reply.Refused = message(blocks), stop == sdk.StopReasonRefusal
	reply.CutOff = stop == sdk.StopReasonMaxTokens || stop == sdk.StopReasonModelContextWindowExceeded
	return reply, nil
}

func message(blocks []*block) (m llm.Message) {
	var native []sdk.ContentBlockParamUnion
	for _, b := range blocks {
		switch body := b.start.Text + b.body.String(); {
		case b.start.Type == "text" && strings.TrimSpace(body) != "":
			m.Text += body
			native = append(native, sdk.NewTextBlock(body))
		case b.start.Type == "tool_use":
			// A server that copies the API may put the whole input in the block's start.
			call := llm.Call{ID: b.start.ID, Name: b.start.Name, Input: cmp.Or(body, b.start.JSON.Input.Raw())}
			m.Calls = append(m.Calls, call)
			native = append(native, sdk.NewToolUseBlock(call.ID, call.Object(), call.Name))
		case b.start.Type == "thinking" && b.signature.Len() > 0:
			native = append(native, sdk.NewThinkingBlock(b.signature.String(), body))
		case b.start.Type == "redacted_thinking":
			native = append(native, sdk.NewRedactedThinkingBlock(b.start.Data))
		}
	}
	m.Native = native
	return m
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
