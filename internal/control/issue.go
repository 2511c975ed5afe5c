package control

import (
	"fmt"

	"ralph/internal/project"
	"ralph/internal/work"
)

// followUpIssue adds a task to the issue of one that is done.
func followUpIssue(c Control, t *work.Task, words, body string) (told Told, err error) {
	number := project.IssueOf(t.ID)
	task := project.PullTask{Cause: project.FromPerson, Title: project.Title(words), Body: body, Gate: t.Gate}
	switch pull, err := c.Pulls.Load(c.Pulls.OfIssue(number)); {
	case err != nil:
		return told, err
	case pull.Ended == "closed":
		return told, fmt.Errorf("the pull request of %s was closed. For a new one, remove the label and add it again: %s",
			t.ID, pull.Issue.URL)
	case pull.Drops(task):
		return told, fmt.Errorf("no work is done on #%d here, as %s: %s", number, pull.Issue.Halt(), pull.Issue.URL)
	}
	if told.ID, err = c.Pulls.FollowUp(number, task); err != nil {
		return told, err
	}
	const where = ", on the same pull request, or a new one if that is merged."
	told.Effect = FollowedUp
	told.Message, err = c.confirm(told.ID, "is added as a follow-up to "+t.ID+where)
	return told, err
}
