package planning

import (
	"errors"
	"slices"
	"strings"

	"ralph/internal/plan"
	"ralph/internal/text"
)

// mostCorrections bounds what one answer can add to a plan.
const mostCorrections = 20

var (
	correctiveHeading = text.Regexp(`(?im)^[#*\d. \t]*corrective tasks[*: \t\r]*$`)
	nextSection       = text.Regexp(`(?m)^#{1,2}[ \t]`)
	needsLine         = text.Regexp(`(?im)^[ \t]+(?:[-*+] )?needs:.*\n?`)
)

// Corrections returns the open boxes in an answer's "Corrective tasks" section.
// They fix finished work, so they need nothing, and the plan gives them ids.
func Corrections(answer string) ([]plan.Draft, error) {
	sections := correctiveHeading().Split(answer, -1)
	if len(sections) < 2 {
		return nil, nil
	}
	section := needsLine().ReplaceAllString(nextSection().Split(sections[len(sections)-1], 2)[0], "")
	parsed, err := plan.Parse("corrective tasks", []byte(section), plan.Options{Independent: true})
	if errors.Is(err, plan.ErrNoTasks) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var drafts []plan.Draft
	for _, task := range parsed.Tasks {
		if task.Mark == plan.Open && len(drafts) < mostCorrections {
			drafts = append(drafts, plan.Draft{
				Title: task.Title, Body: task.Body, Verify: task.Verify, Gate: task.Gate, Needs: []string{},
			})
		}
	}
	return drafts, nil
}

// Fresh drops the drafts whose titles the plan, or an earlier draft, has already.
func Fresh(drafts []plan.Draft, tasks []plan.Task) []plan.Draft {
	key := func(title string) string {
		return strings.TrimSpace(notInSlug().ReplaceAllString(strings.ToLower(title), " "))
	}
	seen := map[string]bool{}
	for _, task := range tasks {
		seen[key(task.Title)] = true
	}
	return slices.DeleteFunc(slices.Clone(drafts), func(draft plan.Draft) bool {
		known := seen[key(draft.Title)]
		seen[key(draft.Title)] = true
		return known
	})
}
