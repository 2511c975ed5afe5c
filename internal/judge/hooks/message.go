package hooks

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"ralph/internal/config"
	"ralph/internal/git"
	"ralph/internal/mask"
	"ralph/internal/provision"
	"ralph/internal/text"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// onMessage returns a message as the hooks leave it, or "" if there are none for it.
func (j *Judge) onMessage(
	ctx context.Context, lease *provision.Lease, base, message string,
) (string, *work.Failure, error) {
	if len(j.Hooks[git.PrepareCommitMsg])+len(j.Hooks[git.CommitMsg]) == 0 {
		return "", nil, nil
	}
	dir, err := os.MkdirTemp("", "ralph-message-")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(message), 0o600); err != nil {
		return "", nil, err
	}
	refusal, err := j.run(ctx, lease, base, git.PrepareCommitMsg, nil, file, "message")
	if refusal == nil && err == nil {
		refusal, err = j.run(ctx, lease, base, git.CommitMsg, nil, file)
	}
	edited, readErr := readMessage(file)
	return keepTrailers(mask.Text(edited), message), refusal, errors.Join(err, readErr)
}

const longestMessage = 1 << 20

// readMessage follows no link, with which a hook could have ralph read what the sandbox hides.
func readMessage(file string) (string, error) {
	f, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", fmt.Errorf("a hook left no plain file for the commit message: %w", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, longestMessage))
	return string(data), err
}

var trailerBlock = text.Regexp(`^([\w-]+: .*\n)+$`)

// keepTrailers returns a message as a hook has edited it, with the original's
// trailers where git will find them: recovery and undo depend on that.
func keepTrailers(edited, original string) string {
	lastParagraph := func(message string) string {
		paragraphs := strings.Split(strings.TrimSpace(message), "\n\n")
		return paragraphs[len(paragraphs)-1] + "\n"
	}
	ours := lastParagraph(original)
	if last := lastParagraph(edited); strings.Contains(last, ours) && trailerBlock().MatchString(last) {
		return edited
	}
	rest := strings.Replace(edited, "\n"+ours+"\n", "\n", 1) // as a paragraph, or else within one
	rest = strings.TrimSpace(strings.Replace(rest, ours, "", 1))
	switch {
	case rest == "":
		return original
	case strings.Contains(rest, "\n\n") && trailerBlock().MatchString(lastParagraph(rest)):
		return rest + "\n" + ours
	}
	return rest + "\n\n" + ours
}

// commonMessages are tried, to be suggested, when commit-msg refuses the user's.
var commonMessages = []string{"feat: {title}", "feat: {lowercase_title}"}

// Preflight finds out whether commit-msg would refuse what commit_message makes of the first task.
func (j *Judge) Preflight(ctx context.Context, open []work.Definition) error {
	checkoutInUse := j.env.Shared && j.env.Lent()
	if len(j.Hooks[git.CommitMsg]) == 0 || len(open) == 0 || j.env.Passive() || checkoutInUse {
		return nil
	}
	a := work.Action{Step: work.Step{Kind: work.StepAmend, ID: "try-" + rand.Text()}}
	a.Task.Spec = open[0].Spec
	lease, base, err := j.placeToTry(ctx, a)
	if lease == nil {
		return err
	}
	defer lease.Close()
	// This lands nothing, so a second try needs no clean tree.
	return lease.Confirm(func() error { return j.tryMessage(ctx, lease, base, a) })
}

// tryMessage returns an error, with a pattern that would do, if commit-msg refuses the message of an action's task.
func (j *Judge) tryMessage(ctx context.Context, lease *provision.Lease, base string, a work.Action) error {
	message, refusal, err := j.onMessage(ctx, lease, base, j.message(j.env.Config.CommitMessage, a))
	if err != nil || refusal == nil {
		return err
	}
	wayOut := "Set commit_message in " + config.File +
		" to a pattern that it accepts; {title}, {lowercase_title} and {id} are filled in"
	for _, pattern := range commonMessages {
		if _, refusal, err := j.onMessage(ctx, lease, base, j.message(pattern, a)); err == nil && refusal == nil {
			wayOut = fmt.Sprintf("It accepts this, in %s:\ncommit_message = %q", config.File, pattern)
			break
		}
	}
	subject, _, _ := strings.Cut(message, "\n")
	return fmt.Errorf("the commit-msg hook refuses %q, the subject for %s:\n%s\n%s",
		subject, a.Task.ID, text.Tail(strings.TrimSpace(refusal.Output), 1000), wayOut)
}

// placeToTry returns a workspace that is on the target branch, or nil if its
// setup fails, which the run itself will report.
func (j *Judge) placeToTry(ctx context.Context, a work.Action) (lease *provision.Lease, base string, err error) {
	env := j.env
	if base, err = env.Repo.Tip(env.Branch); base == "" && err == nil {
		base, err = env.Repo.Resolve("HEAD")
	}
	if err != nil {
		return nil, "", err
	}
	if env.Shared {
		checkout, err := env.Pool.Open(env.Repo.Checkout)
		if err != nil {
			return nil, "", err
		}
		lease = j.workspaces.Lease(checkout, a)
		lease.Unlogged = true
		return lease, base, nil
	}
	if lease, err = j.workspaces.Acquire(ctx, a); err != nil {
		return nil, "", err
	}
	lease.Unlogged = true
	if failure, err := lease.Prepare(ctx, workspace.Layout{Commit: base, OnBranch: true}); failure != nil || err != nil {
		lease.Close()
		return nil, "", err
	}
	return lease, base, nil
}
