package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ralph/internal/planning"
	"ralph/internal/project"
	"ralph/internal/status"
)

func (a *invocation) plan() *cobra.Command {
	cmd := a.spec("plan", &cobra.Command{
		Use:   "plan [NAME]",
		Short: "Get from an idea to a plan: by a specification, or level by level",
		Long: `Talk a feature through with your agent, which writes specs/NAME.md. ralph then
commits it and pushes the branch.

For a whole product, go level by level instead. Each reads the one above, and
writes under docs/planning/.`,
		Example: `  ralph plan auth
  ralph plan subtasks --spec specs/auth.md
  ralph build specs/auth.plan.md

  ralph plan vision
  ralph plan roadmap
  ralph plan stories --milestone mvp --auto
  ralph plan tasks --milestone mvp
  ralph plan subtasks --task T-001
  ralph build --milestone mvp`,
	})
	cmd.AddCommand(
		a.spec("plan spec", &cobra.Command{
			Use: "spec [NAME]", Short: "Write a specification, even one named like a level",
			Long: "Talk a feature through with your agent, which writes specs/NAME.md. ralph then\ncommits it and pushes the branch.",
		}),
		a.level("vision", "Say who the product is for, and what it will and will not be",
			form{row: "plan vision", request: func(h *planning.Hierarchy, _ string) (planning.Request, error) { return h.VisionRequest() }}),
		a.level("roadmap", "Turn the vision into a few ordered milestones",
			form{row: "plan roadmap", request: func(h *planning.Hierarchy, _ string) (planning.Request, error) { return h.RoadmapRequest() }}),
		a.level("stories", "Turn a milestone into needs, with acceptance criteria",
			form{"plan stories", "milestone", "write the stories of the milestone `M`", (*planning.Hierarchy).StoriesRequest}),
		a.level("tasks", "Turn stories into technical approaches",
			form{"plan tasks --story", "story", "write the tasks of the story `S`", (*planning.Hierarchy).StoryTasksRequest},
			form{"plan tasks --milestone", "milestone", "cover every story of the milestone `M`, in parallel", (*planning.Hierarchy).MilestoneTasksRequest}),
		a.level("subtasks", "Split a task or a specification into a plan that ralph can build",
			form{"plan subtasks", "task", "add the subtasks of the task `T` to its milestone's plan", (*planning.Hierarchy).SubtasksRequest},
			form{"plan subtasks", "spec", "write the plan of the specification in `FILE`, beside it", a.specPlanRequest}),
	)
	return cmd
}

// form is one way to call a level: its row in the mode table, the flag that
// names what to work from, if any, and the request that it asks for.
type form struct {
	row, flag, help string
	request         func(h *planning.Hierarchy, name string) (planning.Request, error)
}

func (a *invocation) level(name, short string, forms ...form) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Long: short + ".", Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions}
	var rows, choices []string
	for _, f := range forms {
		rows = append(rows, f.row)
		if f.flag != "" {
			cmd.Flags().String(f.flag, "", f.help)
			a.completePlanning(cmd, f.flag)
			value, _ := pflag.UnquoteUsage(cmd.Flag(f.flag))
			choices = append(choices, "--"+f.flag+" "+value)
		}
	}
	pickMode := a.withModes(cmd, rows...)
	agentFlags(cmd)
	commit := cmd.Flags().Bool("commit", false, "commit the files that it writes")
	if !cmd.Flag("headless").Hidden {
		a.reports(cmd)
	}
	if name == "tasks" {
		cmd.Flags().IntP("jobs", "j", 0, "plan up to `N` stories at once (default 3)")
	}
	if choices != nil {
		cmd.Use += " " + strings.Join(choices, " | ")
	}

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		a.headless = a.headless || a.json
		f, subject, ok := formOf(cmd, forms)
		if !ok {
			return usagef("`ralph plan %s` takes %s", name, strings.Join(choices, " or else "))
		}
		picked, wrongMode := pickMode(f.row)
		p, err := a.open()
		if err != nil {
			return err
		}
		hierarchy := planning.Read(filesOf(p))
		request, err := f.request(hierarchy, subject)
		if err := errors.Join(hierarchy.Check(), err, wrongMode); err != nil {
			return err
		}
		l := levelRun{invocation: a, request: request, prompt: picked.prompt, commit: *commit}
		l.flags = project.Flags{Config: overrides(cmd.Flags()), Command: a.sameCommand(cmd, nil)}
		if picked.mode == interactiveMode {
			return l.converse()
		}
		if modeTable[f.row].interactive != "" {
			l.flags.Command += " --auto"
		}
		return l.runUnattended(cmd.Context())
	}
	return cmd
}

// formOf returns the form that the flags choose, if they choose just one.
func formOf(cmd *cobra.Command, forms []form) (chosen form, subject string, ok bool) {
	given := 0
	for _, f := range forms {
		if value, _ := cmd.Flags().GetString(f.flag); value != "" || f.flag == "" {
			chosen, subject, given = f, value, given+1
		}
	}
	return chosen, subject, given == 1
}

func filesOf(p *status.Reader) fs.FS { return os.DirFS(p.Repo.Checkout) }

// specPlanRequest takes a specification's path from here or from the top, or its name.
func (a *invocation) specPlanRequest(h *planning.Hierarchy, given string) (planning.Request, error) {
	top := a.project.Repo.Checkout
	file := a.abs(given)
	if _, err := os.Stat(file); err != nil && !filepath.IsAbs(given) {
		if file = filepath.Join(top, given); filepath.Base(given) == given {
			file = filepath.Join(top, planning.SpecFile(given))
		}
	}
	inside, err := filepath.Rel(top, filepath.Join(resolved(filepath.Dir(file)), filepath.Base(file)))
	if err != nil {
		return planning.Request{}, err
	}
	return h.SpecPlanRequest(inside, a.fromHere)
}

// fromHere turns a path in the checkout into one for the user to type.
func (a *invocation) fromHere(file string) string {
	if path, err := filepath.Rel(resolved(a.abs(".")), filepath.Join(a.project.Repo.Checkout, file)); err == nil {
		return path
	}
	return file
}

// resolved follows the links in a path, if it exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
