// Package config reads ralph's settings from files, the environment and flags.
//
// # Where settings come from
//
// ralph needs no config. `ralph init` writes a short one to start from. For each key, the first of
// these that sets it wins:
//
//  1. a flag
//  2. the variable `RALPH_<KEY>`, such as `RALPH_MAX_ATTEMPTS=5`, unless it is empty
//  3. `.ralph/config.toml` in the repository
//  4. `ralph/config.toml` in `$XDG_CONFIG_HOME`, or else in `~/.config`
//
// The repository's file [cannot loosen your own limits](#what-a-repository-cannot-loosen).
//
// An unknown key or a bad value in any of them is an error that names the line, variable or flag. A
// single string counts as a list of one. In the environment, a list is one item or a TOML array:
// `RALPH_VERIFY='["make lint", "make test"]'`.
//
// The [table of keys](../reference.md#config-keys) has every key, with its default.
//
// A count runs from 1 to 1000, unless its key says otherwise. A duration is a string such as
// `"90s"` or `"1h30m"`. Paths in `copy` and `cache` start at the repository's root and stay inside
// it.
//
//	[agents.claude]
//	path = "/opt/claude/bin/claude"
//
//	[agents.local]
//	command = ["./tools/agent", "--quiet"]
//
// A table either adjusts a built-in agent or defines your own; each has [its own
// keys](../reference.md#agent-keys). Tables of the same name in the two files are merged key by
// key.
//
// # What a repository cannot loosen
//
// A setting in `.ralph/config.toml` may tighten your limits. One that would loosen them is ignored,
// and `ralph doctor` and each run say so. It counts if you put it in your own file, a variable or a
// flag, or once you accept it:
//
//	ralph trust            # accepts the settings that are ignored now
//	ralph trust --revoke
//
// That holds for those exact values in that checkout, and is stored in `trusted/` beside your own
// file.
//
//   - The repository's | Is ignored when
//   - `sandbox` | it is below yours or the default, in the order `false`, `"auto"`, `true`
//   - `sandbox_paths`, `pass_env` | it has an entry that yours lacks
//   - `max_cost_usd` | it is above your cap, or `0`
//   - `reserve`, `best_of` | it is below your reserve, or above a number of tries that you set
//   - `permissions`, an agent's `args` | you set `permissions = "edits"`, and it is `"bypass"` or
//     adds an argument
//   - `approval`, `guard`, `review` | you turned that on, and it turns it off or replaces a
//     reviewer that you named
//   - `push`, `push_work`, `push_specs`, `fetch_work` | you set that to `false`. `push = false`
//     covers `push_work` too.
//   - `runner = "temporal"` | you set `push` or `push_work` to `false`
//   - `fleet.remote` | you named another
//   - `forge.url` | it is not on the remote's host, or is `http` beside an `https` remote. Loopback
//     counts beside a local or ssh remote.
//   - `workspace = "shared"` | the sandbox is not off, or you set `workspace = "worktree"`
//   - `path` or `args` for codex | the sandbox is not off and `permissions` is `"edits"`, which
//     leaves codex to its own
//
// The repository's `protect` adds to yours, and its `notify` commands run in the sandbox.
package config
