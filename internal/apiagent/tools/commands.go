package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"ralph/internal/proc"
)

const usualTimeout, longestTimeout = 120, 1800 // seconds

type commandInput struct {
	Command             string
	Timeout             float64
	Pattern, Path, Glob string
}

var shellTool = define("bash", acp.ToolKindExecute,
	"Run a command in the working folder, in a new shell with no input. Of long output you get the start and the end. "+
		"What it starts in the background ends with it, so start a server and use it in one command.",
	func(dir string, in commandInput) Action {
		return Action{Title: in.Command, Run: func(ctx context.Context) (string, error) {
			shell, _ := exec.LookPath("bash")
			out, exit, err := run(ctx, dir, in.Timeout, cmp.Or(shell, "/bin/sh"), "-c", in.Command)
			if err == nil && exit.Code != 0 {
				err = errors.New(exit.String())
			}
			return out, err
		}}
	},
	parameter{"command", "string", "The command.", true},
	parameter{"timeout", "number", fmt.Sprintf("Seconds: usually %d, at most %d.", usualTimeout, longestTimeout), false})

var searchTool = define("search", acp.ToolKindSearch,
	"Find the lines that match a pattern, or with no pattern list files. What git ignores is left out.",
	func(dir string, in commandInput) Action {
		path := Resolve(dir, in.Path)
		return Action{Title: "Search " + cmp.Or(in.Pattern, in.Glob, in.Path, "."), Path: path,
			Run: func(ctx context.Context) (string, error) { return search(ctx, dir, path, in) }}
	},
	parameter{"pattern", "string", "A POSIX extended regular expression.", false},
	parameter{"path", "string", "The file or folder to search; the working folder unless set.", false},
	parameter{"glob", "string", "Only files that match this, such as *.go.", false})

func search(ctx context.Context, dir, path string, in commandInput) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !proc.IsWithin(path, dir) { // git looks only below the folder that it runs in
		dir = filepath.Dir(path)
	}
	files, _ := filepath.Rel(dir, path)
	if in.Glob == "" || !info.IsDir() {
		files = ":(literal)" + files
	} else if files = filepath.Join(files, "**", in.Glob); filepath.IsLocal(in.Glob) {
		files = ":(glob)" + files
	} else {
		return "", errors.New("glob must be relative, and stay below path")
	}
	match := []string{"-n", "-I", "-e", in.Pattern}
	if in.Pattern == "" {
		match = []string{"--files-without-match", "-e", ".^"} // nothing matches this
	}
	argv := []string{"git", "-c", "core.quotePath=false", "grep", "--no-index", "--exclude-standard", "--no-color", "-E"}
	out, exit, err := run(ctx, dir, 0, append(append(argv, match...), "--", files)...)
	if err == nil && exit.Code > 1 {
		err = errors.New("the search failed")
	}
	return cmp.Or(out, "Nothing found."), err
}

// run has a keeper run a program, so that nothing that it starts outlives it, or this process.
func run(ctx context.Context, dir string, seconds float64, argv ...string) (string, proc.Exit, error) {
	if seconds = min(seconds, longestTimeout); seconds <= 0 {
		seconds = usualTimeout
	}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(seconds*float64(time.Second)),
		fmt.Errorf("stopped at its timeout of %g seconds", seconds))
	defer cancel()
	env := append(os.Environ(), "PWD="+dir, "INSIDE_RALPH_AGENT=1", "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true")
	p, pipes, err := proc.StartPiped(proc.Spec{Argv: argv, Env: env, Dir: dir}, false)
	if err != nil {
		return "", proc.Exit{}, err
	}
	defer pipes.Close()
	output := make(chan string)
	go func() { output <- bounded(pipes.Out) }()
	defer context.AfterFunc(ctx, p.Stop)()
	exit, err := p.Wait()
	_ = pipes.Out.SetReadDeadline(time.Now().Add(time.Second)) // a service that it called may hold the pipe
	return <-output, exit, cmp.Or(context.Cause(ctx), err)
}

// bounded reads to the end, and keeps the first and the last of it.
func bounded(r io.Reader) string {
	var head strings.Builder
	tail := proc.Tail{Limit: maxOutput * 2 / 3}
	_, _ = io.CopyN(&head, r, maxOutput/3)
	if _, _ = io.Copy(&tail, r); tail.Dropped() > 0 {
		fmt.Fprintf(&head, "\n[%d bytes left out]\n", tail.Dropped())
	}
	return head.String() + string(tail.Bytes())
}
