// Package git is the only caller of git: objects and merges, the pool of
// worktrees, and the one piece of code that writes to the user's checkout.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// shell runs git in one place. The zero value is not usable: see Repo.shell.
type shell struct {
	dir    string
	env    []string
	config []string // key=value, for this command alone
	stdin  []byte
	// outlives lets the command finish if ralph dies. It is for writes to the
	// user's checkout, which are better whole than half done.
	outlives bool
	// asUser runs it as if the user had typed it: with their hooks and terminal.
	asUser bool
}

func (s shell) withEnv(env ...string) shell {
	s.env = slices.Concat(s.env, env)
	return s
}

func (s shell) withConfig(config ...string) shell {
	s.config = slices.Concat(s.config, config)
	return s
}

func (s shell) withStdin(stdin []byte) shell {
	s.stdin = stdin
	return s
}

// redirections would point git at another repository, as they do inside a hook.
var redirections = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

func undirected(env []string) []string {
	return slices.DeleteFunc(env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(redirections, name)
	})
}

func environment() []string {
	return append(undirected(os.Environ()), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_TERMINAL_PROMPT=0")
}

func (s shell) command(args ...string) *exec.Cmd {
	if s.asUser {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, undirected(os.Environ()), time.Second
		return cmd
	}
	argv := []string{"-c", "core.hooksPath=/dev/null"}
	for _, setting := range s.config {
		argv = append(argv, "-c", setting)
	}
	cmd := exec.Command("git", append(argv, args...)...)
	cmd.Dir, cmd.Env = s.dir, s.env
	// In its own session, a Ctrl-C meant for ralph cannot cut it short.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if !s.outlives {
		dieWithParent(cmd.SysProcAttr)
	}
	cmd.WaitDelay = time.Second // a daemon that git starts may keep its pipes
	return cmd
}

// Error is a git command that failed.
type Error struct {
	Command string
	Exit    int
	Stderr  string
}

func (e *Error) Error() string { return fmt.Sprintf("git %s: %s", e.Command, e.Stderr) }

// contended reports whether another git was in the way, and soon may not be.
func (e *Error) contended() bool {
	halfAddedWorktree := strings.Contains(e.Stderr, "/commondir") || strings.Contains(e.Stderr, "bad object worktrees/")
	return halfAddedWorktree || strings.Contains(e.Stderr, ".lock': File exists")
}

func exitCode(err error) int {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Exit
	}
	return -1
}

func isContended(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.contended()
}

// patiently retries for about a second while another git is in the way.
func patiently(try func() error) error {
	for pause := 4 * time.Millisecond; ; pause *= 2 {
		if err := try(); !isContended(err) || pause > time.Second {
			return err
		}
		time.Sleep(pause)
	}
}

// output runs git and returns its stdout, also when it fails.
func (s shell) output(args ...string) (out []byte, err error) {
	err = patiently(func() error {
		var stdout, stderr bytes.Buffer
		cmd := s.command(args...)
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		if s.stdin != nil {
			cmd.Stdin = bytes.NewReader(s.stdin)
		}
		err := cmd.Run()
		out = stdout.Bytes()
		return explain(err, args[0], &stderr)
	})
	return out, err
}

func explain(err error, command string, stderr *bytes.Buffer) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if stderr.Len() == 0 {
			stderr.WriteString(exit.Error())
		}
		return &Error{command, exit.ExitCode(), strings.TrimSpace(stderr.String())}
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

func (s shell) run(args ...string) error {
	_, err := s.output(args...)
	return err
}

// line runs a command that prints one line.
func (s shell) line(args ...string) (string, error) {
	out, err := s.output(args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// fields runs a command that prints NUL-terminated fields.
func (s shell) fields(args ...string) ([]string, error) {
	out, err := s.output(args...)
	if len(out) == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), err
}

func nulJoined(fields []string) []byte { return []byte(strings.Join(fields, "\x00") + "\x00") }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
