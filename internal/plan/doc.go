// Package plan reads a file of tasks and writes progress back into it. Everything but ReadFile, Edit and Reader
// is a pure function on bytes.
//
// The packages below it are its own. A reader in format turns a textfile into a document, leniently, through outline or
// value. Then graph gives the tasks their ids and needs, in the same way for all formats.
//
// # The native format
//
// A plan is a Markdown checklist, `PLAN.md` by default. Each outermost box is a task, and each task
// lands as one commit. ralph also runs the [plans of other tools](#formats) as they are. The rules
// for finding the plan, `--by section` and the limits apply to every format.
//
//	# Search
//
//	Every task's agent gets this text, and all other text outside the tasks.
//
//	- [x] T1: Index the articles
//	- [ ] T2: Add the search endpoint
//	  Rank by title first. Indented text, bullets and boxes describe the task.
//	  - verify: `go test ./search`
//	- [ ] T3: Document the query syntax
//	  - needs: T1
//	  - gate: approval
//
// `[ ]` is open, `[x]` or `[X]` is done, and `[-]` is skipped. The bullet may be `-`, `*`, `+` or a
// number. The title is the rest of the box's line. In a file with no such box, `[ ] Title`,
// `[x] - Title` and `-[ ] Title` are boxes too.
//
// # Settings
//
// A setting is one line directly under its task. The bullet is optional, and case does not matter
// in keys.
//
//   - Setting | Meaning
//   - `needs: A, B` | The task waits for these. The default is the task above it, or nothing with
//     `--independent`.
//   - `needs: none` | It waits for nothing.
//   - `verify: CMD` | One more check, run by the shell exactly as written. Repeat the line for
//     several. Backticks around it are optional; use double ones if it starts with a backtick.
//   - `gate: manual` | ralph does not start it by itself.
//   - `gate: approval` | Its checked work waits for a person before it lands.
//   - `access: read` | It changes nothing, and tasks that need it get its answer.
//   - `allow: no-change, tests, protected` | Any of these: it may finish with no change; remove or
//     skip tests; touch protected paths and the definitions of checks. [The
//     guard](evidence.md#the-guard) holds the last two otherwise.
//   - `agent: NAME`, `model: NAME` | Replace the configured ones for this task.
//   - `best-of: N` | It gets [N tries at once](scheduling.md#best-of-n), of which one lands.
//
// # Ids
//
// A first word such as `T2:` or `API-1.3:` is the task's id: letters, digits, `.`, `_` and `-`,
// with at least one digit, then a colon. Ids name files and git refs, so they are at most 100
// bytes, do not start with `-` or `.`, end in `.` or `.lock`, or hold `..`, and must differ by more
// than case.
//
// A task with no id gets one from its title alone:
//
//   - Title | Id
//   - `Add login` | `add-login`
//   - the same title again | `add-login.2`
//   - one with punctuation or other scripts, or over 32 bytes | its first ASCII words, or `task`,
//     and six hex digits
//
// Such an id changes with the title, and twins are numbered from the top. Write an id where either
// matters.
//
// # Editing a task
//
// ralph knows a task by its title, its description and the nearest heading above it, so a new task
// under an old id inherits no work.
//
//   - You change | Then
//   - its title, description or heading, even by a letter | It starts afresh, with no attempts,
//     approval or work. The old work stays under `refs/ralph/`.
//   - its settings, or the spacing or ticks in its description | It keeps its state.
//   - its id | If it is open, it starts afresh. If it is done, it stays so.
//
// What you have [told](steering.md#tell-a-task-something) a task follows it to a new id, and through
// a rewording. It counts as reworded if it keeps its title or its description. So it does if most
// of its title stays, or any other task of the plan does, unless it was done and is now open.
// Anything else is a new plan's task, and hears none of the old words.
//
// A task that is ticked in your file stays done. With `--branch`, the tick is only on that branch,
// so a finished task runs again if you edit its text. Tick it in your file to prevent that.
//
// # Errors and warnings
//
// ralph refuses a plan, naming the line, for a repeated or unusable id, an unknown need, a cycle, a
// bad value, or a `needs` or `verify` that wraps onto a second line. A plan with no tasks is
// refused too.
//
// Boxes in code fences and HTML comments are not tasks, nor are [criteria and
// checklists](#boxes-or-headings). ralph warns of any other box that it does not take: a malformed
// one (`-[ ]`, `- [~]`), or one in a quotation, an HTML block, indented code, front matter or a
// fence that is never closed. It also warns of a setting that is misspelt or out of place.
//
// # How ralph edits the file
//
// The file may be UTF-8, with or without a byte-order mark, or UTF-16 with one, and is written back
// in the same encoding. It may have any line ends, tabs and front matter. ralph guesses no
// encoding: it refuses anything else, such as Latin-1 or UTF-16 with no mark, and asks you to save
// the file as UTF-8. So it does for the config, for your own prompts and commands, and for what
// `ralph plan` reads.
//
// A tick changes one character. A new task goes after the last one, in the same style, with the
// next id in the series (`T4` above). If its description could be read as settings, it is put in a
// code fence. Edits take a lock and replace the file atomically, keeping its mode and any symlink
// to it.
//
// # Formats
//
// `ralph build` runs a plan that was written for another tool, as it is. The format is told from
// the content, and no model reads it. Progress goes back into the file in the format's own way, so
// the tool that it came from still reads it. `status`, `viz`, `undo` and the `task` commands work
// on every format.
//
//   - `format` | One task is | Order | Done | Skipped
//   - [`markdown`](#the-native-format) | an outermost box | each follows the one above | `[x]` |
//     `[-]`
//   - `prd` | a `userStories` entry | `dependsOn` if any story has it, else a chain by `priority`,
//     low first | `"passes": true` | –
//   - `spec-kit` | a box with an id such as `T001`, `T001.1` or `T001a` | file order; adjacent
//     `[P]` tasks under one heading run together; `(depends on T012)` | `[x]` | `[-]`
//   - `kiro` | a numbered box with none under it | file order, or the fenced JSON `waves` | `[x]` |
//     `[ ]*`
//   - `taskmaster` | a subtask, or a task with none | `dependencies`, then `priority` | `done`,
//     `completed` | `cancelled`, `deferred`
//   - `ralphex` | a `### Task N:` or `### Iteration N:` section | file order | all its boxes
//     ticked | –
//   - `ralphy` | a `tasks` entry, in YAML or JSON | file order; a `parallel_group` runs together,
//     where its first task stands | `completed: true` | –
//   - `beads` | an issue that is no epic | `blocks`; a blocked parent blocks its children; then
//     `priority` | `closed` | `deferred`, `pinned`
//   - `subtasks` | a `subtasks` entry | file order | `"done": true` | –
//   - `sections` | a heading such as `Task 2`, `Step 2` or `US-002`, or a `Phase 2` that has only
//     prose or criteria; failing those, [a numbered heading or a list item](#plans-with-no-boxes)
//     | file order | all its boxes ticked, `Status: Complete`, or `✅` in the heading or item | –
//   - `cursor` | a `todos` entry in the front matter | file order, and `dependencies` |
//     `completed` | `cancelled`
//   - `gsd` | a `<task>` element | file order | `status="done"` | `status="cancelled"`
//   - `backlog` | a file in `backlog/tasks` | `dependencies`, subtasks first, then `priority` |
//     `status: Done`, with its boxes ticked | –
//   - `bmad` | a story in `sprint-status.yaml`, or a `Task 2:` heading or outermost box under a
//     story's `Tasks / Subtasks` | file order | `done`; `[x]` | `deferred`
//   - `features` | an entry with `passes` | file order and `dependencies`; with no dependencies, by
//     `priority`, low first, if each has a number | `"passes": true` | –
//   - `openspec` | an outermost box | file order | it and all under it `[x]` | –
//
// Where there are two words, ralph writes the first. `--independent` drops the order that a file
// only implies, and keeps the needs that it states. Order passes through finished tasks: in a chain
// of three whose second is done, the third waits for the first.
//
// # Boxes or headings
//
// Before the first turn, and with `--dry-run`, ralph shows the format, the counts and the first
// three open tasks.
//
//   - In Markdown | Result
//   - boxes under a heading or label such as `Acceptance criteria`, `Definition of done`,
//     `Verification` or `Review checklist`, or that say only `[a placeholder]` | no tasks, with a
//     warning; a box with an id is always a task
//   - in a long document, a list with no sign that it is work; in any file, `Requirements`, `Risks`
//     or `Metrics` beside other work | no tasks, with a warning
//   - a box such as `Phase 2` in an overview, where that phase has boxes | no task, with a warning;
//     exit 2 if it is ticked and they are not
//   - a heading or status line that says done above an open task; a list of `Next steps` with no
//     boxes; a task heading that is left out | a warning
//   - headings that name tasks, and a list such as `To-dos` or `Progress`, or boxes under more
//     headings than those | the boxes are taken, with a warning that gives both readings
//   - headings that name tasks, and other boxes elsewhere | exit 2, with both readings
//   - phases beside a longer series of other headings, such as `Lot 1` to `Lot 6` | exit 2, with
//     both readings
//   - only criteria, a title such as `[FEATURE NAME]`, or a task's heading written twice | exit 2
//
// A long document is one where most headings, and at least eight, have no box, and whose title does
// not say `TODO`, `Tasks`, `Roadmap` or `Backlog`. The signs of work are ids or numbers, a heading
// or label such as `Tasks`, `Phase 2` or `High priority`, and titles that start with a verb such as
// `Add`. Beside boxes, plain bullets are never tasks.
//
// `--by box` takes every outermost box, and `--by heading` takes the headings. These rules know
// English names and a few others, so look at the first tasks of a plan in another language. See
// [how often they are right](../figures.md#reading-public-plans).
//
// # Plans with no boxes
//
// If a file has no box of work and no heading such as `Task 2` or `Phase 2`, ralph looks for these.
// It ticks each with `✅` at the end of its first line.
//
//   - Where | One task is
//   - the title says `Plan`, `Roadmap`, `TODO` or `Tasks` | a heading such as `Day 2` or `Feature 2`;
//     or a numbered heading, if most start with a verb or they are under one such as `Fixes`
//   - under `Steps`, `Plan` or `Implementation order`, or such a title with no other heading | an
//     item of the one numbered list
//   - a file named `TODO.md` or `tasks.md`; or under a first heading `TODO` or `Tasks`, or any such
//     of a file with fewer than eight | an outermost bullet, with all under it as its description
//
// A bullet is done if it is struck out, or starts or ends with a sign such as `✅`, `DONE` or
// `(done)`. Bullets under a heading or label such as `Done` or `Notes` are left out, with a warning.
// ralph refuses a list whose bullets may be details of their headings, or topics with the tasks
// under them. Put `[ ]` after the bullet of each task, or pass `--by heading`.
//
// # Tasks that are not ready
//
// A task that its own tool would not start gets a [manual gate](#settings), and whatever needs it
// waits.
//
//   - Format | Not ready
//   - `taskmaster` | `review`, `blocked`
//   - `beads` | `blocked`; a gate, molecule or merge request; a `defer_until` in the future; an
//     issue that a `deferred` one blocks, also after `task skip`; an assignee other than
//     `BEADS_ACTOR`, `BD_ACTOR`, your name or email in git, or `USER`
//   - `backlog` | any status of the project's but the first, `To Do`, `In Progress` and done
//   - `bmad` | `backlog`, `review`, `blocked`
//   - `gsd` | a `checkpoint` task
//
// # Finding the plan
//
// With no argument, ralph uses `plan` from the [config](projects.md#where-settings-come-from), or
// else looks in the places that are listed below. Commands other than `build`, `convert` and
// `doctor` first try the plan of the current or last build.
//
// A folder stands for the plan in it, as in `ralph build backlog`. A file with no tasks is passed
// over, and so is one with no boxes, only headings or bullets, if there is another plan. If several
// are left, ralph lists them with their progress and asks which. With no terminal, or with
// `--headless` or `--json`, it exits 2.
//
// # What the agent is told
//
// The prompt has the plan's text outside the tasks, the task's description, and that of its phase,
// parent or epic. In JSON and YAML, every key that is not bookkeeping is description, acceptance
// criteria included. None of it is ever run as a command.
//
//   - Format | Also in the prompt, if present, up to 32 KB each
//   - `spec-kit` | `spec.md` and `plan.md` beside it
//   - `kiro` | `requirements.md` and `design.md` beside it
//   - `taskmaster` | `../docs/prd.md` and `../docs/prd.txt`
//   - `ralphy` | `PRD.md` beside it
//   - `openspec` | the change's `proposal.md`, `design.md` and specs
//   - `bmad` | the story's file, and `epics.md`
//   - `features` | `app_spec.txt` beside it
//
// # Sections
//
// `--by section` makes each phase or parent one task, with one turn and one commit. Use it for a
// plan of many tiny steps, or one that adds failing tests first, which could never land alone.
// ralph suggests it when it sees failing tests announced, or 50 open steps in several sections.
//
//   - Format | A section is | Its id
//   - `markdown`, `spec-kit` | a `Phase N` heading, or else the highest heading that divides the
//     tasks | `phase-2`, or made from its title
//   - `kiro`, `taskmaster`, `beads` | an outermost parent or epic | its own
//   - `ralphy` | a `parallel_group` other than 0 | `group-2`
//
// A task in no section stays a task. A section has the needs, checks and strictest gate of its open
// steps. Landing it ticks them all, and `undo` reopens every step that is done. Sections that need
// each other are refused as a cycle.
//
// `--by` and `--tag` are stored with the run, so later commands on its tasks read the plan in the
// same way. They take the same flags, to read it in another.
//
// # Checkpoints
//
// A checkpoint gets no turn if the checks pass: its commit is only the tick. If they fail, it gets
// a turn with the evidence. A checkpoint is a Kiro task titled `Checkpoint` or `Final checkpoint`,
// with or without more after a dash or colon. Outside the native format, so is a task that says
// only `Ensure all tests pass`, or the like.
//
// # Each format
//
//   - Format | Notes
//   - `prd` | Ties in priority keep the file's order, and a story with none goes last. `branchName`
//     is not used; pass `--branch`.
//   - `spec-kit` | `T001:` with a colon is a native id, and a `needs:` or `gate:` line makes any
//     checklist native.
//   - `kiro` | Numbers in bold make an ordinary checklist, unless the file is in `.kiro` or has
//     `_Requirements:`. `2.1` is under `2` whether or not it is indented. `[-]` and `[~]` are open.
//     A parent is ticked with its last required child, but a ticked parent leaves its open children
//     open. If a wave names a parent, its children take turns. A task that no wave names follows
//     all those above it.
//   - `taskmaster` | The tag is the current one in `.taskmaster/state.json`, or else `master`,
//     unless `--tag` names another. Each tag has its own state, and the trailer
//     `Ralph-Plan: PATH#tag=NAME`. In a subtask, a bare number is a sibling if there is one, and
//     else a task. A parent is done with its last subtask, and a done or skipped parent makes its
//     open subtasks so.
//   - `ralphex` | `## Validation Commands` are every task's own checks: bullets with one command in
//     backticks, and each line of a code fence. Boxes outside the task sections are not work.
//   - `ralphy` | A title such as `1.2: Add login` gives the id. A task whose status is shared
//     through an alias is refused.
//   - `beads` | An epic is closed with its last child. See below for `bd`.
//   - `sections` | A section with no box and no status line is ticked with `✅` after its heading.
//   - `gsd` | GSD marks no task, so the attribute is ralph's own, and GSD's parsers ignore it. A
//     plan with no such mark is done if its `SUMMARY.md` exists. The last turn is asked to write
//     that.
//   - `backlog` | The statuses come from `config.yml`. No agent's edit in `tasks` lands.
//   - `bmad` | An epic is done with its last story. A story's file goes to `review` with its last
//     task, and a box that a review adds is work. In a sprint, a story that lands goes straight to
//     `done`, where BMAD would review it first, and the agent is asked to update its file.
//
// If `bd` is on the `PATH` and has a database, the plan `.beads/issues.jsonl` is read with
// `bd export`, again after each landing. It is changed with `bd close --force`, `bd update` and
// `bd create`, and the file gets the same change if it has that issue. Otherwise only the file is
// used. A change that `bd` does not make is an error, whatever it exits with.
//
// ralph needs a `bd` that has `close --force` and the status `deferred`. The tests use a scripted
// one; no real `bd` that has both has been tried, nor a Dolt database. If bd's commit hook fails in
// a workspace, set `BEADS_DIR` to your `.beads` folder's absolute path.
//
// # Changing a task
//
// A tick changes only the bytes of the status, and of the parents' where they follow. A status key
// that is absent is added. No timestamp is written.
//
//   - Command | Works in | Otherwise
//   - `task done`, `undo` | all | –
//   - `task skip` | those with a mark for it above | refused; use `task done`
//   - `task add` | all but `backlog`, a `bmad` sprint or story whose tasks are headings, and
//     `sections` that are phases or a numbered list | refused
//   - `task add --needs` | `markdown`, `spec-kit`, `taskmaster`, `beads`, `cursor`, and `prd` with
//     `dependsOn` | refused; the task goes last
//   - `task add --verify`, `--gate` | `markdown` | refused, and so is a task that an agent
//     proposes, which is reported instead
//
// `ralph convert PLAN` prints any plan as a native one, with the same tasks, marks and needs. It
// takes `--by` and `--tag`. An id with no digit gets `-1`, and a checkpoint becomes
// `allow: no-change`.
//
// # Untidy files
//
// A byte-order mark, UTF-16 that has one, any line ends, tabs, front matter and a missing final
// newline make no difference, and are kept. Keys and statuses are read in any case, `dependsOn` and
// `depends_on` alike, and ids as numbers or strings.
//
//   - Found | Result
//   - a box or entry that is no task | a warning that counts them and says why
//   - a repeated id | a warning; the second is `ID-2`
//   - an id that cannot name a file or a git ref | a warning with the id that it gets
//   - a need that is not in the plan | a warning; the task does not wait for it
//   - an unknown status | a warning; the task is open
//   - invalid JSON or YAML (comments in JSON, tab indents in YAML), a key given twice, a value of
//     the wrong kind, a task with no title, a cycle of open tasks | exit 2 with the file, line and
//     cause
//
// `build`, `status`, `viz`, `doctor` and `convert` print the warnings, and `status --json` has them
// as `warnings`. The native format [refuses](#errors-and-warnings) bad ids and unknown needs.
//
// # Limits
//
//   - Limit | Value
//   - file size, also with YAML aliases expanded | 50 MB
//   - tasks | 100,000
//   - lines of Markdown or YAML, long runs of blank ones aside | 2,000,000
//   - nesting, also with aliases expanded | 100 deep
//   - boxes, nested ones included | 1,000,000
//   - needs, with those of parents spelt out for each task | 5,000,000
//
// A plan beyond one is refused with exit 2. Below them, time and memory grow in step with the size.
// To keep that so, where over 64 tasks each need over 64 others, one of them goes first and the
// rest need only that one.
package plan
