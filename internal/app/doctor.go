package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/git"
	"ralph/internal/judge/hooks"
	"ralph/internal/project"
	"ralph/internal/source/planfile"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Diagnosis is one thing that Doctor looked at.
type Diagnosis struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Doctor makes the checks that a build makes before it starts, and goes on past the first that fails.
func Doctor(ctx context.Context, p *project.Project) (all []Diagnosis) {
	note := func(name string, err error, detail ...string) {
		if err != nil {
			detail = []string{err.Error()}
		}
		all = append(all, Diagnosis{name, err == nil, strings.Join(detail, "\n")})
	}
	version, err := p.Repo.Version()
	note("git", err, version)
	identity, err := p.Repo.Identity()
	note("identity", err, identity)
	free, err := p.FreeDisk(project.DiskToStart)
	note("disk", err, fmt.Sprintf("%.1f GB free; workspaces go in %s", float64(free)/(1<<30), p.Pool.Dir))
	cfg, err := p.LoadConfig(nil)
	source := config.File
	if !git.Exists(p.Path(config.File)) {
		source = "none in this repository; `ralph init` writes one"
	}
	note("config", err, append([]string{source}, cfg.Warnings()...)...)
	if err != nil {
		return all
	}
	r := runWith(p, cfg, project.Flags{})
	defer r.Close()
	err = r.chooseBranch()
	note("branch", err, r.Branch)
	if err == nil && (cfg.Push || cfg.PushWork) {
		err = r.publisher.preflight(ctx, false, false)
		note("push", err, "to "+r.publisher.remote+", after each landing")
	}
	note("agent", r.ready(r.Agent), describeAgent(r))
	detail, err := examinePlan(r)
	note("plan", err, detail...)
	r.Final = cfg.VerifyFinal
	if err = r.chooseChecks(); err == nil {
		err = cmp.Or(r.refuseUnchecked(), r.survey(), r.refuseMissingChecks())
	}
	if imports := r.DescribeImports(); imports != "" {
		note("python", nil, imports)
	}
	if len(r.Setup) > 0 {
		note("setup", r.workspaces.RefuseMissingSetup(), r.DescribeSetup())
	}
	note("checks", err, append([]string{r.DescribeChecks()}, r.Warnings...)...)
	r.landOnBranch()
	for _, j := range r.parts.Judges {
		if j, ok := j.(*hooks.Judge); ok {
			err := errors.Join(j.Preflight(ctx, r.openTasks()), p.Pool.ReleaseRefs())
			note("hooks", err, strings.Join(j.Hooks.Names(), ", ")+", run before the checks")
		}
	}
	note("workspace", r.workspaces.Preflight(), cfg.Workspace+", with the "+cfg.Runner+" runner")
	r.Sandbox, r.Unconfined = describeSandbox(r)
	note("sandbox", r.workspaces.Sandbox().Preflight(), cmp.Or(r.DescribeSandbox(), "off, as configured"))
	if cfg.Runner == config.Temporal {
		r.Fleet, r.Workers, err = r.fleet.Preflight(ctx)
		note("fleet", err, append([]string{r.Fleet}, r.DescribeWorkers()...)...)
	}
	return all
}

// examinePlan reads the plan that a build would, and describes it.
func examinePlan(r *Run) ([]string, error) {
	path, err := planfile.Find(r.env.Project, "")
	if plans, several := errors.AsType[planfile.SeveralPlans](err); several {
		return []string{"several, so a build must be told which", strings.TrimSuffix(plans.List(), "\n")}, nil
	}
	if err == nil {
		err = r.readSource(path)
	}
	r.Warnings = nil // they are shown here
	if errors.Is(err, planfile.ErrNoPlan) {
		return []string{"none yet; write " + path + ", or run: ralph task add TITLE"}, nil
	}
	lines := []string{fmt.Sprintf("%s: %s, %d open", path, text.Count(len(r.tasks), "task"), len(openOf(r.tasks, "")))}
	if r.plan != nil {
		lines = append(lines, r.plan.Parsed.Warnings...)
	}
	return lines, err
}

// describeAgent says whether ralph delegates or starts the agent itself, and why.
func describeAgent(r *Run) string {
	env, cfg, why := r.env, r.env.Config, "as configured"
	switch {
	case r.AgentChosen && r.Delegates():
		why = "since none is set and ralph runs inside " + env.OuterAgent()
	case r.AgentChosen && r.Agent == agent.API:
		why = "since none is set, " + agent.WhyAPI
	case r.AgentChosen:
		why = "the one installed, since none is set and no agent is running ralph"
	}
	switch work.ExecutorFor(r.parts.Executors, r.Agent).Name() {
	case agent.Operator:
		folder := project.RequestFolder(env.Repo.Checkout, cfg)
		return fmt.Sprintf("%s, %s\nralph delegates, through files in %s", r.Agent, why, folder.Dir())
	case agent.OperatorStdio:
		return fmt.Sprintf("%s, %s\nralph delegates, over stdout and stdin", r.Agent, why)
	case config.Temporal:
		return fmt.Sprintf("%s, %s\nthe fleet's workers start it; permissions: %s", r.Agent, why, cfg.Permissions)
	}
	a, _ := env.OwnAgents().Find(r.Agent) // an error is shown in place of all this
	return fmt.Sprintf("%s (%s), %s\nralph starts it for each turn; permissions: %s",
		a.Name, a.Path+text.Quote(a.Command...), why, cfg.Permissions)
}
