// Package sandbox says what a confined program may write, read and inherit.
//
// # What may be written
//
//   - the workspace and its `.git`, so `git add`, `commit` and `stash` work
//   - a private `TMPDIR`, which is removed afterwards, even if ralph is killed; not `/tmp`
//   - `~/.cache` and the system's cache folder, and the caches of Go, Cargo, npm, pnpm, Yarn, Bun,
//     Deno, pip, uv, Gradle, Maven, Bundler, Composer and NuGet; with Elixir or .NET installed,
//     `~/.hex` or `/tmp/.dotnet`
//   - for a turn, the state of that agent, such as `~/.claude` and `~/.claude.json`; for an agent
//     of your own, list it in `sandbox_paths`
//   - `/dev/null` and its like, terminals, and on Linux `/dev/shm`
//
// Java gets its temporary folder through `JAVA_TOOL_OPTIONS`, and says so on stderr. Gradle uses no
// daemon. The caches of Gradle and Maven are looked for in the account's home folder, as Java does,
// or in the one that `-Duser.home` names in a variable such as `MAVEN_OPTS`.
//
// Caches and an agent's state are shared with what you run later outside the sandbox. cline gets
// only `~/.cline/data`, and opencode not its config, so neither can change its hooks or plugins.
// The others keep their settings and hooks in the folder of their login, which they must be able to
// renew, and Landlock cannot close one file of an open folder. On Linux, a file's mode and times
// can be changed anywhere.
//
// # What may not be read
//
// `~/.ssh`, `~/.gnupg`, keyrings, `~/.netrc` and git's stored credentials; the repository's
// `.git/config` if it has a login for a remote; the logins of `gh`, `glab`, `tea`, Docker, Cargo,
// PyPI and RubyGems; those of AWS, Azure, Google Cloud, Kubernetes and the like; and those of every
// agent but the one whose turn it is. An agent that is set to use Bedrock, Vertex or Foundry keeps
// that cloud's files and variables, if it is claude or gemini; for another, name them in
// `sandbox_paths` and `pass_env`. If `~/.npmrc` has a token for npm's registry or GitHub's, it is
// hidden too, and npm and pnpm get a copy without those lines. Builds can read the other settings
// of package tools, and the passwords in them are [masked](#what-is-masked).
//
// # Variables
//
// The SSH agent, git's password helpers, and the tokens and passwords of forges, CI jobs, package
// registries, AWS and Azure are removed: `SSH_AUTH_SOCK`, `GH_TOKEN`, `GITEA_TOKEN`,
// `CI_JOB_TOKEN`, `NPM_TOKEN`, `CARGO_REGISTRY_TOKEN`, `TWINE_PASSWORD` and their like. Keys for
// models stay. Only `sandbox = false` keeps them all, and [a run with a pull
// request](pull-requests.md#who-gives-orders) never passes on the forge's token.
//
// # Denials
//
// When a denial fails a check or a hook, the task's reason names the path or variable to add. It
// costs no attempt: add it, then run `ralph task retry`. ralph knows a denial by a line near the
// end of the output that has an absolute path and words such as "Permission denied", or the name of
// a removed variable. Each entry of `sandbox_paths` must exist.
//
// # Where it cannot hold
//
// With the default, `sandbox = "auto"`, a run says so at its start and goes on. With `true`, it
// exits 2.
//
//   - Case | Not confined
//   - Linux before 6.2, or Landlock turned off | everything
//   - macOS with no working `sandbox-exec` | everything
//   - `workspace = "shared"` | everything
//   - the [operator](delegation.md#the-operator), which ralph does not start | its turns
//   - codex with `permissions = "edits"`, which uses its own sandbox | its turns
//
// What you start is yours, and is never confined: an agent on your terminal, a pane's shell, your
// own `notify` commands, and the pushes that you ask for. Their `pre-push` hook runs in your
// checkout, which has no work that you have not landed or applied.
//
// On Linux, `sudo` and mounts fail in the sandbox, and so does an agent's own sandbox. A read-only
// turn of codex therefore runs without its own, with the workspace not writable. The macOS side
// compiles, and has not been run.
package sandbox
