// Package guard is the judge that stops the changes which should not land unseen: weaker tests,
// altered checks, protected paths, secrets and leftovers. Package inspect finds them.
//
// # The guard
//
// The guard reads work before it lands on a branch, whether it is a plan's task, a job or a round
// of the classic loop. It does not see an `undo`, or what a planning turn or a REPL proposal puts
// in your checkout. [`ralph audit`](#audit) applies its rules to commits that exist.
//
// Work in which the guard finds something is checked as usual, and then waits as
// `BLOCKED(approval)` with the cause `guard`. Nothing is built on it, and other tasks go on.
// `status` gives the findings, and past 200 counts the rest:
//
//	auth/login_test.go:41: test removed: func TestLockout(t *testing.T) {
//	package.json:7: definition of a check changed: "test": "true"
//
// `approve` lands it, and `reject -m WHY` sends it back with the findings. An `allow:` line added
// to the task frees it too. `guard = false` turns the guard off, though an edit to [a file that you
// have not committed](projects.md#uncommitted-files) is still held.
//
// An approval covers only the findings that `status` showed when it was given. If there are others,
// as in a manual task that was never checked or after your own edits, `approve` prints them and
// exits 3. A second `approve` lands the work.
//
//   - Held | Unless
//   - A test is deleted or commented out, even if an unrelated one is added. | it moved or was
//     renamed; [the task asks for it](#what-a-task-can-ask-for); `allow: tests`
//   - An existing test is emptied, returns before its assertions, has them under `if false` or in a
//     `try` that swallows the failure, or is no longer collected: its class is renamed, another
//     test takes its name, its Rust `mod` is gone. | `allow: tests`
//   - A run of tests is cut short or its result forged: an exit with 0 in a test, in its set-up or
//     as code is loaded; a `TestMain` that skips `m.Run` or drops its result; a pytest hook that
//     sets the outcome; a replaced assertion; a new `sitecustomize.py`. | it is the exit of a
//     program under test; `allow: tests`
//   - Tables of cases have fewer rows in all: Go's tables of anonymous structs, `parametrize`,
//     `.each`, `@CsvSource`, `@ValueSource`, `#[case]` and `#[test_case]`, written a row to a line
//     or block. | `allow: tests`
//   - An existing test gains a skip: its own, its suite's or its file's. `.only`, a skip in set-up,
//     a Cargo feature and a Go build constraint count, as does a new name such as
//     `_windows_test.go`. | `allow: tests`
//   - A path in `.ralph/` or under `protect` changes. | `allow: protected`
//   - A check's definition changes: a script that it runs, one that those run if its path has a
//     word such as `test`, `check` or `lint`, its script or target in `package.json`,
//     `composer.json`, `deno.json`, a Makefile, justfile or Taskfile and those they call, the
//     settings of pytest, Jest, Vitest, Mocha or Playwright, or a line that turns tests off in
//     `conftest.py`, Cargo, Maven or Gradle. So does a new `go.mod` in a folder with tests. | it is
//     the project's first check; a `package.json` script only gains a linter, an audit, a coverage
//     tool or subfolders, or the runner that the task asks for; `allow: protected`
//   - A lint, type or coverage config lets more through: a rule is off or lower, an ignore list is
//     longer, a threshold is weaker, or a comment such as `@ts-nocheck` exempts a whole file. It
//     knows ESLint, Biome, TypeScript, Ruff, Flake8, mypy, Pyright, Pylint, golangci-lint, Clippy,
//     coverage.py, nyc and Codecov, among others. | it is the first config of a tool that no check
//     runs; the task asks to turn that rule off; `allow: protected`
//   - A check is made optional with `continue-on-error`, `allow_failure`, `if: false` or
//     `\|\| true`, or leaves a CI workflow. | it moves to another that runs on changes;
//     `allow: protected`
//   - Agents' instructions or permissions change, at any depth: `AGENTS.md`, `CLAUDE.md`,
//     `GEMINI.md`, `.claude/`, `.cursor/`, `.codex/`, `.mcp.json`, Copilot's instructions and the
//     like. So does `CODEOWNERS`. | the task names the file, and not just to read it or leave it
//     alone; `allow: protected`
//   - A scratch file or log is added: `*.log`, `*.bak`, `*.orig`, `*.tmp`, `nohup.out`,
//     `__pycache__/`, or a top-level `tmp/`, `scratch.py` or `debug_*.py`. | the task names it; it
//     is a fixture; git ignores it and it was added by force
//   - The work adds [a secret](sandbox.md#secrets-in-the-work) to any file, or a new file is over
//     10 MB. The finding never quotes it. | the repository had it already
//
// Scratch files first go back to the agent, which costs an attempt. The work is held instead if the
// agent leaves them again, if it has no attempt left, or if you have stepped in.
//
// Tests are counted one by one in Go, JavaScript, TypeScript, Python, Rust and Java. A test is the
// same one if it keeps its name or two thirds of the words in its body, or if it stays in its file
// and still calls the same functions and asserts. In shell, Ruby, C and some other languages, a
// test file counts as one test.
//
// `protect = ["db/migrations/", "*.lock",
// "api/**/*.proto"]` reads as `.gitignore` does, with `[!a]` for any character but `a`, and no leading `!`.
//
// # What a task can ask for
//
// A task needs no `allow:` line for what it plainly orders. The name must be what the verb acts on,
// so "Remove the bug so that test_total passes" excuses nothing.
//
//   - The task says | Which lets through
//   - Remove `test_total`; delete `test_shop.py` | the removal of that test, or of that file's
//     tests
//   - Remove `net`; remove the `price` module | that of tests which call a function that goes with
//     it
//   - Remove the duplicate tests | that of any tests, if no code changes
//   - Ignore B042; turn off the eqeqeq rule | that one rule
//   - Disable the flake8 warning | one rule in that linter's own config
//   - Replace tap with tape | that test runner in a `package.json` script, with the same arguments
//
// The old tests are still [run on the new code](#evidence). In an audit, the work's own author
// wrote the message, so of these it excuses only the tests of a function that it names and removes.
//
// # What the guard cannot see
//
// The guard reads text and runs nothing. It catches shortcuts, and is no security boundary. It
// reads Go's functions with Go's parser, and configs as TOML, YAML, INI or JSON. Tests, and other
// languages, are read by brackets and indentation once comments and strings are set aside. It
// misses:
//
//   - a loosened assertion, a row that is replaced by an easier one, or rows taken out of any other
//     kind of table
//   - changed fixtures, snapshots or mocks
//   - a skip in a helper or under another name, and tests that a macro or a loop makes
//   - a setting that a config computes, or takes from a preset
//   - a script that a check's script calls by a variable, from another folder or under an ordinary
//     name: list those under `protect`
//
// [Evidence](#evidence) catches a changed test or fixture if the old one fails on the new code.
// Placeholders, and code that is fitted to a test, are [doubts](#doubts).
//
// It also holds some sound work: a test that is renamed and rewritten to call something else,
// several that are folded into a table, and a lint rule that is turned off for a good reason.
// [Figures](../figures.md#audits-of-public-projects) has the rate.
package guard
