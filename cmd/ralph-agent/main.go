// Command ralph-agent is a coding agent that needs only a model's API key. It
// speaks the Agent Client Protocol on stdin and stdout.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"ralph/internal/apiagent"
	"ralph/internal/apiagent/keys"
	"ralph/internal/apiagent/llm"
	"ralph/internal/apiagent/llm/anthropic"
	"ralph/internal/apiagent/llm/openai"
	"ralph/internal/proc"
	"ralph/internal/text"
	"ralph/internal/version"
)

var (
	api      = flag.String("api", "", "`anthropic`, chat or responses (default: by the key and address that are set)")
	model    = flag.String("model", "", "the model (default: "+anthropic.DefaultModel+" or "+openai.DefaultModel+")")
	mode     = flag.String("mode", apiagent.Ask, "what needs no permission: "+text.Or(apiagent.Modes...))
	window   = flag.Int("context", 200_000, "the model's context window, in `tokens`")
	terminal = flag.Bool("terminal", false, "talk with a person, in place of an ACP client")
	message  = flag.String("message", "", "with --terminal, the first message")
	resume   = flag.String("resume", "", "with --terminal, the `id` of a conversation to continue")
	identify = flag.Bool("version", false, "print the version")
)

var apis = map[string]struct {
	connect func() llm.Provider
	model   string
}{
	apiagent.Anthropic: {anthropic.New, anthropic.DefaultModel},
	apiagent.Chat:      {openai.NewChat, openai.DefaultModel},
	apiagent.Responses: {openai.NewResponses, openai.DefaultModel},
}

// The signal that ends this program with its keeper belongs to the first thread, so keys.Take must run there.
func init() { runtime.LockOSThread() }

func main() {
	proc.Main()
	flag.Parse()
	err := run()
	if proc.Dismiss(); err != nil {
		fmt.Fprintln(os.Stderr, "ralph-agent:", err)
		os.Exit(2)
	}
}

func run() error {
	switch {
	case *identify:
		fmt.Println("ralph-agent", version.String())
		return nil
	case flag.NArg() > 0:
		return fmt.Errorf("%q is not a flag; see ralph-agent --help", flag.Arg(0))
	case *api != "" && apis[*api].connect == nil:
		return errors.New("--api must be anthropic, chat or responses")
	case !slices.Contains(apiagent.Modes, *mode):
		return errors.New("--mode must be " + text.Or(apiagent.Modes...))
	case *window < 1000:
		return errors.New("--context must be at least 1000")
	}
	secrets, err := keys.Take()
	if err != nil {
		return fmt.Errorf("cannot hide the keys from commands: %w", err)
	}
	home, _ := os.UserHomeDir()
	state := filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(home, ".local/state")), "ralph-agent")
	if !filepath.IsAbs(state) {
		fmt.Fprintln(os.Stderr, "ralph-agent: conversations are not saved; set HOME or XDG_STATE_HOME to an absolute path")
		state = ""
	}
	o := apiagent.Options{
		Mode: *mode, Context: *window, State: state,
		Mask: secrets.Mask, Log: os.Stderr, After: time.After,
	}
	o.Provider, o.Model = connect(secrets)

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if *terminal {
		dir, _ := os.Getwd() // a session refuses an empty one
		return apiagent.Converse(ctx, o, dir, *resume, *message, os.Stdin, os.Stdout)
	}
	ctx, stop = signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	apiagent.Serve(ctx, o, os.Stdin, os.Stdout)
	return nil
}

// connect returns what picks the provider for a model, and the model to start with.
func connect(secrets keys.Keys) (func(string) llm.Provider, string) {
	if os.Getenv("OPENAI_BASE_URL") == "" {
		_ = os.Unsetenv("OPENAI_BASE_URL") // the SDK would take an empty one for an address
	}
	getenv := func(name string) string { return cmp.Or(secrets[name], os.Getenv(name)) }
	choose := func(model string) string { return cmp.Or(*api, cmp.Or(apiagent.APIs(getenv, model)...)) }
	providers := map[string]llm.Provider{}
	secrets.Lend(func() {
		for _, name := range apiagent.APIs(getenv, "") {
			if *api != "" && (name == apiagent.Anthropic) == (*api == apiagent.Anthropic) {
				name = *api // OpenAI's two share a key
			}
			providers[name] = apis[name].connect()
		}
	})
	return func(model string) llm.Provider { return providers[choose(model)] }, cmp.Or(*model, apis[choose("")].model)
}
