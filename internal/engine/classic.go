package engine

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"ralph/internal/core"
	"ralph/internal/prompt"
	"ralph/internal/text"
)

// completionFile is how the classic loop's agent says that nothing is left to do.
const completionFile = "PROJECT_COMPLETE"

const defaultRounds = 20

// Loop prepares the classic loop: the prompt in a file goes to a fresh agent
// again and again, and each round is checked and landed. File is absolute.
func (p *Project) Loop(file string, flags Flags) (*Run, error) {
	flags.MaxIterations = cmp.Or(flags.MaxIterations, defaultRounds)
	r, err := p.newBuild(flags)
	if err != nil {
		return nil, err
	}
	r.Plan = p.planPath(file)
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("--prompt: %w", err)
	}
	instructions, _ := text.Decode(data)
	if err := text.Check(r.Plan, instructions); err != nil {
		return nil, err
	}
	if strings.TrimSpace(instructions) == "" {
		return nil, fmt.Errorf("%s is empty; write in it what the agent should do in each round", r.Plan)
	}
	if id, _ := p.Repo.Resolve("HEAD:" + completionFile); id != "" {
		return nil, fmt.Errorf("%s is committed, so the loop would end at once; remove it: git rm %[1]s && git commit", completionFile)
	}
	r.scope = p.scopeOf(loopKind, r.Plan)
	r.source = &roundSource{name: r.Plan, instructions: instructions, gated: r.cfg.Approval == "always"}
	r.target = r.targetBranch()
	return r, r.refuseUnchecked()
}

// roundSource always has one more round, until a round in which the agent
// declared the project complete has landed. A round's failed attempts are the
// rounds in a row with nothing landed.
type roundSource struct {
	name, instructions string
	gated              bool
	list               []item
}

func (s *roundSource) watched() []string { return nil }

func (s *roundSource) items(state *core.State) ([]item, error) {
	var last *core.Item
	if len(state.Order) > 0 {
		last = state.Items[state.Order[len(state.Order)-1]]
	}
	if s.list != nil && (last.Mark == core.Open || last.Final) {
		return nil, nil
	}
	s.list = nil
	for _, id := range state.Order {
		s.addRound(state.Items[id].Mark)
	}
	if last == nil || last.Mark != core.Open {
		s.addRound(core.Open)
	}
	return s.list, nil
}

func (s *roundSource) addRound(mark core.Mark) {
	n := len(s.list) + 1
	round := item{
		Spec: core.Spec{ID: fmt.Sprint("R", n), Title: fmt.Sprintf("Round %d of %s", n, s.name), Mark: mark},
		kind: "build", round: true, brief: briefRound,
		instructions: func() (string, error) { return s.instructions, nil },
	}
	if s.gated {
		round.Gate = core.ApprovalGate
	}
	s.list = append(s.list, round)
}

func briefRound(c *prompt.Context, _ *core.State) {
	c.Add("This is one round of a loop",
		"The instructions at the end go to a fresh agent again and again, so `git log` and the files are your only memory. "+
			"Do one sound step of the work in the current folder, and leave it uncommitted: ralph checks it and commits it. "+
			"To name the commit, append the line `commit: SUBJECT` to the file `.ralph-outbox`.",
		"When all of the work is done, and only then, create an empty file named "+completionFile+" in this folder. That ends the loop.")
}
