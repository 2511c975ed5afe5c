package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/plan"
	"ralph/internal/text"
)

// Finding is one thing that Doctor looked at.
type Finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Doctor makes the checks that a build makes before it starts, and goes on past
// the first that fails.
func (p *Project) Doctor(ctx context.Context) (findings []Finding) {
	note := func(name, detail string, err error) bool {
		if err != nil {
			detail = err.Error()
		}
		findings = append(findings, Finding{name, err == nil, detail})
		return err == nil
	}
	version, err := p.Repo.Version()
	note("git", version, err)
	identity, err := p.Repo.Identity()
	note("identity", identity, err)
	free, err := p.freeDisk(diskToStart)
	note("disk", fmt.Sprintf("%.1f GB free; workspaces go in %s", float64(free)/(1<<30), p.pool.Dir), err)

	cfg, err := p.Config(nil)
	source := config.File
	if _, statErr := os.Stat(p.path(config.File)); statErr != nil {
		source = "none in this repository; `ralph init` writes one"
	}
	if !note("config", source, err) {
		return findings
	}
	r := p.runWith(cfg)
	r.Branch, err = p.chooseBranch(cfg)
	note("branch", r.Branch, err)

	name, chosen := p.chooseAgent(cfg)
	r.Agent, r.rules.Fleet = name, cfg.Runner == "temporal"
	program, err := r.readyAgent(cfg, name)
	note("agent", p.describeAgent(cfg, program, chosen), err)

	detail, err := r.examinePlan()
	note("plan", detail, err)

	r.Final = cfg.VerifyFinal
	r.rules.Panes, r.rules.Shared = cfg.Runner == "tmux", cfg.Workspace == "shared"
	if err = r.chooseChecks(); err == nil {
		err = cmp.Or(r.refuseUnchecked(), r.surveyProject(), r.refuseMissingChecks())
	}
	if imports := r.DescribeImports(); imports != "" {
		note("python", imports, nil)
	}
	if len(r.Setup) > 0 {
		note("setup", r.DescribeSetup(), r.refuseMissingSetup())
	}
	note("checks", strings.Join(append([]string{r.DescribeChecks()}, r.Warnings...), "\n"), err)
	if r.hooks = p.Repo.Hooks(); len(r.hooks) > 0 {
		note("hooks", strings.Join(r.hooks.Names(), ", ")+", run before the checks", errors.Join(r.preflightMessage(ctx), p.pool.ReleaseRefs()))
	}
	note("workspace", cfg.Workspace+", with the "+cfg.Runner+" runner", r.preflightWorkspace())
	if r.rules.Fleet {
		defer r.Close()
		err := r.preflightFleet(ctx)
		r.Parallel, r.Reviewer = cfg.MaxParallelTurns, cfg.Review
		note("fleet", strings.Join(append([]string{r.Fleet}, r.DescribeWorkers()...), "\n"), err)
	}
	return findings
}

// examinePlan opens the plan that a build would, or else an empty one, and describes it.
func (r *Run) examinePlan() (string, error) {
	r.planFile = &planFile{parsed: &plan.Plan{}}
	path, err := r.findPlan("")
	if plans, several := errors.AsType[SeveralPlans](err); several {
		return "several, so a build must be told which\n" + strings.TrimSuffix(plans.List(), "\n"), nil
	}
	file := r.openPlan(path, r.Branch, Flags{})
	if err == nil {
		_, err = file.read("")
	}
	if errors.Is(err, errNoPlan) {
		return "none yet; write " + path + ", or run: ralph task add TITLE", nil
	} else if err != nil {
		return "", err
	}
	r.planFile = file
	summary := fmt.Sprintf("%s: %s, %d open", path, text.Count(len(file.parsed.Tasks), "task"), len(r.openTasks()))
	return strings.Join(append([]string{summary}, file.parsed.Warnings...), "\n"), nil
}

// describeAgent says whether ralph delegates or stands alone, and why.
func (p *Project) describeAgent(cfg config.Config, a agent.Agent, chosen bool) string {
	why := "as configured"
	if chosen && a.IsOperator() {
		why = "since none is set and ralph runs inside " + p.outerAgent()
	} else if chosen {
		why = "the one installed, since none is set and no agent is running ralph"
	}
	switch a.Format {
	case agent.Operator:
		return fmt.Sprintf("%s, %s\nralph delegates, through files in %s", a.Name, why, RequestFolder(p.Repo.Checkout, cfg).Dir())
	case "":
		return fmt.Sprintf("%s, %s\nthe fleet's workers start it; permissions: %s", a.Name, why, cfg.Permissions)
	case agent.OperatorStdio:
		return fmt.Sprintf("%s, %s\nralph delegates, over stdout and stdin", a.Name, why)
	}
	return fmt.Sprintf("%s (%s), %s\nralph stands alone and starts it; permissions: %s", a.Name, a.Path+text.Quote(a.Command...), why, cfg.Permissions)
}

// DescribeChecks says which checks apply to every task, and where they come from.
func (t Terms) DescribeChecks() string {
	switch {
	case len(t.Checks) == 0 && t.StandIn != "":
		return "none yet: each task's own, or else " + t.StandIn + "'s, until some are detected"
	case len(t.Checks) == 0:
		return "none, apart from a task's own verify lines"
	case len(t.DetectedIn) > 0:
		return strings.Join(t.Checks, "; ") + " (detected from " + strings.Join(t.DetectedIn, ", ") + ")"
	}
	return strings.Join(t.Checks, "; ")
}

// DescribeSetup says how a workspace is prepared, or returns "".
func (t Terms) DescribeSetup() string {
	if len(t.SetupFrom) > 0 {
		return strings.Join(t.Setup, "; ") + " (detected from " + strings.Join(t.SetupFrom, ", ") + ")"
	}
	return strings.Join(t.Setup, "; ")
}

// DescribeImports says what is done about an editable Python install, or returns "".
func (t Terms) DescribeImports() string {
	if len(t.Imports) == 0 {
		return ""
	}
	return "imports from each workspace, in place of your checkout (" + strings.Join(t.Imports, ", ") + ")"
}

// Init writes a config for the project, unless it has one, and reports whether it did.
// With no name it pins the installed agent, unless that would keep an operator
// from being detected.
func (p *Project) Init(agentName string, forOperator bool) (written bool, err error) {
	if _, err := os.Lstat(p.path(config.File)); err == nil {
		return false, nil
	}
	cfg, err := p.Config(nil)
	if err != nil {
		return false, err
	}
	if agentName != "" {
		if _, err := p.findAgent(cfg, agentName); err != nil {
			return false, err
		}
	} else if !forOperator && p.outerAgent() == "" {
		agentName, _ = p.chooseProgram(cfg)
	}
	checks, _ := config.DetectChecks(os.DirFS(p.Repo.Checkout))
	return true, p.edit(config.File, func([]byte) ([]byte, error) { return config.Starter(agentName, checks), nil })
}
