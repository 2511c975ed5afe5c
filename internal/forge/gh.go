package forge

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/textproto"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph/internal/text"
)

// gh sends requests through `gh api`, which has the user's login, and keeps it from other hosts on a redirect.
type gh struct {
	program string
	environ []string
	wayOut  string
}

func findGh(o Options, wayOut string) (gh, error) {
	for _, dir := range filepath.SplitList(o.getenv("PATH")) {
		if program, err := exec.LookPath(filepath.Join(dir, "gh")); err == nil && filepath.IsAbs(dir) {
			return gh{program, slices.Concat(o.Environ, []string{
				"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_FORCE_TTY=", "GH_DEBUG=", "DEBUG=",
				"NO_COLOR=1", "CLICOLOR_FORCE=", "GH_TELEMETRY=false",
			}), wayOut}, nil
		}
	}
	return gh{}, failure(ErrAccess, "GitHub's gh is not on PATH. Install it, and run: gh auth login")
}

const (
	ghExitNoLogin = 4
	// A gh that has this flag prints a log in colour only with it, and an older one refuses it.
	ghAllowEscapes = "--allow-escape-sequences"
)

func (g gh) RoundTrip(req *http.Request) (*http.Response, error) {
	args := []string{"api", "--include", "--method=" + req.Method, "--header=Accept: application/vnd.github+json"}
	if tag := req.Header.Get("If-None-Match"); tag != "" {
		args = append(args, "--header=If-None-Match: "+tag)
	}
	if req.Body != nil {
		args = append(args, "--input=-")
	}
	resp, err := g.run(req, args)
	if err != nil && req.Method == http.MethodGet && strings.Contains(err.Error(), ghAllowEscapes) {
		return g.run(req, append(args, ghAllowEscapes))
	}
	return resp, err
}

func (g gh) run(req *http.Request, args []string) (*http.Response, error) {
	cmd := exec.CommandContext(req.Context(), g.program, append(args, "--", req.URL.String())...)
	stderr := text.HeadWriter{Limit: 4096}
	cmd.Env, cmd.Dir, cmd.Stdin, cmd.Stderr = g.environ, "/", req.Body, &stderr
	cmd.SysProcAttr, cmd.WaitDelay = endsWithRalph(), time.Second
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	// The signal for a parent's death follows the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return nil, failure(ErrRefused, "cannot run %s: %v", g.program, err)
	}
	resp, unread := readReply(stdout)
	_, _ = io.Copy(io.Discard, stdout) // so that it can exit
	exit := cmd.Wait()
	said := text.Line(string(stderr.Kept), 300)
	switch {
	case unread == nil && (exit == nil || resp.StatusCode >= http.StatusMultipleChoices): // gh fails on those
		return resp, nil
	case cmd.ProcessState.ExitCode() == ghExitNoLogin:
		return nil, failure(ErrAccess, "gh is not logged in. %s", g.wayOut)
	case strings.Contains(said, "x509:"), strings.Contains(said, "unknown flag"):
		return nil, failure(ErrRefused, "gh failed: %s", said)
	case said != "":
		return nil, errors.New(said)
	}
	return nil, cmp.Or(exit, unread)
}

// readReply is not http.ReadResponse, as gh has undone the encoding that the headers describe.
func readReply(r io.Reader) (*http.Response, error) {
	lines := textproto.NewReader(bufio.NewReader(r))
	first, err := lines.ReadLine()
	if err != nil {
		return nil, err
	}
	words := strings.Fields(first)
	if len(words) < 2 {
		return nil, errors.New("gh printed no status")
	}
	status, err := strconv.Atoi(words[1])
	if err != nil {
		return nil, err
	}
	header, err := lines.ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	body, err := readEnd(lines.R)
	return &http.Response{StatusCode: status, Header: http.Header(header), Body: io.NopCloser(bytes.NewReader(body))}, err
}
