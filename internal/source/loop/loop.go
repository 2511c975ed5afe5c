package loop

import (
	"fmt"
	"os"
	"strings"

	"ralph/internal/project"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Source always has one more round, until one in which the agent declared the
// project complete has landed. A round's failed attempts are the rounds in a
// row with nothing landed.
type Source struct {
	name, instructions string
	gate               work.Gate
	rounds             []work.Definition
}

// Open reads the prompt, from a path as project.PlanPath gives it.
func Open(p *project.Project, path string, gate work.Gate) (*Source, error) {
	data, err := os.ReadFile(p.Path(path))
	if err != nil {
		return nil, fmt.Errorf("--prompt: %w", err)
	}
	instructions, _ := text.Decode(data)
	if err := text.Check(path, instructions); err != nil {
		return nil, err
	}
	if strings.TrimSpace(instructions) == "" {
		return nil, fmt.Errorf("%s is empty; write in it what the agent should do in each round", path)
	}
	if id, _ := p.Repo.Resolve("HEAD:" + work.CompletionFile); id != "" {
		const format = "%s is committed, so the loop would end at once; remove it: git rm %[1]s && git commit"
		return nil, fmt.Errorf(format, work.CompletionFile)
	}
	return &Source{name: path, instructions: instructions, gate: gate}, nil
}

// Kind is a loop's.
func (s *Source) Kind() string { return project.LoopKind }

// Watched is empty, since the prompt is read once.
func (s *Source) Watched() []string { return nil }

// Tasks returns the rounds so far, and the next.
func (s *Source) Tasks(h work.History) ([]work.Definition, bool, error) {
	var last *work.Task
	if len(h.Order) > 0 {
		last = h.Tasks[h.Order[len(h.Order)-1]]
	}
	// A run that starts after the last round has landed is asked for more.
	goesOn := last == nil || last.Mark != work.Open && (!last.EndsLoop() || len(s.rounds) < len(h.Order))
	known, wanted := len(s.rounds), len(h.Order)
	if goesOn {
		wanted++
	}
	for n := known + 1; n <= wanted; n++ {
		s.rounds = append(s.rounds, work.Definition{
			Spec: work.Spec{ID: fmt.Sprint("R", n), Title: fmt.Sprintf("Round %d of %s", n, s.name), Gate: s.gate},
			Kind: work.BuildKind, Round: true, Brief: brief,
			Instructions: func() (string, error) { return s.instructions, nil },
		})
	}
	return s.rounds, len(s.rounds) > known, nil
}

func brief(c work.Prompt, _ []work.Task) {
	c.Add("This is one round of a loop",
		"The instructions at the end go to a fresh agent again and again, so `git log` and the files are your only "+
			"memory. Do one sound step of the work in the current folder, and leave it uncommitted: ralph checks it "+
			"and commits it. To name the commit, append the line `commit: SUBJECT` to the file `.ralph-outbox`.",
		"When all of the work is done, and only then, create an empty file named "+work.CompletionFile+
			" in this folder, or append `already-done: WHY` to `.ralph-outbox`. Either ends the loop.",
		"If you cannot go on honestly, as when a test seems wrong, append `incomplete: WHY` and stop. "+
			"Your work is kept, and a person reads why.")
}
