// Package fleet is what a build and its workers say to each other. It links no
// Temporal: package temporal carries these messages, in ralph-fleet alone.
//
// A job goes two ways. Its Order and its Report, with the code and the log, are
// messages on a git remote. Temporal holds only who has the job, and the ids of
// those messages.
//
// # Settings
//
// A worker offers the agents that it has, and a task goes to one that has its agent. `status` and
// the dashboards show where each turn runs, by the host's name or the worker's `--name`. With no
// worker for a step, they and the build say so, and wait. A worker that has gone stays in
// `doctor`'s list for a little over two minutes.
//
//   - What | From
//   - The server | `TEMPORAL_ADDRESS`, `TEMPORAL_NAMESPACE`, `TEMPORAL_API_KEY` and
//     `TEMPORAL_TLS_*`, or Temporal's `temporal.toml`. A worker keeps those variables from its
//     agents and checks.
//   - The remote, the queues' name, the lease, snapshots | The [`fleet`
//     keys](../reference.md#config-keys)
//   - The prompt, model, permissions, checks, `setup`, `cache` and timeouts | The build
//   - How to start an agent, its login, and the contents of `copy` files | The worker's own config,
//     environment and clone
//   - `sandbox` | The worker's own, or `true` if the build has that
//
// # What goes where
//
// A **job** is one turn, review or run of the checks, and is one Temporal workflow.
//
//   - Through | Goes
//   - The remote, under `refs/ralph/fleet/` | The code, the prompt, the result and the whole log.
//     The build deletes these refs once its journal has the result.
//   - Temporal | Who has the job, and the ids of those commits. So a payload is small whatever the
//     size of a prompt or a log.
//   - Temporal's heartbeats | The last 16 KB of live events, which may skip some. They are
//     encrypted with a key that travels only through git.
//
// Each machine's `pre-push` hook runs on its pushes. Your unpushed commits are never sent: the
// build stops until you have pushed them to `fleet.remote`.
//
// What [the guard](evidence.md#the-guard) takes for a secret is never pushed:
//
//   - A secret that is | Then
//   - made by an agent | It stays under a ref on the worker. The task is held for approval, and
//     says where.
//   - in the task's work on the build's machine | The worker does not get it, and the work is
//     checked on the build's machine.
//   - in a landed commit that the remote lacks | Workers get the other files, without the history,
//     and checks run on the build's machine.
//
// An edit to a copy of [an uncommitted file](projects.md#uncommitted-files) is held back in the
// same way. [What cannot land](workspaces.md#what-cannot-land) stays under a ref on the worker.
//
// Each machine [masks the secrets that it knows](sandbox.md#what-is-masked) in the prompts, logs
// and errors that it sends.
//
// # When something dies
//
// A worker holds a job under a **lease**, whose token is greater than any before it. Each lease
// pushes to its own ref, and Temporal takes a result only from the current one, so a late result
// never lands.
//
//   - Event | Result
//   - A worker is killed, or is silent for `fleet.lease` | Another goes on from the last snapshot,
//     in a new conversation and at no attempt. What was not pushed stays in the first one's clone,
//     and is saved under `refs/ralph/` when it starts again. After ten such losses, the job fails.
//   - A worker gets Ctrl-C | It finishes its jobs and exits.
//   - It gets a second one, or SIGTERM | It pushes their work, and hands them on at once.
//   - A worker cannot do a job, as when `setup` fails before a task has any work | It is tried
//     three times, by any workers. Then the build reports the last error. Once there is work, a
//     failed `setup` costs an attempt, as a failed check does.
//   - The build is killed | Turns go on, and the next build picks them up. Checks and reviews are
//     done again.
//   - The build gets a second Ctrl-C, or SIGTERM | Turns are cancelled, and their work is fetched.
//   - Temporal restarts | Turns go on, however long it is down, and the build waits.
//   - Temporal loses a job, as `start-dev` does if it restarts with no `--db-filename` | Its worker
//     ends the agent, and a new turn goes on from the last snapshot on the remote. A turn that had
//     finished is not repeated.
//
// # At 1,000 agents
//
// A fleet has been run with up to eight workers, on one machine. Beyond that, these limits are
// reckoned, most pressing first.
//
//   - Limit | Why | Eased by
//   - The plan | It needs 1,000 tasks that are ready together, and that do not conflict. | –
//   - The provider | One usage limit pauses that agent on every worker. | `fallback`
//   - The landing queue | It is one line. A failure rebuilds and checks again all that is behind
//     it, and halves how far it runs ahead. | Fast checks, a high `max_parallel_checks`, slow
//     suites in `verify_final`
//   - The build's machine | Each task costs it some CPU, for its transfers. Each running turn has a
//     workspace there too, with files only. | –
//   - The remote | A task costs at least four pushes and four fetches, and each turn pushes up to
//     once a minute. A public forge will throttle that. | A bare repository nearby as
//     `fleet.remote`, a longer `fleet.snapshot_every`
//   - Temporal | Each job has a heartbeat and a query every second. | A `fleet.lease` of `"5m"`
//     makes that every five seconds.
//
// `max_parallel_turns` stops at 1,000.
//
// # Limits
//
//   - A repair resumes the agent's conversation only if it gets the same worker and, for [most
//     agents](../agents.md#built-in-agents), the same workspace.
//   - `workspace = "shared"` is refused. The operator's turns, `attach` and commit hooks run on the
//     build's machine.
//   - It is tested with `temporal server start-dev` and bare repositories on one machine, never
//     with Temporal Cloud or a forge.
package fleet
