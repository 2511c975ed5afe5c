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
	"strings"
	"syscall"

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
	case !slices.Contains([]string{"", "anthropic", openai.Chat, openai.Responses}, *api):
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
	o := apiagent.Options{Mode: *mode, Context: *window, State: state, Mask: secrets.Mask, Log: os.Stderr}
	secrets.Lend(func() { o.Model, o.Provider = connect(*api, *model) })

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

// connect returns the model to start with, and what picks the provider for a model: nil if there is no key.
func connect(api, model string) (string, func(string) llm.Provider) {
	var claude, other llm.Provider
	if api == "" || api == "anthropic" {
		claude = anthropic.New()
	}
	if api != "anthropic" {
		other = openai.New(api)
	}
	if claude != nil {
		model = cmp.Or(model, anthropic.DefaultModel)
	}
	return cmp.Or(model, openai.DefaultModel), func(model string) llm.Provider {
		if strings.HasPrefix(model, "claude") {
			return cmp.Or(claude, other)
		}
		return cmp.Or(other, claude)
	}
}
