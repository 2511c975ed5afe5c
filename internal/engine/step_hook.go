package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/git"
	"ralph/internal/text"
	"ralph/internal/workspace"
)

// hook runs the commit hooks as `git commit` would: on the target branch, with the work staged.
func (r *Run) hook(ctx context.Context, j job) (_ core.Event, err error) {
	hooked := core.Hooked{On: j.On}
	if makesNoCommit(j) {
		return hooked, nil
	}
	merge, err := r.rebase(j.def, j.it.Work, j.Onto)
	if err != nil {
		return nil, err
	}
	layout := workspace.Layout{Commit: j.Onto, Tree: merge.Tree, OnBranch: true}
	if len(merge.Conflicts) > 0 {
		layout.Commit, layout.Tree = j.it.Work.Base, j.it.Work.Commit
	}
	w, err := r.acquire(ctx, j)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, giveUp(w)) }()
	if hooked.Refusal, err = r.furnish(ctx, j, w, layout); err != nil || hooked.Refusal != nil {
		return hooked, err
	}
	if len(r.hooks[git.PreCommit]) > 0 && j.it.Work != nil {
		if err := r.preCommit(ctx, j, w, layout, &hooked); err != nil {
			return hooked, err
		}
		if hooked.Refusal != nil {
			return hooked, r.blameBranch(ctx, j, w, layout, hooked.Refusal)
		}
	}
	hooked.Message, hooked.Refusal, err = r.messageHooks(ctx, j, w, layout.Commit, r.targetBranch().commitMessage(j))
	if hooked.Refusal != nil {
		hooked.Refusal.Output += "\n\nTo give the commit another subject, append the line `commit: SUBJECT` to " + workspace.Outbox + "."
	}
	return hooked, err
}

// runHooks stops at the first of an event's hooks to refuse. Any first argument
// is a file that has a folder to itself.
func (r *Run) runHooks(ctx context.Context, j job, w *workspace.Workspace, base, event string, args ...string) (*core.Failure, error) {
	dir, err := w.CopyHooks(r.Repo.HooksDir())
	if err != nil {
		return nil, err
	}
	for _, hook := range r.hooks[event] {
		c := check{command: hook.Command(dir, args...), role: hookRole, name: hook.Name}
		if len(args) > 0 {
			c.writes = []string{filepath.Dir(args[0])}
		}
		if refusal, err := r.runCheck(ctx, j, w, c, base); refusal != nil || err != nil {
			return refusal, err
		}
	}
	return nil, nil
}

func (r *Run) preCommit(ctx context.Context, j job, w *workspace.Workspace, staged workspace.Layout, hooked *core.Hooked) error {
	before, err := r.Repo.TreeOf(staged.Tree)
	tree := before
	// Many formatters fail the commit when they have had to rewrite a file, and
	// pass the second time.
	for try, last := 0, ""; err == nil && try < 2 && tree != last && (try == 0 || hooked.Refusal != nil); try++ {
		last = tree
		if hooked.Refusal, err = r.runHooks(ctx, j, w, staged.Commit, git.PreCommit); err == nil {
			tree, err = w.Restage(ctx, before)
		}
	}
	if err == nil && tree != before {
		if tree, err = r.planFile.withPlanOf(staged.Commit, tree); err == nil {
			hooked.Work = &core.Work{Base: staged.Commit, Markers: j.it.Work.Markers}
			hooked.Work.Commit, hooked.Ref, err = r.Repo.Keep(r.scope.refs()+j.Task, staged.Commit, tree, "")
		}
	}
	return err
}

