package app

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/mask"
	"ralph/internal/planning"
	"ralph/internal/project"
	"ralph/internal/source/planfile"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Goal is what a person wants, and the plan that is written for it.
type Goal struct {
	Text string
	Plan string // relative to the checkout
	// Planned says that the plan has been written, so that only building is left.
	Planned bool

	p *project.Project
}

const (
	longestGoal = 64 << 10
	// goalPlans is the folder for a goal's plan when the project has one already.
	goalPlans = "plans"
)

// FindGoal says where a goal's plan is or will be, and changes nothing. File is absolute, or empty to have one chosen.
func FindGoal(p *project.Project, words, file string) (*Goal, error) {
	g := &Goal{Text: strings.TrimSpace(text.Clean(mask.Text(words))), p: p}
	switch {
	case g.Text == "":
		return nil, errors.New("the goal is empty; say what you want built")
	case len(g.Text) > longestGoal:
		return nil, errors.New("the goal is over 64 KB; put it in a file, and name that in the goal")
	case file != "":
		g.Plan = p.PlanPath(file)
	}
	state, err := p.Load(p.ScopeOf(project.FilesKind, g.name()))
	if err != nil {
		return nil, err
	}
	for _, t := range state.Tasks {
		earlier := strings.TrimPrefix(t.Title, status.GoalTitle)
		if g.Plan != "" && g.Plan != earlier {
			continue
		}
		g.Planned = g.wrote(t, earlier)
		if g.Planned || t.Doing() == work.StepLand {
			g.Plan = earlier
			return g, nil
		}
	}
	switch {
	case g.Plan == "":
		g.Plan = g.freePath()
	case !fs.ValidPath(g.Plan) || path.Ext(g.Plan) != ".md":
		return nil, fmt.Errorf("a goal's plan is a .md file in this repository, which %s is not", g.Plan)
	case g.exists(g.Plan):
		return nil, fmt.Errorf("%s exists, and --goal never overwrites a plan; name a new file, or none", g.Plan)
	}
	return g, nil
}

// name is that of the planning's scope. The same words carry on with the same planning.
func (g *Goal) name() string {
	return fmt.Sprintf("%s%.6x", status.GoalPrefix, sha256.Sum256([]byte(g.Text)))
}

func (g *Goal) exists(file string) bool {
	_, err := os.Lstat(g.p.Path(file))
	return err == nil
}

// wrote reports whether a file holds the plan that the task delivered, and not a later one in its place.
func (g *Goal) wrote(t *work.Task, file string) bool {
	now, err := os.ReadFile(g.p.Path(file))
	if err != nil || t.Commit() == "" {
		return false
	}
	then, _ := g.p.Committed(file, t.Commit())
	if then == nil && t.Work != nil { // git may have collected that commit, which no ref holds
		then, _ = g.p.Committed(file, t.Work.Commit)
	}
	return planning.ShareATask(file, then, now)
}

// freePath is the project's usual plan if there is none yet, and otherwise a new file named after the goal.
func (g *Goal) freePath() string {
	usual, err := planfile.Find(g.p, "")
	if err == nil && !g.exists(usual) && fs.ValidPath(usual) && path.Ext(usual) == ".md" {
		return usual
	}
	words := strings.Split(strings.ToLower(project.SafeName(g.Text)), "-")
	stem := strings.Join(words[:min(len(words), 5)], "-")
	if stem == "" || len(stem) > 60 {
		stem = g.name()
	}
	file := path.Join(goalPlans, stem+".md")
	for n := 2; g.exists(file); n++ {
		file = path.Join(goalPlans, fmt.Sprintf("%s-%d.md", stem, n))
	}
	return file
}

// Planning prepares the run that writes the plan. Flags are those of the build that is to follow.
func (g *Goal) Planning(flags project.Flags) (*Run, error) {
	build, err := newBuild(g.p, flags) // what would refuse the build must do so before a turn is paid for
	if err != nil {
		return nil, err
	}
	if err := RefuseIgnored(g.p, g.Plan); err != nil {
		return nil, err
	}
	own := project.Flags{Config: config.Overrides{}, Command: flags.Command, Budget: flags.Budget}
	for _, key := range []string{"agent", "model", "max_cost_usd", "max_attempts"} {
		if value, given := flags.Config[key]; given {
			own.Config[key] = value
		}
	}
	part := planning.GoalPart(g.Text, g.Plan, len(build.Checks) == 0 && !flags.NoVerify)
	r, err := OnFiles(g.p, g.name(), own, FileTask{
		ID: part.ID, Title: status.GoalTitle + g.Plan, Kind: work.PlanKind, Prompt: "goal.md",
		Brief: part.Brief, Keeps: part.Keeps, Faults: part.Faults, Writes: g.Plan,
		Lacks: func(files fs.FS) []string { return planning.MissingCriteria(files, g.Plan) },
	})
	if err == nil {
		r.Budget = describeBudget(r.env)
	}
	return r, err
}

// Remarks returns what the plan lacks, though it can be built.
func (g *Goal) Remarks() []string {
	return planning.MissingCriteria(os.DirFS(g.p.Repo.Checkout), g.Plan)
}

// Charge takes what the planning used in its last run out of a budget, unless a build has begun since.
func (g *Goal) Charge(budget *project.Budget) error {
	scope := g.p.ScopeOf(project.FilesKind, g.name())
	scopes, err := g.p.Scopes()
	at := slices.IndexFunc(scopes, func(s project.Scope) bool { return s == scope || g.p.IsBuild(s) })
	if at < 0 || scopes[at] != scope {
		return err
	}
	state, err := g.p.Load(scope)
	if err != nil {
		return err
	}
	budget.Spent = state.Run.Usage
	return g.p.Journal.Named(string(scope), core.Name(core.RunEnded{}), func(ended journal.Record) {
		budget.Took = max(0, ended.Time.Sub(state.Run.At))
	})
}
