// Package plancmd has the commands in which an agent writes or judges plans: plan, its levels, and calibrate.
package plancmd

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/planning"
	"ralph/internal/project"
)

const specHelp = `Talk a feature through with your agent, which writes specs/NAME.md. ralph then
commits it. With --push, it pushes the branch too.`

// Plan is `ralph plan`, with a command for each level.
func Plan(inv *command.Invocation) *cobra.Command {
	cmd := specCmd(inv, "plan", &cobra.Command{
		Use:   "plan [NAME]",
		Short: "Get from an idea to a plan: by a specification, or level by level",
		Long: specHelp + `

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
		specCmd(inv, "plan spec", &cobra.Command{
			Use: "spec [NAME]", Short: "Write a specification, even one named like a level", Long: specHelp,
		}),
		levelCmd(inv, "vision", "Say who the product is for, and what it will and will not be",
			flagless("plan vision", (*planning.Hierarchy).VisionRequest)),
		levelCmd(inv, "roadmap", "Turn the vision into a few ordered milestones",
			flagless("plan roadmap", (*planning.Hierarchy).RoadmapRequest)),
		levelCmd(inv, "stories", "Turn a milestone into needs, with acceptance criteria",
			form{"plan stories", "milestone", "write the stories of the milestone `M`", (*planning.Hierarchy).StoriesRequest}),
		levelCmd(inv, "tasks", "Turn stories into technical approaches",
			form{"plan tasks --story", "story", "write the tasks of the story `S`", (*planning.Hierarchy).StoryTasksRequest},
			form{"plan tasks --milestone", "milestone", "cover every story of the milestone `M`, in parallel",
				(*planning.Hierarchy).MilestoneTasksRequest}),
		levelCmd(inv, "subtasks", "Split a task or a specification into a plan that ralph can build",
			form{"plan subtasks", "task", "add the subtasks of the task `T` to its milestone's plan",
				(*planning.Hierarchy).SubtasksRequest},
			form{"plan subtasks", "spec", "write the plan of the specification in `FILE`, beside it",
				func(h *planning.Hierarchy, file string) (planning.Request, error) {
					return specPlanRequest(inv, h, file)
				}}),
	)
	return cmd
}

// form is one way to call a level: its row in the mode table, the flag that
// names what to work from, if any, and the request that it asks for.
type form struct {
	row, flag, help string
	request         func(h *planning.Hierarchy, name string) (planning.Request, error)
}

func flagless(row string, request func(*planning.Hierarchy) (planning.Request, error)) form {
	return form{row: row, request: func(h *planning.Hierarchy, _ string) (planning.Request, error) { return request(h) }}
}

func levelCmd(inv *command.Invocation, name, short string, forms ...form) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Long: short + "."}
	cmd.Args = command.Takes(0, 0)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	var rows, choices []string
	for _, f := range forms {
		rows = append(rows, f.row)
		if f.flag != "" {
			cmd.Flags().String(f.flag, "", f.help)
			inv.CompletePlanning(cmd, f.flag)
			value, _ := pflag.UnquoteUsage(cmd.Flag(f.flag))
			choices = append(choices, "--"+f.flag+" "+value)
		}
	}
	pickMode := inv.WithModes(cmd, rows...)
	command.AgentFlags(cmd)
	commit := cmd.Flags().Bool("commit", false, "commit the files that it writes")
	if !cmd.Flag("headless").Hidden {
		inv.WithJSON(cmd)
	}
	if name == "tasks" {
		cmd.Flags().IntP("jobs", "j", 0, "plan up to `N` stories at once (default 3)")
	}
	if choices != nil {
		cmd.Use += " " + strings.Join(choices, " | ")
	}

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		inv.Headless = inv.Headless || inv.JSON
		f, subject, ok := formOf(cmd, forms)
		if !ok {
			return exit.Usagef("`ralph plan %s` takes %s", name, strings.Join(choices, " or else "))
		}
		picked, wrongMode := pickMode(f.row)
		p, err := inv.Open()
		if err != nil {
			return err
		}
		hierarchy := planning.Read(os.DirFS(p.Repo.Checkout))
		request, err := f.request(hierarchy, subject)
		if err := errors.Join(hierarchy.Check(), err, wrongMode); err != nil {
			return err
		}
		l := levelRun{inv: inv, request: request, prompt: picked.Prompt, commit: *commit}
		l.flags = project.Flags{Config: command.Overrides(cmd.Flags()), Command: inv.SameCommand(cmd, nil)}
		if picked.Mode == command.Interactive {
			return l.converse()
		}
		if command.Converses(f.row) {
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
			chosen, subject = f, value
			given++
		}
	}
	return chosen, subject, given == 1
}

// specPlanRequest takes a specification's path from here or from the top, or its name.
func specPlanRequest(inv *command.Invocation, h *planning.Hierarchy, given string) (planning.Request, error) {
	top := inv.Project.Repo.Checkout
	file := inv.Abs(given)
	if _, err := os.Stat(file); err != nil && !filepath.IsAbs(given) {
		file = filepath.Join(top, given)
		if isName := filepath.Base(given) == given; isName {
			file = filepath.Join(top, planning.SpecFile(given))
		}
	}
	inside, err := filepath.Rel(top, filepath.Join(command.Resolved(filepath.Dir(file)), filepath.Base(file)))
	if err != nil {
		return planning.Request{}, err
	}
	return h.SpecPlanRequest(inside, inv.FromHere)
}
