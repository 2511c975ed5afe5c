package guard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/mask"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/secret"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Judge holds work for a person.
type Judge struct {
	env    *project.Env
	checks func(onto string) []string
}

// New returns nil if the guard is off. Checks returns the project's, for work on top of a commit.
func New(env *project.Env, checks func(onto string) []string) work.Judge {
	if !env.Config.Guard {
		return nil
	}
	return &Judge{env, checks}
}

// Step is the merge, since the guard only reads text.
func (j *Judge) Step() work.StepKind { return work.StepMerge }

// Version changes with the guard's rules.
func (j *Judge) Version() string { return fmt.Sprintf("%q", j.env.Config.Protect) }

// Judge holds a candidate that has any finding. A revert has none.
func (j *Judge) Judge(_ context.Context, a work.Action) (work.Verdict, error) {
	if a.Task.Undoing() {
		return work.HoldIf(nil), nil
	}
	findings, err := j.inspect(&a.Task)
	var secrets, others, secretFiles []string
	for _, finding := range findings {
		if line := text.Line(mask.Text(finding.String()), 300); finding.IsSecret() {
			secrets, secretFiles = append(secrets, line), append(secretFiles, finding.File)
		} else {
			others = append(others, line)
		}
	}
	lines := work.FirstFew(slices.Concat(secrets, others)) // in this order, no secret is lost in "and 9 more"
	if more := len(findings) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	v := work.HoldIf(slices.Concat(lines, a.Task.LeftOut.Withheld))
	v.Secrets = secretFiles
	return v, err
}

func (j *Judge) inspect(t *work.Task) ([]Finding, error) {
	repo, cfg, c := j.env.Repo, j.env.Config, t.Candidate
	changes, err := repo.Changes(c.Onto, c.Files)
	if err != nil || t.Work == nil {
		return nil, err
	}
	sizes, err := repo.Sizes(changes)
	read := func(e git.Entry) string {
		if sizes[e.ID] == 0 || sizes[e.ID] > MaxSize {
			return ""
		}
		data, readErr := repo.ReadBlob(e.ID)
		err = cmp.Or(err, readErr)
		return string(data)
	}
	deleted := map[string]bool{}
	for _, change := range changes {
		deleted[change.Old.ID] = deleted[change.Old.ID] || change.New.Absent()
	}
	files := func(yield func(File) bool) {
		for _, c := range changes {
			contents := read(c.New)
			secrets, largeErr := secret.InLarge(repo, c, sizes[c.New.ID], contents)
			if err = cmp.Or(err, largeErr); !yield(File{
				Path: c.Path, Old: read(c.Old), New: contents, Size: sizes[c.New.ID], Secrets: secrets,
				Added: c.Old.Absent(), Deleted: c.New.Absent(), Link: c.New.IsLink(), Moved: deleted[c.New.ID],
			}) {
				return
			}
		}
	}
	findings := Inspect(files, Rules{
		Protect: cfg.Protect, Checks: append(j.checks(c.Onto), cfg.VerifyFinal...), TaskChecks: t.Verify,
		AllowTests: t.MayCutTests, AllowProtected: t.MayTouchProtected,
		Had: func(texts []string) bool { return repo.HasFileWith(c.Onto, texts) },
		Read: func(path string) string {
			data, _ := repo.ReadFile(c.Onto, path) // most of a command's words name no file
			return string(data)
		},
	})
	return findings, err
}

// Brief tells the agent what would keep its work waiting, and what did.
func (j *Judge) Brief(c work.Prompt, a work.Action) {
	if a.Task.ReadOnly {
		return
	}
	if protect := j.env.Config.Protect; len(protect) > 0 && !a.Task.MayTouchProtected {
		c.AddCommon("Protected paths",
			"Work that touches one of these waits for a person, so do that only if the task needs it:",
			prompt.Fence(strings.Join(protect, "\n")))
	}
	c.Add("Why earlier work was held for a person", prompt.Fence(strings.Join(a.Task.Verdicts.Shown, "\n")))
}
