package repl

import (
	"context"
	"errors"
	"os"
	"strings"

	"ralph/internal/render"
	"ralph/internal/text"
)

func (r *repl) fix(ctx context.Context, fault string) error {
	if fault == "" {
		return r.test(ctx, "")
	}
	return r.task(ctx, fixer, fault)
}

func (r *repl) refactor(ctx context.Context, what string) error { return r.task(ctx, refactorer, what) }

func (r *repl) test(ctx context.Context, _ string) error {
	verdict, err := r.check(ctx)
	if err != nil || verdict.Failure == nil {
		return err
	}
	if fix, err := r.confirm(ctx, "Have the agent fix this?"); !fix {
		return err
	}
	return r.work(ctx, fixer, "Make the failing check pass\n\n"+verdict.Failure.Summary)
}

// plan takes a request through analysis and a plan to its implementation.
func (r *repl) plan(ctx context.Context, request string) error {
	if start, err := r.mayStart(ctx, request); !start {
		return err
	}
	r.say(render.Bold, "Step 1 of 3: analysis")
	if _, approved, err := r.agreeOn(ctx, analyst, request, "Go on to the plan?"); !approved {
		return err
	}
	r.say(render.Bold, "\nStep 2 of 3: plan")
	plan, approved, err := r.agreeOn(ctx, planner, "Write the plan for: "+request, "Implement this plan?")
	if !approved {
		return err
	}
	r.say(render.Bold, "\nStep 3 of 3: implementation")
	return r.work(ctx, roles[0], request+"\n\nCarry out this plan, which I have approved:\n\n"+plan)
}

// agreeOn has the agent answer, and answer again on feedback, until the user
// approves or stops.
func (r *repl) agreeOn(ctx context.Context, ro role, message, question string) (answer string, approved bool, err error) {
	for message != "" {
		reply, err := r.turn(ctx, ro, message)
		if err != nil {
			return "", false, err
		}
		if approved, err := r.confirm(ctx, question); approved || err != nil {
			return reply.Text, approved, err
		}
		if message, err = r.askFeedback(ctx, "stop here"); err != nil {
			return "", false, err
		}
	}
	r.say(render.Dim, "Stopped. Your files are as they were.")
	return "", false, nil
}

var commitChoices = []choice{{"yes", "commit; nothing is pushed"}, {"no", "do not commit"}, {"edit", "change the message in $EDITOR first"}}

// commit commits the user's uncommitted changes, with their message or the agent's.
func (r *repl) commit(ctx context.Context, message string) error {
	defer r.remind()
	c, err := r.uncommitted()
	if err != nil {
		return err
	}
	if len(c.files) == 0 {
		r.say(render.Plain, "There is nothing to commit.")
		return nil
	}
	if err := r.show("To commit: "+c.size(), c, render.Patch); err != nil {
		return err
	}
	if message == "" {
		reply, err := r.turn(ctx, committer, "Write the commit message for my uncommitted changes.")
		if err != nil {
			return err
		}
		message = reply.Text
	}
	for {
		if message = strings.TrimSpace(text.Clean(message)); message == "" {
			return errors.New("the message is empty, so nothing was committed; give one: /commit MESSAGE")
		}
		r.out.HangStyled("Message: ", render.Dim, render.Bold, message)
		switch answer, err := r.ask(ctx, "Commit with this message?", commitChoices...); answer {
		case "yes":
			return r.commitShown(c, message)
		case "edit":
			edited, err := r.editText("COMMIT_EDITMSG", message)
			if r.complain(err); err == nil {
				message = edited
			}
		default:
			r.say(render.Dim, "Nothing was committed.")
			return err
		}
	}
}

func (r *repl) commitShown(c change, message string) error {
	now, err := r.uncommitted()
	if err != nil {
		return err
	}
	if now.patch != c.patch {
		return errors.New("your files have changed since that diff, so nothing was committed; /commit shows them again")
	}
	var commit string
	err = r.console.lend(func(*os.File) (err error) { // signing may ask for a passphrase
		commit, err = r.project.Checkout.CommitFiles(message, c.paths())
		return err
	})
	if err != nil {
		return err
	}
	subject, _, _ := strings.Cut(message, "\n")
	return r.decided("Committed %s: %s", render.Short(commit), subject)
}
