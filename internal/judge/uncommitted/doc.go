// Package uncommitted is the judge that has a person see work which would commit
// their own uncommitted text, from a file that was copied into the workspace.
//
// # Uncommitted files
//
// Whatever `copy` names is copied afresh before each turn and check. Turns also get `CLAUDE.md`,
// `CLAUDE.local.md`, `AGENTS.md`, `AGENTS.override.md`, `GEMINI.md`, `QWEN.md` and `.clinerules`,
// and the agents' settings: `.mcp.json`, `opencode.json`, and the settings files, commands, skills,
// rules and hooks in `.claude/`, `.codex/`, `.gemini/` and the like. If such a file is tracked and
// you have edited it, the agent sees your edit and the checks do not.
//
// Untracked settings never land, and an edit to them is kept under a ref. Any other copy that the
// agent leaves alone does not land either. One that it edits is work, and would commit your text
// with the agent's. So while your version is uncommitted, the task waits as `BLOCKED(approval)`. To
// land it, `approve` the task and move your version out of the way.
//
// A build names each ignored `.env*` that is left behind, with the `copy` line that brings it. It
// does the same for a generated module in an editable Python install.
package uncommitted
