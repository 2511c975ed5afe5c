package planning

import (
	"fmt"
	"io/fs"

	"ralph/internal/plan"
	"ralph/internal/prompt"
	"ralph/internal/work"
)

// GoalPart asks for a new plan that reaches a goal. With ownChecks, only a task's own check could judge it.
func GoalPart(goal, file string, ownChecks bool) Part {
	return Part{
		ID: "goal", Target: file,
		Brief: func(c work.Prompt) {
			c.Add("The goal", prompt.Fence(goal))
			c.Add(whatToWrite, "Write the plan "+file+", which is a new file, and change no other.")
		},
		faults: func(files fs.FS, _ []string) []string {
			tasks, faults, err := readPlan(files, file)
			switch {
			case err != nil:
				return []string{err.Error()}
			case len(tasks) == 0:
				return append(faults, file+" is missing or has no tasks, and no other file counts; "+
					"each task is a line like: - [ ] T1: Title")
			}
			for _, task := range tasks {
				if ownChecks && len(task.Verify) == 0 && !task.ReadOnly {
					faults = append(faults, fmt.Sprintf("%s:%d: %s has no way to check it, and the project has no checks; "+
						"give it a line like: - verify: `COMMAND`", file, task.Line, task.ID))
				}
			}
			return append(faults, markFaults(file, nil, tasks)...)
		},
	}
}

// MissingCriteria names the tasks of a plan that say nothing of what must hold, in words or by a check of their own.
func MissingCriteria(files fs.FS, file string) (remarks []string) {
	tasks, _, _ := readPlan(files, file) // a plan that cannot be read has a fault of its own
	for _, task := range tasks {
		if task.Body == "" && len(task.Verify) == 0 && task.Mark == plan.Open {
			remarks = append(remarks, fmt.Sprintf("%s:%d: %s has no criteria; list what must hold under its title",
				file, task.Line, task.ID))
		}
	}
	return remarks
}

// ShareATask reports whether two versions of a file are of one plan, however that has been edited.
// One that cannot be read counts as the same, so that its fault is reported.
func ShareATask(file string, then, now []byte) bool {
	before, _, _ := parsePlan(file, then, plan.Options{})
	after, _, err := parsePlan(file, now, plan.Options{})
	for _, was := range before {
		for _, is := range after {
			if was.Title == is.Title || was.Body != "" && was.Body == is.Body {
				return true
			}
		}
	}
	return err != nil
}
