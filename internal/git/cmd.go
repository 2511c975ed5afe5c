// Package git is the only caller of git. It runs commands, and knows a
// repository's objects, refs and config.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"ralph/internal/mask"
	"ralph/internal/retry"
	"ralph/internal/text"
)

// Cmd is a way to run git: a folder, an environment and settings. It runs no
// hook, and no command of it lasts longer than the repository's limit.
type Cmd struct {
	Dir string

	ctx      context.Context
	limit    *atomic.Int64
	env      []string
	config   []string
	stdin    io.ReaderAt
	outlives bool
	asUser   bool
}

const defaultLimit = 15 * time.Minute

func newCmd(dir string) Cmd {
	env := append(userEnvironment(),
		"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_TERMINAL_PROMPT=0")
	// With core.safecrlf, git would refuse to save a file for the sake of its line ends.
	config := []string{"core.hooksPath=" + os.DevNull, "core.safecrlf=false"}
	config = append(config, "i18n.logOutputEncoding=UTF-8") // ralph reads logs
	c := Cmd{Dir: dir, ctx: context.Background(), limit: &atomic.Int64{}, env: env, config: config}
	c.limit.Store(int64(defaultLimit))
	return c
}

// redirections would point git at another repository, as they do inside a hook.
var redirections = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE", "GIT_CONFIG",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

func userEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(redirections, name)
	})
}

// Alternate returns the variable with which git also reads the objects in another folder.
func Alternate(objects string) string { return "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quote(objects) }

// quote keeps a space, a colon or a line break from splitting a path in one of git's lists.
func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}

// In returns a Cmd that runs in another folder.
func (c Cmd) In(dir string) Cmd {
	c.Dir = dir
	return c
}

// WithContext returns a Cmd whose commands end when ctx does.
func (c Cmd) WithContext(ctx context.Context) Cmd {
	c.ctx = ctx
	return c
}

// WithEnv adds variables, each as NAME=VALUE.
func (c Cmd) WithEnv(env ...string) Cmd {
	c.env = slices.Concat(c.env, env)
	return c
}

// WithConfig adds settings, each as KEY=VALUE.
func (c Cmd) WithConfig(config ...string) Cmd {
	c.config = slices.Concat(c.config, config)
	return c
}

// WithStdin sets the command's input.
func (c Cmd) WithStdin(stdin []byte) Cmd {
	return c.WithFile(bytes.NewReader(stdin))
}

// WithFile sets the command's input to all of a file.
func (c Cmd) WithFile(file io.ReaderAt) Cmd {
	c.stdin = file
	return c
}

// WithFields sets the command's input to NUL-terminated fields.
func (c Cmd) WithFields(fields []string) Cmd {
	return c.WithStdin([]byte(strings.Join(fields, "\x00") + "\x00"))
}

// Durably has git sync the objects and refs that it writes.
func (c Cmd) Durably() Cmd { return c.WithConfig("core.fsync=loose-object,reference") }

// writingTrees leaves loose objects uncompressed until git packs them. A tree is mostly ids, which do not shrink,
// and in a wide folder trying takes longer than all else that its command does.
func (c Cmd) writingTrees() Cmd { return c.WithConfig("core.looseCompression=0") }

// Outliving lets a command finish if ralph dies. It is for writes to the user's
// checkout, which are better whole than half done.
func (c Cmd) Outliving() Cmd {
	c.outlives = true
	return c
}

// Unlimited leaves the time that a command may take to its context.
func (c Cmd) Unlimited() Cmd {
	c.limit = &atomic.Int64{}
	c.limit.Store(math.MaxInt64)
	return c
}

// AsUser runs a command as if the user had typed it: with their hooks and terminal, and no limit.
func (c Cmd) AsUser() Cmd {
	c.asUser = true
	return c
}