// blameBranch returns an error if pre-commit objects to the branch, which no agent could put right.
func (r *Run) blameBranch(ctx context.Context, j job, w *workspace.Workspace, staged workspace.Layout, refusal *core.Failure) error {
	if !strings.Contains(strings.ToLower(refusal.Output), "branch") && !strings.Contains(refusal.Output, r.Branch) {
		return nil
	}
	for _, staged.OnBranch = range []bool{false, true} {
		again, err := r.furnish(ctx, j, w, staged)
		if again == nil && err == nil {
			again, err = r.runHooks(ctx, j, w, staged.Commit, git.PreCommit)
		}
		if err != nil || (again != nil) != staged.OnBranch {
			return err
		}
	}
	return fmt.Errorf("the pre-commit hook refuses commits on %s:\n%s\nTo land on another branch: ralph build --branch NAME",
		r.Branch, text.Tail(strings.TrimSpace(refusal.Output), 1000))
}

// messageHooks returns a message as the hooks leave it, or "" if there are none for it.
func (r *Run) messageHooks(ctx context.Context, j job, w *workspace.Workspace, base, message string) (string, *core.Failure, error) {
	if len(r.hooks[git.PrepareCommitMsg])+len(r.hooks[git.CommitMsg]) == 0 {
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
	refusal, err := r.runHooks(ctx, j, w, base, git.PrepareCommitMsg, file, "message")
	if refusal == nil && err == nil {
		refusal, err = r.runHooks(ctx, j, w, base, git.CommitMsg, file)
	}
	edited, readErr := os.ReadFile(file)
	return keepTrailers(string(edited), message), refusal, errors.Join(err, readErr)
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

// commonMessages are tried, to be suggested, when commit-msg refuses the user's.
var commonMessages = []string{"feat: {title}", "feat: {lowercase_title}"}

// tryCommitMessage finds out before any turn is paid for whether commit-msg
// would refuse what commit_message makes of a task.
func (r *Run) tryCommitMessage(ctx context.Context, id, title string) error {
	if len(r.hooks[git.CommitMsg]) == 0 || r.rules.Shared && r.pool.Shared.Lent() {
		return nil
	}
	j := job{Began: core.Began{On: core.On{Task: id}, ID: "try-" + rand.Text(), Step: core.StepHook}, unlogged: true}
	j.it.Spec = core.Spec{ID: id, Title: title}
	w, base, err := r.placeToTry(ctx, j)
	if w == nil {
		return err
	}
	defer w.Close()
	target := r.targetBranch()
	try := func(pattern string) (string, *core.Failure, error) {
		target.message = pattern
		return r.messageHooks(ctx, j, w, base, target.commitMessage(j))
	}
	message, refusal, err := try(r.cfg.CommitMessage)
	if err != nil || refusal == nil {
		return err
	}
	wayOut := "Set commit_message in " + config.File + " to a pattern that it accepts; {title}, {lowercase_title} and {id} are filled in"
	for _, pattern := range commonMessages {
		if _, refusal, err := try(pattern); err == nil && refusal == nil {
			wayOut = fmt.Sprintf("It accepts this, in %s:\ncommit_message = %q", config.File, pattern)
			break
		}
	}
	subject, _, _ := strings.Cut(message, "\n")
	return fmt.Errorf("the commit-msg hook refuses %q, the subject for %s:\n%s\n%s", subject, id, text.Tail(strings.TrimSpace(refusal.Output), 1000), wayOut)
}

// placeToTry returns a workspace that is on the target branch, or nil if its
// setup fails, which the run itself will report.
func (r *Run) placeToTry(ctx context.Context, j job) (w *workspace.Workspace, base string, err error) {
	if base, err = r.Repo.Tip(r.Branch); base == "" && err == nil {
		base, err = r.Repo.Resolve("HEAD")
	}
	if err != nil {
		return nil, "", err
	}
	if r.rules.Shared {
		w, err = r.pool.Open(r.Repo.Checkout)
		return w, base, err
	}
	if w, err = r.acquire(ctx, j); err != nil {
		return nil, "", err
	}
	if failure, err := r.furnish(ctx, j, w, workspace.Layout{Commit: base, OnBranch: true}); failure != nil || err != nil {
		w.Close()
		return nil, "", err
	}
	return w, base, nil
}
