// Package provision makes workspaces ready for a run's tasks and judges, runs
// programs in them, and saves what was written there.
//
// # Workspaces
//
// Each turn and each check runs in a workspace: a folder under `$XDG_STATE_HOME/ralph/` with a git
// repository of its own. Workspaces are pooled and reused.
//
//	ralph status   # names the workspace of a task that waits for you
//	ralph clean    # removes idle workspaces, and the refs and logs of landed tasks
//
// `clean` never removes work that has not landed. Each run ends by removing [what is
// old](#retention).
//
// # Git in a workspace
//
// `git log`, `blame`, `diff main`, `commit` and `stash` work there, and change nothing in your
// repository. ralph copies the work out, and makes the workspace's `.git` anew before each use.
//
//   - Part | In a workspace
//   - objects | Borrowed from your repository, through alternates. You can run `git gc` during a
//     build.
//   - branches, tags, remote-tracking branches | Copies of yours.
//   - config, attributes, excludes | Copies of yours, so your identity and filters apply, Git LFS
//     and git-crypt included.
//   - stash, hooks | Its own, and empty. ralph runs [your commit hooks](projects.md#commit-hooks)
//     later.
//   - remotes | None. A partial clone and a submodule get one that can only fetch.
//
// The work is what the files hold when the turn ends, committed or not. If the agent has checked
// out an older commit or another branch, ralph takes what it changed there and merges that onto the
// task's base.
//
// When ralph lays out, saves or merges files, your filters and merge drivers start in your
// checkout, so they run your version of a script and never the agent's.
//
// [The sandbox](../sandbox.md) keeps an agent from the rest, such as your global git config.
//
// # Turns and checks
//
// No workspace serves both. Reviews use those of turns, and commit hooks those of checks. Before
// each use, untracked and ignored files are removed, apart from these:
//
//   - Files | A turn | A check
//   - tracked files | by your sparse patterns and line-end settings | all of them, with no
//     `core.autocrlf`
//   - what [`setup`](projects.md#setup) made | kept while unaltered, or else copied afresh | the
//     same
//   - `cache` paths, which must be ignored | as earlier turns left them | as earlier checks left
//     them
//   - an untracked top-level `target` | kept | removed, unless setup made it or `cache` names it
//   - `node_modules` and `.venv`, with no setup | kept | removed, unless `cache` names them
//   - [`copy` files](projects.md#uncommitted-files) | copied afresh | copied afresh
//   - uncommitted agent files, such as `AGENTS.md` | copied afresh | absent, unless `copy` names
//     them
//
// To keep a compiler's output warm for checks:
//
//	cache = ["target/"]
//
// # What cannot land
//
// These are left out of the work, and kept under `refs/ralph/PLAN/TASK/` in a ref whose name ends
// as shown. `git for-each-ref refs/ralph/` lists them, and `git show REF:PATH` prints a file.
//
//   - Ending | Holds | Then
//   - `-ignored` | new source files that an ignore rule hides | The agent is told. It can change
//     the rule, or use `git add -f`.
//   - `-nested` | a repository or git worktree inside the workspace, or a worktree beside it | The
//     agent is told. It can bring the files in as plain ones.
//   - `-branch` | commits on a branch that the agent left | The agent is told.
//   - `-link` | symbolic links into your checkout or a workspace | The agent is told.
//   - `-submodule` | edits or unpublished commits in a [submodule](#submodules) | The task is
//     blocked.
//   - `-local` | ignored settings, databases and generated files, and binary `copy` files that were
//     written to | –
//   - `-stash` | the agent's stashes | –
//   - `-as-committed` | its other commits, if they differ from its final files | It goes with the
//     task's history.
//   - `-with-plan-edits` | the work with the agent's edits to the plan | –
//
// In auto mode the agent is told once, in an extra turn that costs no attempt. After that, the rest
// of the work goes to the checks. All but `-as-committed` outlast the task's landing and `clean`.
//
// Some ignored files are kept outside git: those over 10 MB, binary ones with no extension, those
// past the first 2,000, and those in a folder that is hidden or ignores itself. They go to
// `kept/PLAN/TASK/` beside the workspaces, [for a time](#retention). The run, `ralph logs` and the
// task's next prompt name the folder.
//
// Only ignored build output is not kept: folders such as `dist`, `node_modules` and `.cache`,
// compiled programs, logs, backup and temporary files, and `cache` paths.
//
// # Submodules
//
// Submodules are checked out at the commit that the tree names, from your own copy where there is
// one. Work may move one to a commit that its remote has.
//
// Edits and unpublished commits inside one cannot land. They are [kept under a
// ref](#what-cannot-land), and the task is `BLOCKED(manual)` with the cause `submodule`. Commit
// them in the submodule's repository and run `ralph task retry`, or land the rest of the work with
// `ralph approve`.
//
// # Conflicts that take no turn
//
// Git merges first, with your merge drivers and the checkout's attributes. ralph then settles two
// kinds of conflict, both in the queue and when it lays earlier work on a new tip. The checks judge
// the result. Any other conflict goes to the agent.
//
//   - Conflict | Result
//   - Both sides only add lines at one place in a changelog (`CHANGELOG`, `CHANGES`, `HISTORY`,
//     `NEWS`, `RELEASE_NOTES`, `AUTHORS` and the like), an ignore file or `requirements*.txt`; or
//     add bullets or table rows to a document | Both are kept. A file that has a `merge` attribute
//     is left to that, so `CHANGELOG.md merge=text` turns this off.
//   - Only lock files are left: those of npm, pnpm, Yarn, Bun, uv, Poetry, Cargo, Go or Bundler |
//     Their tool writes them again from the merged manifests, confined like `setup`. Except for
//     npm, pnpm and Yarn, which merge both sides, it starts from the branch's file, and only if the
//     task changed a manifest.
//
// # Limits of workspaces
//
//   - Each git command that lays out, saves or merges files is ended after `verify_timeout`, so a
//     filter that hangs gives an error. Raise the key if yours is only slow.
//   - A copy of your repository, as from `cp -a`, gets workspaces of its own. It has the saved
//     work, but not the original's running turns.
//   - [`workspace = "shared"`](#the-shared-workspace) runs turns and checks in your checkout, where
//     none of this separation holds.
//
// # The shared workspace
//
// `workspace = "shared"` runs turns and checks in your own checkout, for a project that cannot run
// from another folder. Nothing is confined there, so in the repository's config it needs
// [`ralph trust`](projects.md#what-a-repository-cannot-loosen). The checkout must be clean, apart
// from the plan, the notes and new files in `.ralph/`.
//
// One writer or check has the checkout at a time, with `HEAD` detached so that an agent's commits
// reach no branch. Read-only tasks, and tasks that wait for you, still get private workspaces.
// Before the checkout is reset, all that changed in it is saved under `refs/ralph/`. Commits that
// an agent makes on the target branch are taken off it, and their files judged as its work.
//
// Ignored files are never cleaned, so a check can see leftovers. A file that was ignored before or
// during a turn stays in place and never lands, even if the work takes it out of `.gitignore`. Work
// that would replace such a file fails. Edits in a submodule block the task, and stay in your
// checkout. The agent's git is yours too, with your stash, config and remotes.
//
// Do not edit the checkout while the build runs: your edits would count as the agent's, and those
// to the plan would be set aside. The `task` commands are safe. After a crash, run `build` or
// `clean` before you work there: they give the checkout back, and take all that it holds for the
// agent's work.
package provision
