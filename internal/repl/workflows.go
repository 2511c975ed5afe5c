package repl

import (
	"context"

	"ralph/internal/render"
)

func (t *tasks) fix(ctx context.Context, fault string) error {
	if fault == "" {
		return t.test(ctx, "")
	}
	return t.start(ctx, fixer, fault)
}

func (t *tasks) refactor(ctx context.Context, what string) error {
	return t.start(ctx, refactorer, what)
}

func (t *tasks) test(ctx context.Context, _ string) error {
	verdict, err := t.turns.check(ctx)
	if err != nil || verdict.Failure == nil {
		return err
	}
	if fix, err := t.ui.confirm(ctx, "Have the agent fix this?"); !fix {
		return err
	}
	return t.work(ctx, fixer, "Make the failing check pass\n\n"+verdict.Failure.Summary)
}

// plan takes a request through analysis and a plan to its implementation.
func (t *tasks) plan(ctx context.Context, request string) error {
	if start, err := t.mayStart(ctx, request); !start {
		return err
	}
	t.ui.say(render.Bold, "Step 1 of 3: analysis")
	if _, approved, err := t.agreeOn(ctx, analyst, request, "Go on to the plan?"); !approved {
		return err
	}
	t.ui.say(render.Bold, "\nStep 2 of 3: plan")
	plan, approved, err := t.agreeOn(ctx, planner, "Write the plan for: "+request, "Implement this plan?")
	if !approved {
		return err
	}
	t.ui.say(render.Bold, "\nStep 3 of 3: implementation")
	return t.work(ctx, roles[0], request+"\n\nCarry out this plan, which I have approved:\n\n"+plan)
}

// agreeOn has the agent answer, and answer again on feedback, until the user
// approves or stops.
func (t *tasks) agreeOn(ctx context.Context, ro role, message, question string) (answer string, ok bool, err error) {
	for message != "" {
		reply, err := t.turns.run(ctx, ro, message)
		if err != nil {
			return "", false, err
		}
		if approved, err := t.ui.confirm(ctx, question); approved || err != nil {
			return reply.Text, approved, err
		}
		if message, err = t.ui.askFeedback(ctx, "stop here"); err != nil {
			return "", false, err
		}
	}
	t.ui.say(render.Dim, "Stopped. Your files are as they were.")
	return "", false, nil
}
