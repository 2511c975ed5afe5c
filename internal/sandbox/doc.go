// Package sandbox says what a confined program may write, read and inherit. docs/sandbox.md says
// what that does and does not stop.
//
// An agent must be able to renew its login, and Landlock cannot close one file of an open folder.
// So an agent can write the settings and hooks that it keeps beside its login. cline and opencode
// keep theirs apart, and cannot.
//
// An agent's own sandbox cannot start inside this one. So codex with "edits" is left to its own,
// and a read-only turn of codex runs without it, with the workspace not writable.
//
// Java ignores TMPDIR, so it gets its temporary folder through JAVA_TOOL_OPTIONS, and says so on
// stderr. Gradle uses no daemon. If ~/.npmrc has a token for npm's registry or GitHub's, it is
// hidden, and npm and pnpm get a copy without those lines.
//
// The kernel does not report a denial, so one is told from the end of the output: an absolute path
// with words such as "Permission denied", or the name of a removed variable.
package sandbox
