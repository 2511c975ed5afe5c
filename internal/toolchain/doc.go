// Package toolchain finds a project's setup and checks. It also knows what makes a workspace
// differ from the user's checkout in the eyes of a language's tools, and how to close the gap.
//
// # Detected checks
//
// With `verify` unset, ralph runs the tests that the project's files suggest, then its type, lint
// and format checks. A build and `ralph doctor` name each command and its file. Linters alone do
// not count: with no tests, nothing is detected.
//
//   - Found | Tests | Other checks
//   - `justfile`, `Taskfile.yml`, `Makefile` | the target `test` | targets such as `lint`,
//     `typecheck` and `fmt-check`
//   - `package.json` | the script `test`, or else `test:ci`, `test:run` or `test:unit`, with npm,
//     pnpm, Yarn or Bun by `packageManager` or the lock file; `bun test` | scripts such as `lint`,
//     `typecheck` and `format:check`
//   - `go.mod` | `go test ./...` | golangci-lint, `go vet`
//   - `Cargo.toml` | `cargo test` | Clippy, `cargo fmt --check`
//   - pytest's settings, `conftest.py` or `test_*.py` | pytest, through uv or Poetry by the lock
//     file | mypy, Ruff, Flake8
//   - `pom.xml` | `./mvnw` or `mvn`, up to `test` | up to `verify` with Failsafe, Checkstyle, PMD,
//     Spotless or SpotBugs
//   - `build.gradle`, `settings.gradle`, or their `.kts` | `./gradlew check` or `gradle check` |
//     those that `check` includes
//   - a .NET solution or test project | `dotnet test` | `dotnet format`
//   - `Gemfile`, `Rakefile` | RSpec, `rails test`, `rake test`, or the files in `test/` | RuboCop,
//     Standard, Sorbet
//   - `composer.json` | the script `test`, Pest or PHPUnit | scripts such as `lint` and `analyse`;
//     PHPStan
//   - `deno.json` | the task `test`, or `deno test --allow-all` | tasks such as `lint` and `check`;
//     `deno lint`, `deno fmt --check`
//   - `mix.exs` | `mix test` | Credo, `mix format --check-formatted`
//   - `CMakeLists.txt` that enables testing | a build in `cmake-build-ralph`, then `ctest` | –
//
// A linter counts if the project has settings for it. `go vet`, `cargo fmt`, `ruff format`,
// `dotnet format` and `mix format` count if a GitHub workflow or `.gitlab-ci.yml` runs them. A
// linter that is not installed is left out, with a warning.
//
// A `just`, `task` or `make` target takes the place of the tools that it calls, or of all in its
// folder if it names none. It gives way to them if its program is not installed, or if it uses
// Docker or `sudo` or rewrites files.
//
// A script or target that watches, publishes or deploys is never a check, nor is a linter that
// fixes. ralph follows what it calls in the same file, but does not read shell scripts.
//
// [Projects in subfolders](#subfolders) get their own checks.
//
// # Subfolders
//
// Setup and checks are also detected in each committed folder at the top, as in
// `cd ./backend && go test ./...`. ralph looks one level further in `apps`, `packages`, `services`
// and the like, and in the folders of an npm or pnpm workspace. It skips hidden folders, and those
// with names such as `vendor`, `examples`, `docs`, `tools`, `e2e` and `infra`.
//
// A workspace's members and a build's modules are set up from the top. A member's own test or lint
// script runs only if the top has none.
//
// # A new project
//
// In a folder with no repository, `ralph init` offers to make one and its first commit; `--yes`
// skips the question. That commit leaves out dependency folders and `.env*`.
//
// With no project check, a plan can start if its first task has a `verify:` line. That line also
// judges later tasks that have none, until a check is [detected](#detected-checks). Detection runs
// again after each landing, and only ever adds checks.
//
// `node_modules`, `.venv`, `__pycache__` and an untracked top-level `target` never land, even with
// no `.gitignore`.
//
// # Python
//
// An editable install imports from your checkout wherever it runs, so tests in a workspace would
// judge the wrong code. ralph points such installs at the workspace, through `PYTHONPATH` and a
// `sitecustomize` module, and leaves your environment as it is. A `.venv` or `venv` in the checkout
// goes on the `PATH`, so write `python -m pytest`, not `.venv/bin/python -m pytest`.
//
// The sandbox stops an agent from installing into your environment. `python -I` or `-E` ignores
// `PYTHONPATH`, and so imports from your checkout. A virtualenv for each workspace has neither limit:
//
//	setup = ["python3 -m venv .venv && .venv/bin/pip install -e . pytest"]
//	verify = [".venv/bin/python -m pytest"]
package toolchain
