package project

import (
	"fmt"
	"strings"

	"ralph/internal/journal"
	"ralph/internal/mask"
	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/work"
)

// JobPrefix starts a job's id.
const JobPrefix = "job-"

// JobID returns the id of a job's one task, which names its scope too.
func JobID(number int64) string { return fmt.Sprint(JobPrefix, number) }

// JobMark starts the name of a job that cannot be taken for a task's, since no id has a colon.
const JobMark = "job:"

// OnlyJob returns that name for a job's id, and any other id as it is.
func OnlyJob(id string) string { return swapPrefix(id, JobPrefix, JobMark) }

// TaskID undoes OnlyJob.
func TaskID(name string) string { return swapPrefix(name, JobMark, JobPrefix) }

func swapPrefix(s, old, with string) string {
	if rest, ok := strings.CutPrefix(s, old); ok {
		return with + rest
	}
	return s
}

// Title makes a commit's subject of a request.
func Title(words string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(text.Clean(mask.Text(words))), "\n")
	return text.Line(first, 72)
}

// DefineJob returns a job's task. With no plan to hold its mark, the journal does.
func (p *Project) DefineJob(job journal.Job) work.Definition {
	return work.Definition{
		Spec: work.Spec{ID: JobID(job.Number), Title: Title(job.Text)},
		Body: job.Text, Kind: work.BuildKind, Instructions: p.Instructions(prompt.Build),
		Brief: func(c work.Prompt, _ []work.Task) {
			prompt.AddProtocol(c)
			c.Add("Your task", job.Text)
		},
	}
}

// DetachJob carries a job on in a process of its own.
func (p *Project) DetachJob(id string) error {
	_, err := p.Detach("-C", p.Repo.Checkout, "jobs", "run", id)
	return err
}

// UndoStack returns the checkout's.
func (p *Project) UndoStack() journal.UndoStack { return p.Journal.UndoStack(p.Name()) }
