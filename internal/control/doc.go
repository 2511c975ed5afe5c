// Package control carries out what a person asks for. It hands an intent to the
// process that owns the plan or job, or else becomes the owner for just as long as it takes.
//
// An approval, rejection or answer carries what the person saw (`core/seen.go`), and an approval
// lapses when the work changes. `control.Say` is `tell` for every face: it picks the intent that
// the task's state calls for. `app.Goal` finds a goal's plan, or makes the run that writes it.
//
// # Tell a task something
//
//   - The task | `ralph tell TASK TEXT` | `effect`
//   - asked a question | answers it | `answered`
//   - has work that is held or being checked | rejects it, with your feedback | `rejected`
//   - failed, gave up or was skipped | gives it new attempts, with your hint | `retried`
//   - has a turn running | stops the turn, and goes on from its work with your words. A turn in a
//     pane, with the operator or on a worker finishes first. | `steered`
//   - is ready, or needs another | adds a note for its next turn | `noted`
//   - is manual, or the mode is interactive | starts a turn now | `started`
//   - is done | adds a task that needs it and has its checks; for a job, starts another |
//     `follow-up`
//
// ralph says which it did. With no build running, a job or a manual task starts in the background;
// for any other, ralph says that it waits for `ralph build`. The words are in `logs` and `replay`.
// Each later prompt of the task has all of them in full: after a retry, an escalation, an `undo` or
// a [rewording](plans.md#editing-a-task), and in its tries, reviews and
// [parts](scheduling.md#split). One message may be 100 KB. Once a task has had 256 KB in all, ralph
// refuses more and exits 2. A follow-up has the words as its description. That of an issue's task
// lands on the same pull request or, once that is merged, on a new one.
//
// `--work ID` and `--question ID` refuse if the task [has changed](#what-an-approval-covers).
// `--json` prints `id`, `effect` and `message`, as do `POST /api/tasks/ID/tell` and the MCP tool
// `tell`.
//
// # Review what waits
//
// `ralph review` shows each task and job that needs you: why, its evidence, and its diff or
// question.
//
//   - Key | Does
//   - `a` | Approves the version on show, which lands if it passes the checks. It is not offered
//     beside a question, or while the work has a conflict.
//   - `t` | Tells it something. An empty line goes back.
//   - `R` | Retries a failure with no hint.
//   - `d` | Shows the whole diff, in `$PAGER`.
//   - `e` | Opens its changed files in `$VISUAL` or `$EDITOR`, then shows the new diff.
//   - `o` | Takes over: a shell in its workspace. Your edits become its work when you exit.
//   - `n`, `q` | Skips to the next, as `s` does; quits.
//
// The keys on offer mean the same in [the dashboards](dashboards.md#keys-of-the-terminal-view).
//
// At the end it offers to carry on with the build, with the last build's flags. With no terminal it
// lists them, each with its command, and `--json` prints `plan` and `tasks`.
//
// # Looking and changing
//
// A command that names a task means the plan of the current or last build, or `--plan FILE`, which
// it needs while several are being built.
//
//   - Command | Does
//   - `status [PLAN]` | Shows each task's state, and why it is stuck.
//   - `report [PLAN]` | Sums that up in [Markdown](building.md#the-report).
//   - `logs TASK [-f]` | Shows its turns and checks.
//   - `diff TASK` | Shows its commit, or its newest work.
//   - `task add TITLE` | Appends a task; takes `--needs`, `--verify`, `--gate`, `--id` and `-d`.
//   - `task retry TASK [-m TEXT]` | Gives new attempts, or answers the agent's question.
//   - `task skip TASK`, `task done TASK` | Marks it on your word.
//
// # The switch
//
//   - Command | Does
//   - `run mode interactive` | Once it returns, the scheduler starts no turn and lands nothing.
//     Running turns finish, and their work is kept.
//   - `run mode auto` | Carries on. Work at hand, the agent's or yours, is checked and landed with
//     no new turn if it passes.
//   - `run mode` | Prints the mode, which is stored with the plan and can be set before a build.
//   - `run stop` | Has the build finish its turns and exit, with 3 if work is left.
//   - `build --detach` | Builds in the background, outliving the terminal. Its output goes to
//     `.ralph/logs/`.
//
// # By hand
//
// Each of these works from any shell, with or without a running build. With none, it runs the
// engine for just that task, using the last build's branch and flags, and starts no turn that you
// did not ask for.
//
//   - Command | Does | Exit code
//   - `turn send TASK TEXT` | Runs one turn with your message (`-` reads stdin), continuing the
//     conversation where the agent can. It waits for a free slot, and is refused while the task has
//     a turn. On a manual task, or in interactive mode, the work then waits for `approve`. | 1 if
//     the turn fails or, with no build running, the checks that follow it do
//   - `verify TASK` | Runs the checks on what the workspace holds now. | 1 if they fail
//   - `approve TASK [--work ID]` | Checks its newest work, or [only that
//     version](#what-an-approval-covers), and lands it. | 1 if the checks or the
//     [review](evidence.md#review) fail, 3 if your checkout is in the way or the work changes
//   - `reject TASK [-m] FEEDBACK` | Sends the work back for another turn. On a manual task, or in
//     interactive mode, the feedback waits for that turn. | –
//   - `undo TASK` | Lands a revert through the project's checks, and reopens the task. If done
//     tasks need it, it refuses and names them; `--cascade` undoes them first. | 1 if a revert
//     conflicts, fails the checks or has your edits in its way; a cascade stops there
//
// A refusal exits 2. With `--json`, stdout is the task as in `status --json`, and progress goes to
// stderr. An agent or a check of this repository is refused all of these commands, which guards
// against accidents and is no security boundary.
//
// If a build has the work, Ctrl-C only ends the watching. Otherwise it acts as it does on a build,
// and after a crash the same command carries on. A second command hands its work to the first,
// which stays until both are done, and a `build` waits for them.
//
// A task that waits for you has a workspace of its own, which `status` names. Edit it freely. Each
// word from you gives the task a full set of attempts again. In auto mode, a running build takes up
// an undone task at once, so switch mode first if it should not.
//
// # What an approval covers
//
//	ralph diff T2                              # ends with the version's id
//	ralph approve T2 --work 3f9c0a41d27be865
//
// An approval is for one version of a task's work. A later turn, a file saved in the workspace and
// a commit hook's rewrite each make a new one. The id is `work` in `status --json` and
// `diff --json`.
//
//   - The work changes | Then
//   - before you approve | With `--work`, ralph refuses, shows the new version and exits 2. Without
//     it, you approve the newest.
//   - on its way to the checks | The approval lapses, and `approve` exits 3. Hooks first run on a
//     manual task at `verify` or `approve`, so `verify` it before you read it.
//   - in the workspace, during the checks | The approved version lands. Your later edits are kept
//     under `refs/ralph/`.
//
// `tell`, `reject` and `task retry` take `--work` too, and with `--question ID`, `tell` or
// `task retry` answers only the question with that `question_id`. The terminal view and the page
// always send the plan, the question and the version whose diff you last opened, or else the one
// that they list. If that is out of date, they open the new diff.
//
// # What blocks a task
//
//   - `blocked` | `cause` | Why | Cleared by
//   - `dependency` | `upstream` | It needs an open task. | that task being done or skipped
//   - `manual` | `gate` | `gate: manual` | `turn send` or your edits, then `approve`
//   - `manual` | `question` | The agent asked something. | `tell`
//   - `manual` | `incomplete` | The agent [gave up](agents.md#giving-up), and said why. | `tell`
//   - `manual` | `checkout` | Your file is in the way. | moving or committing it
//   - `manual` | `submodule` | It edited a [submodule](workspaces.md#submodules). | committing
//     there, then `task retry`; or `approve` for the rest
//   - `manual` | `operator` | The [operator](delegation.md#the-operator) did not answer in time. |
//     the next `build`, or `task retry`
//   - `manual` | `held` | You are in its pane or chat. | leaving
//   - `approval` | `gate` | `gate: approval`, or `approval = "always"` | `approve` or `reject`
//   - `approval` | `guard` | [The guard](evidence.md#the-guard) found something, or the work edits
//     [an uncommitted file of yours](projects.md#uncommitted-files); `status` has the lines. |
//     `approve`, `reject`, or an `allow:` line
//   - `approval` | `evidence` | It has a [doubt](evidence.md#doubts) that no reviewer has
//     cleared. | `approve` or `reject`
//   - `mode` | `interactive` | The scheduler is off. | `run mode auto`, or `turn send` and
//     `approve`
//
// # Jobs
//
// A job is one task with no plan. It gets what a plan's task gets: a workspace, the checks,
// repairs, and one landed commit. Jobs run together, and beside a build.
//
//   - Command | Does
//   - `do TEXT` | Runs a job as `job-N`, with a build's exit codes. `-` reads stdin. It takes
//     `--agent`, `--model`, `--verify`, `--no-verify`, `--branch` and `--max-attempts`.
//   - `do --detach TEXT` | Returns once the job has begun, as the REPL's background mode does. The
//     job outlives the terminal, and its output goes to `.ralph/logs/`.
//   - `do --headless TEXT` | Prints one object, in which `session_id` is the job's id and `result`
//     the agent's last words.
//   - `jobs` | Lists this checkout's jobs, oldest first.
//   - `jobs show ID` | Shows what was asked, the answer, and how it stands.
//   - `jobs cancel ID` | Ends the job, and returns once its processes are gone. Its work is kept.
//
// A job takes a number that no task `job-N` of the plan has. If the plan gains such a task later,
// commands refuse the bare id: `--plan FILE` means the task, and `job:N` the job.
//
// The first line of the text is the title that [the commit](building.md#the-commit) takes its
// subject from, cut at 72 columns, and `Ralph-Task` is `job-N`. A job starts from the branch's last
// commit, so it does not see uncommitted work. It keeps its branch and flags for good. With
// `workspace = "shared"`, a job waits its turn at the checkout.
//
// With `--json`, a job has a task's fields, and `text`, `answer`, `started`, `running`, `cancelled`
// and `undone`. `running` is false while it waits for you.
//
// # A job that stops short
//
// `tell`, `logs`, `diff`, `verify`, `approve`, `reject`, `undo`, `attach`, `task retry` and
// `turn send` take a job's id. `task retry` and `reject` start the job again in the background if
// no process has it.
//
//   - `jobs` shows | Why | Next
//   - `BLOCKED(manual)` | The agent asked a question. | `tell ID ANSWER`
//   - `BLOCKED(manual)` | Your uncommitted file is in the way. | Move or commit it. A detached job
//     then lands by itself; otherwise, `task retry ID`.
//   - `BLOCKED(approval)` | `approval = "always"` | `approve` or `reject`
//   - `failed` | It is out of attempts. | `task retry ID`
//   - `interrupted`, `cancelled` | Its process was stopped or killed. | `task retry ID` carries on
//     from its work.
//
// A detached job that waits for you keeps its process, which uses no CPU, until it is finished or
// cancelled.
//
// # Undo and redo
//
// Each checkout has a ledger of applied proposals and landed jobs. The REPL's `/undo` takes back
// the newest, to any depth and across restarts, and `/redo` takes back the last undo. A new change
// ends what can be redone. `ralph undo job-N` undoes one job out of turn.
//
//   - Entry | Undo | Redo | Refused when
//   - proposal | Puts back each path that it touched. | Puts back each path as it left it. | One of
//     those paths has changed since.
//   - job | Lands a revert. | Lands a revert of the revert. | The commit conflicts, fails the
//     checks, or would overwrite an uncommitted file.
//
// A refusal changes nothing, and says which file or check is the cause. After a crash, repeat the
// command.
//
// For a proposal, ralph keeps the bytes on disk before and after, with no filters or line-end
// conversion, and permission bits, symlinks and folders. They are under `refs/ralph/undo/`, safe
// from `git gc`; `clean` leaves them. The index is never touched. A new folder in which you have
// since put files stays. Owners, timestamps, extended attributes and hard links are not restored.
//
// # Replay
//
// `ralph replay [ID]`, or `/replay` in the REPL, prints a conversation, build or job again:
// prompts, the agent's events, checks, each attempt's diff, and decisions such as approvals,
// rejections and mode switches. It runs nothing.
//
//   - Argument | Does
//   - none | Plays the one that was active last.
//   - `ID` | Plays that one. A build's id is the `session_id` of `build --headless`.
//   - `--list` | Lists the ids, the latest first.
//   - `--brief` | Leaves out the prompts that ralph wrote for the agent.
//   - `--json` | Prints one object a line, as `logs` does, with `task`, `said` and `patch`.
//
// Turns that ran together are shown one after another, in the order in which they began. What you
// did by hand after a build is part of that build. A diff is cut at 1 MB. `ralph clean` removes the
// logs of landed work, and its replay then has only headings, diffs and decisions.
package control
