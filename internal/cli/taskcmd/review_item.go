package taskcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/talk"
	"ralph/internal/text"
)

// addsMarker finds a conflict that a person's edits have left. ralph's merges label each side with its commit.
var addsMarker = text.Regexp(`(?m)^\+(<{7,}|>{7,}) [0-9a-f]{40}`)

// reviewItem is one task in a review.
type reviewItem struct {
	inv        *command.Invocation
	view       *status.View
	id         string
	number, of int
}

// decide shows the task until the person has dealt with it. Each decision is bound to what was on show.
func (it reviewItem) decide(ctx context.Context) (quit bool, err error) {
	for {
		task, err := it.view.Task(it.id)
		if err != nil || task.State == core.Done {
			return false, err
		}
		change, err := it.view.Change(it.id)
		if err != nil {
			return false, err
		}
		patch, err := change.PatchText()
		if err != nil {
			return false, err
		}
		change.Conflicts = change.Conflicts || addsMarker().MatchString(patch)
		if err := it.show(task, change, patch); err != nil {
			return false, err
		}
		seen := task.Seen()
		seen.Work = change.Version
		dealt := false
		switch it.inv.Key(it.offer(task, change)) {
		case command.Quit:
			return true, nil
		case 'n', 's':
			return false, nil
		case 'a':
			err = approve(ctx, it.inv, it.view, it.id, seen)
			it.inv.Signals.Release()
			dealt = true
		case 'R':
			err = act(ctx, it.inv, it.view, control.Action{Verb: status.Retry, Task: it.id, Seen: seen})
			dealt = true
		case 't':
			dealt, err = it.tell(ctx, seen)
		case 'd':
			err = it.page(patch)
		case 'e':
			err = control.Of(it.view).Visit(ctx, it.id, func(dir string) error { return editChange(dir, change) })
		case 'o':
			err = control.Of(it.view).Visit(ctx, it.id, it.takeOver)
		}
		switch {
		case it.inv.Signals.Caught():
			return true, exit.Silently(exit.Failed) // the signal's own code replaces this one
		case err == nil && dealt:
			return false, nil
		case err != nil && err.Error() != "":
			it.inv.Caution(err.Error())
		}
	}
}

// offer words the keys that apply. Each means what it does in the dashboards.
func (it reviewItem) offer(task status.TaskStatus, change status.Change) (question, keys string) {
	byHand := it.view.Kind() != project.FilesKind // only its own command takes a planning task further
	hasWork := change.Found() || task.BlockedBy(core.ByApproval)
	asks := task.Question != nil // beside a question, an approval would read as "yes"
	// To approve the very version that has failed would only run the checks again.
	fails := task.Fails && change.Version == task.Seen().Work

	var labels []string
	offer := func(applies bool, key, label string) {
		if applies {
			keys += key
			labels = append(labels, label)
		}
	}
	offer(byHand && hasWork && !asks && !fails && !change.Conflicts, "a", "[a]pprove")
	offer(true, "t", "[t]ell")
	offer(task.State == core.Failed, "R", "[R]etry")
	offer(change.Found(), "d", "[d]iff")
	offer(byHand, "e", "[e]dit")
	offer(byHand, "o", "take [o]ver")
	offer(true, "ns", "skip to [n]ext") // s is not shown, since in the dashboards it opens the story
	offer(true, "q", "[q]uit")
	return "\n" + it.inv.Out.Paint(render.Bold, it.inv.Out.Folded(it.id+": "+strings.Join(labels, " "))), keys
}

// showWhy says what a task waits for, and what is known of its work.
func showWhy(out *render.Stream, task status.TaskStatus) {
	out.HangStyled("", render.Plain, render.Bold, task.ID+": "+text.Line(task.Title, 0))
	attempts := ""
	if task.Attempts > 0 {
		attempts = text.Count(task.Attempts, "attempt")
	}
	out.Hang("  State     ", render.Commas(task.Label(), attempts, render.Money(task.Cost)))
	if reason, _, _ := strings.Cut(task.ReasonBesideDiff(), "\n"+status.EditHint); reason != "" {
		out.Hang("  Why       ", text.Clean(reason))
	}
	if evidence := task.DescribeEvidence(); evidence != "" {
		told := func(doubt string) bool { return strings.Contains(task.Reason, doubt) }
		lines := append([]string{evidence}, slices.DeleteFunc(slices.Clone(task.Doubts), told)...)
		out.Hang("  Evidence  ", text.Clean(strings.Join(lines, "\n")))
	}
}

