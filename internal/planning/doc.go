// Package planning knows the way from an idea to a plan: which files each level
// reads and writes, what its agent is told, and what is wrong with the result.
// It also gathers the evidence by which finished work is judged. It only reads,
// and only through an fs.FS.
//
// # Build a goal
//
// An agent reads the repository and writes a [plan](plans.md#the-native-format); a small goal
// becomes one task. ralph checks the plan, shows it, and builds it on `y`, or after `e` has opened
// it in your editor. `--yes` does not ask. With no terminal and no `--yes`, it stops after writing,
// and exits 0. `--goal -` reads stdin.
//
//   - The plan has | Then
//   - no task, a cycle, an unknown need, a tick, a secret or another fault | It is sent back, and never passes.
//   - a task with no `verify`, in a project that has no checks | the same
//   - a task with no criteria: no text and no `verify` under its title | It is sent back if that was
//     the first attempt, another is left, and it took under a third of `--max-cost`. Otherwise the
//     plan is shown with a warning.
//
// Where the plan goes depends on the project:
//
//   - The project has | The plan goes to
//   - no plan | `PLAN.md`, or the `.md` file that `plan` names in the config
//   - a plan | a new file in `plans/`, named after the goal
//   - either, with `ralph build FILE --goal TEXT` | `FILE`, which must not exist
//
// The same goal again carries on with its plan, after a kill too. To plan afresh, delete the file.
// The prompt is `goal.md`. Of the build's flags, planning takes `--agent`, `--model`,
// `--max-attempts` and [the budgets](scheduling.md#budgets). Its cost, tokens and time count
// towards those of the build that the same command starts, and its cost is in that build's
// `cost_usd`. The time that you take to read the plan does not count towards `--max-time`.
//
// The agent has the plan's path in its prompt and in `$RALPH_PLAN`. If it writes a new plan to
// `PLAN.md` instead, ralph moves that to the path, and your own `PLAN.md` stays as it is. If it
// says `already-done:` and writes nothing, the command stops with its reason, and exits 3.
//
// Until the next build begins, `status` shows the last goal and the command that carries on;
// `--json` has it as `goal`, with `plan`, `task`, `running` and `resume`. If the planning fails or
// asks a question, it waits in `review` as the task `goal`, which takes `tell`.
//
// # Modes
//
//   - Command | Default | Also | Prompt
//   - `plan [NAME]`, `plan spec [NAME]` | interactive | – | `spec-interactive.md`
//   - `plan vision` | interactive | – | `vision-interactive.md`
//   - `plan roadmap` | interactive | auto, headless | `roadmap-interactive.md`, `roadmap-auto.md`
//   - `plan stories --milestone M` | interactive | auto, headless | `stories-interactive.md`,
//     `stories-auto.md`
//   - `plan tasks --story S` | interactive | auto, headless | `tasks-interactive.md`,
//     `tasks-auto.md`
//   - `plan tasks --milestone M` | auto | headless | `tasks-milestone.md`
//   - `plan subtasks --task T`, `--spec FILE` | auto | headless | `subtasks-auto.md`
//   - `build` | auto | headless | `build-auto.md`
//   - `calibrate [KIND]` | auto | headless | `calibrate-KIND.md`
//
// **Interactive** hands your terminal to the agent, in your checkout, with its usual permission
// questions and no timeout or log. cline, opencode and pi, which usually ask none, are made to ask
// before they edit or run a command. Leave the agent to finish. If it fails, ralph exits 1. cline
// starts in plan mode, where it cannot write, so it asks you to switch to act mode to save.
//
// **Auto** (`-a`) runs unattended and shows progress. **Headless** (`--headless`, which wins over
// `-a`) sends the progress to stderr and prints one object:
//
//	{"ok": true, "session_id": "…", "result": "…", "cost_usd": 0.42, "error": null}
//
// With one agent, these are its own session id and final text, and the cost of its attempts. With
// several, they are the run's id, each agent's text and the total.
//
// A mode that a command lacks is a usage error, as is a conversation with no terminal. All these
// commands take `--agent` and `--model`.
//
// An agent gets the context, a blank line, then the prompt file. To replace a prompt, put a file of
// the same name in `.ralph/prompts/`. The originals are in `internal/prompt/files/`. Paths and ids
// come in the context, so a replacement cannot lose them.
//
// `ralph completion bash|zsh|fish` prints completions for modes, milestones, stories, tasks and
// specifications. bash needs the `bash-completion` package.
//
// # Specifications
//
// For one feature, write a specification and split it:
//
//	ralph plan auth                             # a conversation; writes specs/auth.md
//	ralph plan subtasks --spec specs/auth.md    # writes specs/auth.plan.md
//	ralph build specs/auth.plan.md
//
// `ralph plan NAME` is one conversation about NAME; with no NAME the agent asks. A near miss of a
// level, such as `roadmp`, is refused. `ralph plan spec NAME` takes any name.
//
// Afterwards, also after Ctrl-C or the agent's failure, ralph commits the files in `specs/` that
// changed during the conversation, and nothing else. The subject is
// `ralph plan: Add NAME specification`, or `ralph plan: Update specifications`. With `--push` or
// `push_specs = true`, it then pushes the current branch to `origin` once; `--no-push` overrides
// the key. It does not push if `origin` lacks a commit from before the conversation, or one that
// changes files outside `specs/`. That, a failed push or a missing remote is only a warning.
//
// `plan subtasks --spec` takes a path or a name, and writes the plan beside the specification.
// Every task of `NAME.plan.md` gets `NAME.md` in its prompt.
//
// # The hierarchy
//
// For a product, go level by level. Each command ends by naming the next.
//
//	ralph plan vision
//	ralph plan roadmap
//	ralph plan stories --milestone mvp
//	ralph plan tasks --milestone mvp
//	ralph plan subtasks --task T-001
//	ralph build --milestone mvp
//	ralph calibrate
//
// The levels are:
//
//   - Level | Is | Under `docs/planning/`
//   - vision | who it is for, and what it will and will not be | `VISION.md`
//   - roadmap | a few ordered milestones | `ROADMAP.md`
//   - story | a need, with acceptance criteria | `milestones/M/stories/S-001.md`
//   - task | a technical approach | `milestones/M/tasks/T-001.md`
//   - subtask | one agent's work and one commit, with `needs:` and `verify:` | `T-001.1` in
//     `milestones/M/PLAN.md`
//
// You can write or edit any of these by hand. Their prose is free, and ralph reads only this much:
//
//   - What | From
//   - a milestone | a folder, or a name in the roadmap. `status` and completions list the headings,
//     best written `## NAME: Title`, or else the list items. `--milestone` takes any word of the
//     roadmap.
//   - an id | the file's name: `S-001.md`, `S-001-login.md` or `s1.md`
//   - a task's story | a line such as `Story: S-001`, or else the first of the milestone's stories
//     that it mentions
//   - a subtask's task | its id, a line `Task: T-001`, its title, the heading above it or its text,
//     in that order; or the milestone's only task
//
// Ids run through all milestones. If two milestones do share one, write `mvp/S-001`.
//
// Running a level again revises it. `tasks --milestone` gives each story that has no task its own
// agent, `-j` at a time, and its own range of ten ids, so expect gaps. If every story has tasks, it
// has each story's reviewed.
//
// `build --milestone M` runs the milestone's plan. However that plan is named, each subtask's
// prompt carries its task and story as your checkout has them, committed or not. A prompt quotes at
// most 32 KiB of any one file.
//
// # Unattended turns
//
// The agent works in a workspace that holds your uncommitted work, ignored files aside. Only the
// files of its level reach your checkout, uncommitted unless you give `--commit`. These faults go
// back to it, for up to `max_attempts` attempts:
//
//   - a file that is missing, empty or a link, or an id that is absent or taken
//   - a story that does not name its milestone, or a task that does not name its story
//   - a change to another story's task, or the removal of a story that has tasks
//   - a file that gains [a secret](sandbox.md#secrets-in-the-work)
//   - a plan that does not parse, or a new subtask that names no task
//   - a change to a done or skipped subtask, a tick, or the loss of another task's subtask
//
// After a conversation, those faults are warnings, and a secret stops the commit.
//
// If you edit the same lines meanwhile, ralph leaves your file alone and exits 3. After that, a
// failure or an interruption, the same command carries on from the agent's work.
//
// # Progress
//
//	$ ralph status
//	docs/planning: vision, roadmap, 2 milestones
//
//	  mvp  Members sign in  1/2 done, 1 attempt, $0.25
//	    S-001  Sign in  1/2 done
//	      T-001  Check passwords  1/2 done
//	    S-002  Sign out  no tasks yet
//	    next: T-001.2  Compare  ready
//
//	  loans  Members borrow  no stories yet
//
// The counts are of subtasks, and the attempts and cost those of building them. The current plan's
// tasks follow; `status --milestone M` shows just that plan.
//
// `status --json` gains `hierarchy`, with `vision` and `roadmap` (booleans), `next` (a command) and
// `milestones`. Each of those has `name`, `title`, `plan`, `counts`, `attempts`, `cost_usd`,
// `next_task`, `stories` and `tasks`, and `error` if its plan is broken. While there is no current
// plan, `plan` and `tasks` at the top are empty.
//
// # Calibrate
//
// `ralph calibrate [KIND]` has read-only agents judge the finished work of the last build's plan,
// or that of `--plan FILE` or `--milestone M`.
//
//   - KIND | Judges | Against
//   - `intention` | the diffs: too much, too little, the wrong thing | their tasks, stories or
//     specification
//   - `technical` | the diffs | `AGENTS.md`, `CLAUDE.md`, `CONTRIBUTING.md` and the like, and the
//     code around them
//   - `improve` | the turn logs, for waste | the build prompt, to which it suggests changes
//   - `all` (the default) | those three, at once | –
//
// The evidence covers the plan's last 40 tasks that were worked on, which share 96 KiB of diff or
// log. The agents can read the files for more.
//
// The report is printed, and saved as `.ralph/logs/calibration-ID.md`. Findings do not change the
// exit code. The boxes under its heading "Corrective tasks", and any `task:` lines from the
// [outbox](agents.md#the-outbox), are what `--apply` adds to the plan, each with `needs: none`. It
// skips a title that the plan has already.
//
// `--apply` runs the agents again, and they may not say the same. To take exactly the tasks that
// you have read, copy their boxes from the report into the plan.
package planning
