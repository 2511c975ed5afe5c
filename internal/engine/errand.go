package engine

import (
	"fmt"
	"io/fs"
	"slices"

	"ralph/internal/core"
	"ralph/internal/prompt"
	"ralph/internal/text"
)

// Errand is work on the user's files as they are now, committed or not: a
// planning turn, say, or a question. Its result goes to the checkout, uncommitted.
type Errand struct {
	ID, Title string
	Kind      string // RALPH_KIND
	Prompt    string // the name of its prompt file
	// Brief adds the context that comes before the prompt file.
	Brief func(*prompt.Context)
	// ReadOnly makes its answer its whole result.
	ReadOnly bool
	// MayNotChange lets it end with no change, if Judge finds no fault.
	MayNotChange bool
	// Keeps says which of the changed files reach the checkout.
	Keeps func(path string) bool
	// Judge returns faults to send back to the agent. It sees the files as they
	// would be, merged with those of the errands that finished before.
	Judge func(files fs.FS, changed []string) []string
}

// ReadOnly is Terms.Permissions for a run in which no turn may write.
const ReadOnly = "read-only"

// Errands prepares a run of errands, which may go in parallel. The name says
// what they are: a later run by that name carries on with any unfinished work.
func (p *Project) Errands(name string, flags Flags, errands ...Errand) (*Run, error) {
	if err := p.Checkout.Recover(); err != nil {
		return nil, err
	}
	r, err := p.newRun(flags)
	if err == nil {
		err = p.needCommit()
	}
	if err != nil {
		return nil, err
	}
	r.cfg.Setup = []string{} // they read the project, and never run it
	list := &listSource{}
	for _, e := range errands {
		if _, err := p.promptFile(e.Prompt)(); err != nil {
			return nil, err
		}
		list.list = append(list.list, item{
			Spec: core.Spec{ID: e.ID, Title: e.Title, Mark: core.Open, ReadOnly: e.ReadOnly, MayNotChange: e.MayNotChange},
			kind: e.Kind, instructions: p.promptFile(e.Prompt), keeps: e.Keeps, judge: e.Judge,
			brief: func(c *prompt.Context, _ *core.State) { e.Brief(c) },
		})
	}
	if !slices.ContainsFunc(errands, func(e Errand) bool { return !e.ReadOnly }) {
		r.Permissions = ReadOnly
	}
	r.Plan, r.scope, r.source, r.target = name, p.scopeOf(errandKind, name), list, &checkoutTarget{Project: p}
	return r, nil
}

// RefuseIgnored refuses a file that git ignores, since no work on it would count.
func (p *Project) RefuseIgnored(file string) error {
	ignored, err := p.Repo.Ignores(file)
	if ignored {
		return fmt.Errorf("git ignores %s, so ralph cannot keep it.\nRemove the rule that this shows: %s", file, text.Quote("git", "check-ignore", "-v", file))
	}
	return err
}

// listSource has a fixed list of items.
type listSource struct{ list []item }

func (s *listSource) watched() []string { return nil }

func (s *listSource) items(*core.State) ([]item, error) {
	list := s.list
	s.list = nil
	return list, nil
}
