// Package pulls keeps a run's pull request in step with its branch, and turns what
// happens on the forge into tasks. It runs none of them: the engine does.
//
// A `pulls.Follower` works beside the loop and runs no task. It pushes and posts, and writes an
// issue, red CI, a review or a commit to merge as a task in the scope's `project.Pull`, a file that
// `source/followup` reads. So `status` and `approve` need no forge.
//
// A build of issues is one run. `source/issues` lists the tasks of every issue, each with its branch
// and what it waits for, and `target/branches` lands them. The schedule decides which starts, and
// only then does `Issues.Take` claim its issue. Between visits to the forge, the run sees one
// consistent copy of each issue.
//
// # A plan's pull request
//
// `ralph build --pr` lands work on `ralph/PLAN` for `PLAN.md`, on `ralph/docs-login` for
// `docs/login.md`, or on `--branch NAME`.
//
//   - Subject | Rule
//   - The base | The branch that you are on if the remote has it, and else the default one. Work
//     starts from its tip on the remote, without your unpushed commits.
//   - Your checkout | Its branch and files stay as they are, even with `workspace = "shared"`. Only
//     a task that the base's plan lacks is ticked in your copy.
//   - Opening | The branch is pushed after each landing. The pull request opens at the first, and
//     is a draft until every task is done or skipped. Only where a protection rule covers the
//     branch is it pushed before the first turn, to learn whether ralph may.
//   - The title | The commits' subjects. If you change it, yours stays.
//   - The body | What changed, the [report](building.md#the-report) on its tasks, and the base's
//     `pull_request_template.md`. ralph rewrites it as tasks move, so put your own words in a
//     comment.
//   - A second run | It takes in people's commits and the base, and updates the same pull request.
//     `approve` pushes, but leaves the text to the next run.
//   - After a merge or a close | The next run starts `ralph/PLAN-2` from the base. To carry on with
//     a closed one, reopen it first.
//
// # Following
//
// With `--follow`, ralph stays until the pull request is merged or closed. Each of these becomes
// one more task, with the usual attempts, checks, [guard](evidence.md#the-guard) and approval:
//
//   - Task | When | What happens
//   - `merge-COMMIT` | The base has moved, or a person and ralph have both added commits. | A merge
//     commit is checked and pushed. An agent gets a turn only for a conflict or a failing check.
//   - `review-ID` | New comments have been quiet for `forge.gather`. | One turn gets them all, with
//     file and line. Each gets a reply, with the commit or the reason.
//   - `ci-COMMIT` | A job has failed on the present head. | A turn gets the end of its log. After
//     two fixes, a comment asks for a person. The count starts again once those jobs pass.
//
// The finer rules are:
//
//   - A log comes from Actions, or from a status's link to plain text on the forge's host. A link
//     to another port there is read with no token. With no log, the turn gets the status's
//     description.
//   - A job that fails on the base too is left alone. A base that fails a job which the branch
//     passes is merged once it is mended.
//   - ralph never force-pushes to a branch. If you rewrite it while ralph has nothing unpushed,
//     ralph carries on from your version.
//   - Resolved threads and the text of an approval are not taken.
//   - An agent's question becomes a comment, and the next comment in that conversation is the
//     answer.
//   - The guard reads only what an agent did to git's own merge. A merge has no evidence or doubts.
//   - Where the plan conflicts, the base's text wins and keeps the branch's ticks.
//
// # Issues
//
// `ralph build --issues LABEL` gives each open issue with the label a task `issue-N`, a branch
// `ralph/issue-N` from the default branch, and a pull request that closes it. It works on `-j`
// issues at once, the oldest first, and they share [the budget](scheduling.md#budgets). Without
// `--follow` it ends as a plan's build does, and reads neither CI nor reviews.
//
//   - On the issue | Effect
//   - "Blocked by #3", "Depends on #3", or a dependency on the forge | It waits until #3 is closed.
//   - ralph's comment | Shows progress, and is edited in place.
//   - A reply to the agent's question | Resumes the task.
//   - Closing it, or removing the label | Stops the work and keeps it. It goes on if someone with
//     write access undoes that.
//   - Removing the label and adding it again | Gives a failed task new attempts, takes up changed
//     text, or opens a new pull request after a closed one.
//
// `status`, `report`, `watch` and `serve` show every issue's tasks with their links, which JSON has
// as `issue` and `pull_request`. Commands such as `logs`, `diff`, `approve` and `task retry` take
// those tasks' ids. `ralph run stop` ends the build. [Notifications](building.md#notifications)
// include a `run_ended` each time that an issue comes to rest.
//
// `ralph tell issue-N TEXT` on a landed task adds `issue-N-followup-1` to the same pull request,
// which is a draft until that lands. After a merge, the follow-up gets a new branch and pull
// request, with no new label. An issue that moves to another label keeps its work.
//
// # Several ralphs on one label
//
// A ralph claims an issue by creating `refs/ralph/claims/issue-N` on the remote, which only one
// can. The same clone carries on after a restart. If a ralph shows no sign of life for an hour,
// another takes its issues over, from what was pushed. To hand one over at once, stop its ralph and
// run:
//
//	git push origin :refs/ralph/claims/issue-12
//
// # Who gives orders
//
//   - Only people with write access do, by label, comment, answer or reopening. ralph asks the
//     forge, and nobody else's comment reaches a prompt.
//   - An issue's text is frozen, with the writers' comments from before the label, when ralph first
//     reads it: at once or, in a backlog, when its turn comes. If someone with no write access has
//     edited it between the label and then, or changes its text before work begins, it needs a new
//     label. In a private repository Gitea hides edits, so there any such change to an outsider's
//     issue counts.
//   - Read an issue before you label it: its text becomes the prompt. HTML comments and invisible
//     characters are removed, and lines such as `verify:` or `allow:` set nothing.
//   - No turn, check, chat or pane gets `GITEA_TOKEN` or GitHub's token variables, whatever
//     `pass_env` and `sandbox` say. It takes [the sandbox](../sandbox.md) to hide the files of `gh`
//     and git.
//   - An agent's words in a comment or a body cannot mention anyone or close an issue.
//
// # Forks
//
// If the remote is a fork, branches go there and `--pr` opens its pull request on the parent.
// `--issues` reads the parent's issues only if the clone has a remote for it. `forge.repo`
// overrides both: set it to the fork's own name to stay in the fork. To push to a remote other than
// `origin`, set git's `remote.pushDefault`.
//
// Where the parent does not tell you who has write access, `--pr --follow` warns, and leaves
// comments to you, and `--issues` refuses to start. GitHub tells only those who have write access
// themselves. Claims are on the fork, so ralphs that share a label must push to the same one.
//
// # Settings
//
// The remote's URL usually tells ralph all that it needs. For a remote that is a path, set `url`
// and `repo`.
//
//	[forge]
//	kind = "gitea"                    # or "github"
//	url = "https://git.example.com"
//	repo = "acme/shop"
//	poll = "30s"
//	gather = "60s"
//
// # Faults
//
//   - Fault | ralph
//   - A bad token, a missing scope, a protected branch, or git cannot push | Says so before any
//     turn.
//   - An outage or a rate limit | Waits, at no attempt. Running tasks go on.
//   - `kill -9` | Run the same command. A hidden marker in each post keeps it from being made
//     twice.
//   - One issue's push or comment is refused | Says so, goes on with the others, and tries again in
//     ten minutes.
//   - The agent is logged out, the base fails your checks, or [three tasks fail
//     alike](scheduling.md#stuck) | Stops the build.
//   - The token is that of a GitHub Actions job | What it pushes starts no workflow, so no CI
//     result comes.
//
// Waiting runs no agent. An idle poll of issues reads the pages of their list. With open pull
// requests it adds one list of changes, the base's tip, and the CI results of three at most, with
// the lately changed ones asked most often.
package pulls