func (c Cmd) command(ctx context.Context, args ...string) *exec.Cmd {
	if c.asUser {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = c.Dir, userEnvironment(), time.Second
		return cmd
	}
	var argv []string
	for _, setting := range c.config {
		argv = append(argv, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(argv, args...)...)
	cmd.Dir, cmd.Env = c.Dir, c.env
	// In its own session, a Ctrl-C meant for ralph cannot cut it short.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if !c.outlives {
		dieWithParent(cmd.SysProcAttr)
	}
	// The whole group, for the sake of filters and ssh. On SIGTERM git removes its locks.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = time.Second // a daemon that git starts may keep its pipes
	return cmd
}

// Stream runs git once, and writes its stdout to w.
func (c Cmd) Stream(w io.Writer, args ...string) error {
	limit := time.Duration(c.limit.Load())
	ctx, cancel := context.WithTimeout(c.ctx, limit)
	defer cancel()
	var stderr bytes.Buffer
	cmd := c.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = w, &stderr
	if c.stdin != nil {
		cmd.Stdin = io.NewSectionReader(c.stdin, 0, math.MaxInt64)
	}
	err := cmd.Run()
	if err == nil || ctx.Err() == nil || c.asUser {
		return explain(err, args[0], &stderr)
	}
	if cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // a filter may ignore SIGTERM
	}
	if c.ctx.Err() != nil {
		return fmt.Errorf("git %s %w: %w", args[0], ErrEnded, context.Cause(c.ctx))
	}
	return fmt.Errorf("git %s %w after %s. A filter or a merge driver in git's config may hang; "+
		"mend it, or raise verify_timeout if it is just slow", args[0], ErrEnded, limit)
}

// Output runs git and returns its stdout, also when it fails.
func (c Cmd) Output(args ...string) ([]byte, error) {
	var stdout bytes.Buffer
	err := Patiently(func() error {
		stdout.Reset()
		return c.Stream(&stdout, args...)
	})
	return stdout.Bytes(), err
}

// Run runs a command whose output does not matter.
func (c Cmd) Run(args ...string) error {
	_, err := c.Output(args...)
	return err
}

// Line runs a command, and returns its output less the last line break.
func (c Cmd) Line(args ...string) (string, error) {
	out, err := c.Output(args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Fields runs a command that prints NUL-terminated fields.
func (c Cmd) Fields(args ...string) ([]string, error) {
	out, err := c.Output(args...)
	if len(out) == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), err
}

func explain(err error, command string, stderr *bytes.Buffer) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if stderr.Len() == 0 {
			stderr.WriteString(exit.Error())
		}
		return &Error{command, exit.ExitCode(), strings.TrimSpace(mask.Text(stderr.String()))}
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

// ErrEnded means that ralph ended a command, which had run out of time.
var ErrEnded = errors.New("was ended")

// Error is a git command that failed.
type Error struct {
	Command string
	Exit    int
	Stderr  string
}

func (e *Error) Error() string { return fmt.Sprintf("git %s: %s", e.Command, e.Stderr) }

// ExitCode returns the code of a command that failed by itself, or else -1.
func ExitCode(err error) int {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Exit
	}
	return -1
}

// Says reports whether a command failed with certain words, for a failure that git has no code or porcelain for.
// The pattern should hold an end of git's line, or a path in the message could pass for them.
func Says(err error, words text.Pattern) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && words().MatchString(failed.Stderr)
}

// contended matches a lock that is taken, or a worktree that is half added.
var contended = text.Regexp(`(?m)\.lock': File exists\.?$|worktrees/[^/\n]+/commondir\b|bad object worktrees/`)

// Contended reports whether another git was in the way, and soon may not be.
func Contended(err error) bool { return Says(err, contended) }

// Patiently retries for about two seconds while another git is in the way.
func Patiently(try func() error) error {
	policy := retry.Policy{First: 4 * time.Millisecond, Within: 2500 * time.Millisecond, Worth: Contended}
	return policy.Do(context.Background(), try)
}
