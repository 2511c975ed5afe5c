// Package secret knows what looks like a secret, and keeps that from being pushed.
//
// # What is masked
//
//   - Source | Values
//   - ralph's environment | Those of variables with `KEY`, `TOKEN`, `SECRET`, `PASSWORD`,
//     `CREDENTIALS`, `AUTH` or a like word in their name, and the password in any URL
//   - `.env` files at the top of the checkout, and those that `copy` brings | All of them, whatever
//     their names. Samples such as `.env.example` are left out.
//   - `~/.npmrc`, `~/.yarnrc.yml`, Maven's `settings.xml`, `gradle.properties` | Tokens and
//     passwords
//   - Anywhere | The body of a private key
//
// A value of 4 to 7 characters is masked where it is a whole word, if it is the password in a URL
// or its name ends in a word such as `PASSWORD`, `SECRET`, `TOKEN` or `API_KEY`. One of letters
// alone stays in paths and file names.
//
// Not taken for secrets: shorter values, numbers under 8 digits, paths, `localhost` addresses,
// stock words such as `postgres` and `admin`, and variables such as `TOKEN_URL` or `PUBLIC_KEY`.
//
// The output of agents, checks, setup and hooks is masked as it arrives, as are the outbox, an
// operator's answer and a pane's log. So the logs, the journal, the next prompt, the report,
// notifications, commit messages and pull requests never get the value. It is found when it is
// split across writes or streamed events, broken by colour codes, or escaped as JSON, a URL or
// base64.
//
// Diffs, and your own words in a goal, a job, the REPL or a message to a task, are masked too, but
// keep the `.env` values that look like settings, such as `eu-west-1`. To give an agent a key, name
// its variable. To see a secret that work has added, read the task's `ref` with git.
//
// # Secrets in the work
//
// [The guard](evidence.md#the-guard) holds work that adds one of these, and names the file and
// line:
//
//   - a private key
//   - a masked value, unless it is a plain word or looks like a setting
//   - a token that the rules of [gitleaks](https://github.com/gitleaks/gitleaks) know, less the
//     five that go only by a name or a place, such as `generic-api-key`
//   - a new file named like `.env`, `.netrc`, `id_rsa` or a key store
//
// A secret that the repository already had holds nothing, so a task can edit a file with a test key
// in it.
//
// Held work stays under `refs/ralph/` in your clone.
// [`--push-work`](building.md#carrying-on-elsewhere) and [a fleet](../fleet.md) send it without the
// changes to that file, even with the guard off. Once you approve it, it lands and is pushed like
// any commit. The REPL's `/commit` leaves such a file out, and `ralph plan` does not commit while a
// planning file has one.
//
// # Stored files
//
// The journal, locks and logs are 0600, in 0700 folders: `.git/ralph`, `.ralph/logs` and the state
// folder of the workspaces. So are [requests to an operator](delegation.md#the-files). Those of an
// older ralph are closed by the first command that opens the project; what they hold is not
// rewritten.
//
// A workspace's files keep their usual modes, behind the state folder.
package secret