// show gives the diff as much of the screen as the reason leaves.
func (it reviewItem) show(task status.TaskStatus, change status.Change, patch string) error {
	const leastDiff, belowDiff = 3, 3
	out := it.inv.Out
	_, rows, _ := term.GetSize(int(out.Fd())) // with none, the least is shown
	head, err := it.head(task, change)
	// A failure's output gives way, from its start, or it would push the task's name off the screen.
	tooTall := func() bool { return height(out, head)+leastDiff+belowDiff > rows }
	for task.State == core.Failed && strings.Count(task.Reason, "\n") > 2 && tooTall() {
		task.Reason = strings.Join(slices.Delete(strings.Split(task.Reason, "\n"), 1, 2), "\n")
		head, err = it.head(task, change)
	}
	var diff strings.Builder
	if err := errors.Join(err, render.BriefPatch(out.Through(&diff), patch)); err != nil {
		return err
	}
	lines := slices.Collect(strings.Lines(diff.String()))
	room := min(len(lines), max(leastDiff, rows-height(out, head)-belowDiff))
	out.Printf("%s%s", head, strings.Join(lines[:room], ""))
	if more := len(lines) - room; more > 0 {
		out.Printf("%s\n", out.Paint(render.Yellow, "… and "+text.Count(more, "more line")+"; d shows them all"))
	}
	return nil
}

// head is all that comes above the diff.
func (it reviewItem) head(task status.TaskStatus, change status.Change) (string, error) {
	var head strings.Builder
	out := it.inv.Out.Through(&head)
	out.Printf("\n%s\n", out.Paint(render.Dim, fmt.Sprintf("── %d of %d", it.number, it.of)))
	showWhy(out, task)
	if change.Conflicts {
		out.Hang("  Conflict  ", "it cannot be approved until you or its agent have resolved that")
	}
	if change.Found() {
		out.Printf("\n")
	}
	err := listFiles(out, change)
	return head.String(), err
}

// height counts the rows that some lines take, since the terminal wraps a path that is too long to fold.
func height(out *render.Stream, lines string) (rows int) {
	for line := range strings.Lines(text.Clean(lines)) {
		rows += 1 + max(0, utf8.RuneCountInString(line)-2)/out.Width()
	}
	return rows
}

func (it reviewItem) tell(ctx context.Context, seen core.Seen) (dealt bool, err error) {
	words := it.inv.Line("Tell " + it.id + "> ")
	if words == "" {
		return false, nil
	}
	told, err := control.Say(ctx, it.view, control.Action{Task: it.id, Text: words, Seen: seen})
	if err == nil {
		said, _, _ := strings.Cut(told.Message, control.NoBuild) // the review's end offers one
		it.inv.Out.Hang("", text.Clean(said))
	}
	return true, err
}

// page shows a whole patch, in the user's pager if they have one.
func (it reviewItem) page(patch string) error {
	var painted strings.Builder
	if err := render.Patch(it.inv.Out.Through(&painted), patch); err != nil {
		return err
	}
	pager := os.Getenv("PAGER")
	if _, err := exec.LookPath("less"); pager == "" && err != nil {
		it.inv.Out.Printf("%s", painted.String())
		it.inv.Key("Press Enter to go on.", "\r")
		return nil
	}
	cmd := talk.UserProgram(cmp.Or(pager, "less"))
	cmd.Stdin = strings.NewReader(painted.String())
	cmd.Env = append([]string{"LESS=R"}, os.Environ()...) // first, so that the user's own wins
	return command.Lend(cmd.Run)
}

// editChange opens the changed files or, with none, the workspace.
func editChange(dir string, change status.Change) error {
	stats, err := change.Files()
	if err != nil {
		return err
	}
	var files []string
	for _, stat := range stats {
		// A link could lead the editor to any file at all.
		if info, err := os.Lstat(filepath.Join(dir, stat.Path)); err == nil && info.Mode().IsRegular() {
			files = append(files, "./"+stat.Path)
		}
	}
	if files == nil {
		files = []string{"."}
	}
	return command.Lend(func() error { return talk.Edit(os.Stdin, dir, files...) })
}

func (it reviewItem) takeOver(dir string) error {
	it.inv.Out.Hang("", "This shell is in the workspace of "+it.id+". Exit it to hand the task back, with your edits.")
	shell := exec.Command(cmp.Or(os.Getenv("SHELL"), "sh"))
	shell.Dir = dir
	shell.Stdin, shell.Stdout, shell.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := command.Lend(shell.Run)
	if _, exited := errors.AsType[*exec.ExitError](err); exited { // the code of whatever they ran last
		return nil
	}
	return err
}
