package model

import (
	"net/http"
	"time"
)

// A Script answers one request. It is called concurrently for parallel turns,
// and may block to hold a turn open.
type Script func(Request) Reply

// Request is what an agent asked, whichever provider it thought it was asking.
type Request struct {
	Model        string
	System       string   // the system prompt, and context that the agent adds to messages
	Conversation string   // every user message so far
	Prompt       string   // the latest user message
	Step         int      // the number of tool results since Prompt
	ToolOutput   string   // the last of those results
	Tools        []string // the names of the tools on offer

	// Done is closed when the agent hangs up or the test ends.
	Done <-chan struct{}
}

// Reply is what the model does next.
type Reply struct {
	text    string
	calls   []call // one action, spelled for each agent's tool
	failure *failure
}

// Say ends the turn with text.
func Say(text string) Reply { return Reply{text: text} }

// Shell runs a command with the agent's shell tool.
func Shell(command string) Reply { return Reply{calls: shellCalls(command)} }

// Write creates a file with the agent's file tool. A relative path starts at the
// agent's working directory. Some agents refuse to overwrite a file that they
// have not read, so use Shell for that.
func Write(path, content string) Reply { return Reply{calls: writeCalls(path, content)} }

// Call uses a tool that only some agents have.
func Call(tool string, args map[string]any) Reply { return Reply{calls: []call{{tool, args}}} }

// Fail answers with an HTTP error status, such as 401, 429 or 500.
func Fail(status int) Reply { return Reply{failure: &failure{status: status}} }

// UsageLimit reports that the account's allowance is spent until reset.
func UsageLimit(reset time.Time) Reply {
	return Reply{failure: &failure{status: http.StatusTooManyRequests, reset: reset}}
}

// RateLimit turns a request away for now, and asks each client to wait as little as it will.
func RateLimit() Reply {
	return Reply{failure: &failure{status: http.StatusTooManyRequests, cause: busy}}
}

// NoCredit reports that the account has no money left, with each provider's own status.
func NoCredit() Reply {
	return Reply{failure: &failure{status: http.StatusTooManyRequests, cause: noCredit}}
}

// NoCapacity reports that the provider is overloaded, with each one's own status, and asks for no wait.
func NoCapacity() Reply {
	return Reply{failure: &failure{status: http.StatusServiceUnavailable, cause: noCapacity}}
}

// UnknownModel reports that the provider has no model of the name that was asked for.
func UnknownModel() Reply {
	return Reply{failure: &failure{status: http.StatusNotFound, cause: noModel}}
}

// Saying puts words before a tool call.
func (r Reply) Saying(text string) Reply {
	r.text = text
	return r
}

// Steps answers each prompt with the replies in order, one for each tool result,
// and says "Done." when they run out.
func Steps(replies ...Reply) Script {
	return func(r Request) Reply {
		if r.Step < len(replies) {
			return replies[r.Step]
		}
		return Say("Done.")
	}
}
