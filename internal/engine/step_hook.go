package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/git"
	"ralph/internal/runner"
	"ralph/internal/text"
)

// hook runs pre-commit and commit-msg as `git commit` would: in a worktree with
// the work staged on its base.
func (r *Run) hook(ctx context.Context, j job) (_ core.Event, err error) {
	hooked := core.Hooked{On: j.On}
	if makesNoCommit(j) {
		return hooked, nil
	}
	w, err := r.acquire(ctx, j)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, giveUp(w)) }()

	base, staged := j.Onto, j.Onto
	if work := j.it.Work; work != nil {
		base, staged = work.Base, work.Commit
	}
	if hooked.Refusal, err = r.furnish(ctx, j, w, git.Layout{Commit: base, Tree: staged}, base); err != nil || hooked.Refusal != nil {
		return hooked, err
	}
	if r.hooks.PreCommit && j.it.Work != nil {
		if err := r.preCommit(ctx, j, w, &hooked); err != nil || hooked.Refusal != nil {
			return hooked, err
		}
	}
	if r.hooks.CommitMsg {
		message := r.targetBranch().commitMessage(j)
		hooked.Message, err = withMessageFile(message, func(file string) (err error) {
			hooked.Refusal, err = r.runCheck(ctx, j, w, r.hookCheck("commit-msg", file), base)
			return err
		})
		hooked.Message = keepTrailers(hooked.Message, message)
		if hooked.Refusal != nil {
			hooked.Refusal.Output += "\n\nTo give the commit another subject, append the line `commit: SUBJECT` to " + git.Outbox + "."
		}
	}
	return hooked, err
}

// hookCheck runs a hook on files that each have a folder to themselves.
func (r *Run) hookCheck(name string, files ...string) check {
	c := check{command: r.hooks.Command(name, files...), role: hookRole, name: name}
	if r.cfg.Sandbox {
		c.command = git.StageInTemp + c.command
	}
	for _, file := range files {
		c.writes = append(c.writes, filepath.Dir(file))
	}
	return c
}

func (r *Run) preCommit(ctx context.Context, j job, w *git.Worktree, hooked *core.Hooked) error {
	work := j.it.Work
	before, err := r.Repo.TreeOf(work.Commit)
	tree := before
	// Many formatters fail the commit when they have had to rewrite a file, and
	// pass the second time.
	for try, last := 0, ""; err == nil && try < 2 && tree != last && (try == 0 || hooked.Refusal != nil); try++ {
		last = tree
		if hooked.Refusal, err = r.runCheck(ctx, j, w, r.hookCheck("pre-commit"), work.Base); err == nil {
			tree, err = w.Restage(before)
		}
	}
	if err == nil && tree != before {
		if tree, err = r.planFile.withPlanOf(work.Base, tree); err == nil {
			hooked.Work = &core.Work{Base: work.Base, Markers: work.Markers}
			hooked.Work.Commit, hooked.Ref, err = r.Repo.Keep(r.scope.refs()+j.Task, work.Base, tree)
		}
	}
	return err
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
	rest := strings.TrimSpace(strings.Replace(strings.Replace(edited, "\n"+ours+"\n", "\n", 1), ours, "", 1))
	switch {
	case rest == "":
		return original
	case strings.Contains(rest, "\n\n") && trailerBlock().MatchString(lastParagraph(rest)):
		return rest + "\n" + ours
	}
	return rest + "\n\n" + ours
}

// withMessageFile calls use with a file that holds the message, and returns what
// it holds afterwards.
func withMessageFile(message string, use func(file string) error) (string, error) {
	dir, err := os.MkdirTemp("", "ralph-message-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(message), 0o600); err != nil {
		return "", err
	}
	if err := use(file); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file)
	return string(edited), err
}

// commonMessages are tried, to be suggested, when commit-msg refuses the user's.
var commonMessages = []string{"feat: {title}", "feat: {lowercase_title}"}

// tryCommitMessage finds out before any turn is paid for whether commit-msg
// would refuse what commit_message makes of a task.
func (r *Run) tryCommitMessage(ctx context.Context, id, title string) error {
	if !r.hooks.CommitMsg {
		return nil
	}
	target := r.targetBranch()
	try := func(pattern string) (result runner.Result, message string, err error) {
		target.message = pattern
		message = target.commitMessage(job{Began: core.Began{On: core.On{Task: id}}, it: core.Item{Spec: core.Spec{ID: id, Title: title}}})
		_, err = withMessageFile(message, func(file string) (err error) {
			sandbox, err := r.sandbox(agent.Agent{}, filepath.Dir(file))
			if err != nil {
				return err
			}
			result, err = runner.RunCommand(ctx, runner.Command{
				ID: "try-" + rand.Text(), Dir: r.Repo.Checkout, Argv: []string{"sh", "-c", r.hooks.Command("commit-msg", file)}, Timeout: r.cfg.VerifyTimeout,
				Sandbox: sandbox,
			}, nil)
			return err
		})
		return result, message, err
	}
	refused, message, err := try(r.cfg.CommitMessage)
	if err != nil || refused.OK() {
		return err
	}
	wayOut := "Set commit_message in " + config.File + " to a pattern that it accepts; {title}, {lowercase_title} and {id} are filled in"
	for _, pattern := range commonMessages {
		if result, _, err := try(pattern); err == nil && result.OK() {
			wayOut = fmt.Sprintf("It accepts this, in %s:\ncommit_message = %q", config.File, pattern)
			break
		}
	}
	subject, _, _ := strings.Cut(message, "\n")
	return fmt.Errorf("the commit-msg hook refuses %q, the subject for %s:\n%s\n%s", subject, id, text.Tail(strings.TrimSpace(refused.Tail), 1000), wayOut)
}
