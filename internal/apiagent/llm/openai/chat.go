// Package openai calls OpenAI's two APIs: Chat Completions, which other servers
// copy, and Responses, without which its own models cannot both reason and use tools.
package openai

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"ralph/internal/apiagent/llm"
)

// DefaultModel is used when none is named.
const DefaultModel = sdk.ChatModelGPT6_2Sol

// The APIs.
const (
	Chat      = "chat"
	Responses = "responses"
)

// New reads the key and the address from the SDK's variables, and returns nil if it has neither.
// Unless an API is named, OpenAI's own address gets Responses, and any other Chat.
func New(api string) llm.Provider {
	base := os.Getenv("OPENAI_BASE_URL")
	address, err := url.Parse(base)
	own := base == "" || err == nil && strings.HasSuffix("."+address.Hostname(), ".api.openai.com")
	if own && os.Getenv("OPENAI_API_KEY") == "" {
		return nil
	} else if base == "" {
		_ = os.Unsetenv("OPENAI_BASE_URL") // the SDK would take an empty one for an address
	}
	client := sdk.NewClient(option.WithMaxRetries(0), option.WithMiddleware(llm.Intercept))
	if api == Responses || api == "" && own {
		return &responses{client}
	}
	return &chat{client}
}

// streamError says why a stream gave no whole message, or returns nil.
func streamError(err error, finished bool) error {
	if refusal, ok := errors.AsType[*ssestream.StreamError](err); ok {
		return llm.ParseError(0, string(refusal.Event.Data))
	}
	return cmp.Or(err, llm.ErrorUnless(finished))
}

// usage takes the cached tokens out of the input, in which OpenAI counts them.
func usage(input, output, read, written int64) llm.Usage {
	return llm.Usage{Input: max(input-read-written, 0), Output: output, CacheRead: read, CacheWrite: written}
}

type chat struct{ client sdk.Client }

func (p *chat) Stream(ctx context.Context, r llm.Request, say func(string)) (reply llm.Reply, err error) {
	stream := p.client.Chat.Completions.NewStreaming(ctx, chatParams(r))
	defer stream.Close()
	finish, places := "", map[int64]int{}
	for stream.Next() {
		chunk := stream.Current()
		if u := chunk.Usage; u.PromptTokens > 0 {
			cache := u.PromptTokensDetails
			reply.Usage = usage(u.PromptTokens, u.CompletionTokens, cache.CachedTokens, cache.CacheWriteTokens)
		}
		for _, choice := range chunk.Choices {
			words := choice.Delta.Content + choice.Delta.Refusal
			say(words)
			reply.Text += words
			reply.Refused = reply.Refused || choice.Delta.Refusal != "" || choice.FinishReason == "content_filter"
			finish = cmp.Or(choice.FinishReason, finish)
			for _, part := range choice.Delta.ToolCalls {
				// Some servers give every call the index 0.
				at, open := places[part.Index]
				if !open || part.ID != "" && part.ID != reply.Calls[at].ID && part.Function.Name != "" {
					at, places[part.Index] = len(reply.Calls), len(reply.Calls)
					reply.Calls = append(reply.Calls, llm.Call{ID: part.ID, Name: part.Function.Name})
				}
				reply.Calls[at].Input += part.Function.Arguments
			}
		}
	}
	reply.CutOff = finish == "length"
	return reply, streamError(stream.Err(), finish != "" && finish != "error")
}

// chatParams has only the fields that every server takes. They cache a repeated prefix unasked.
func chatParams(r llm.Request) sdk.ChatCompletionNewParams {
	p := sdk.ChatCompletionNewParams{
		Model: r.Model, Messages: []sdk.ChatCompletionMessageParamUnion{sdk.SystemMessage(r.System)},
		StreamOptions: sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	}
	for _, tool := range r.Tools {
		p.Tools = append(p.Tools, sdk.ChatCompletionFunctionTool(sdk.FunctionDefinitionParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: tool.Schema,
		}))
	}
	for _, m := range r.Messages {
		if m.User {
			p.Messages = append(p.Messages, sdk.UserMessage(m.Text))
			continue
		}
		said := sdk.AssistantMessage(m.Text)
		p.Messages = append(p.Messages, said)
		for _, call := range m.Calls {
			use := &sdk.ChatCompletionMessageFunctionToolCallParam{ID: call.ID}
			use.Function.Name, use.Function.Arguments = call.Name, string(call.Object())
			said.OfAssistant.ToolCalls = append(said.OfAssistant.ToolCalls,
				sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: use})
			p.Messages = append(p.Messages, sdk.ToolMessage(call.Result, call.ID))
		}
	}
	return p
}
