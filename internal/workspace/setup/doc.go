// Package setup keeps what a project's setup commands made in a workspace, for as
// long as their inputs stay the same and nothing has written to it. Files that have
// been added to it since are deleted. A store passes copies on to other workspaces.
//
// # Setup
//
// Checks get no dependencies but those that `setup` installs.
//
//   - Found | `setup`, if unset
//   - `pnpm-lock.yaml` | `pnpm install --frozen-lockfile`
//   - `yarn.lock` | `yarn install --frozen-lockfile`, or `--immutable` with a `.yarnrc.yml`
//   - `bun.lock`, `bun.lockb` | `bun install --frozen-lockfile`
//   - `package-lock.json`, `npm-shrinkwrap.json` | `npm ci --no-audit --no-fund`
//   - a `package.json` with dependencies and no lock file | `npm install --no-package-lock
//     --no-audit --no-fund`
//   - `uv.lock` | `uv sync --frozen`
//   - `poetry.lock` | `poetry install --no-interaction`
//   - `Gemfile` | `bundle install`: with the machine's gems if it has them all, and else into
//     `vendor/bundle`
//   - `composer.json` | `composer install --no-interaction --no-progress`
//   - `deno.lock` of Deno 2 | `deno install --frozen`
//   - `mix.exs` | `mix deps.get`
//
// The last four, and any in a subfolder, apply only where that toolchain has a [detected
// check](#detected-checks). Maven, Gradle, .NET, Go and Cargo fetch what they need as they build.
//
// ralph's tests land tasks with real Go, Cargo, npm, pnpm, pip, uv, Maven, Gradle and Bundler. The
// commands for .NET, PHP, Deno, Bun, Yarn, Poetry, Elixir, CMake, `just` and `task`, the Maven and
// Gradle wrappers, RSpec, Rails and the linters have only been detected, never run. Try them with
// `ralph doctor`.
//
// Setup runs once for each state of its commands and inputs. The inputs are the manifests and lock
// files at any depth, and the files that its commands name, followed through shell scripts and
// `package.json` scripts. On Linux they are also all the tracked files that it was seen to read. To
// name them yourself:
//
//	setup = ["make deps"]
//	setup_inputs = ["Makefile", "deps/**"]
//
// ralph stores what setup made before any agent or check can touch it. Other workspaces get copies,
// as does one where it has been altered. These are reflinks on APFS, Btrfs and XFS, and never hard
// links. The store keeps the last three states, until `ralph clean`. Changing a `copy` file makes a
// new state.
//
// Setup runs in each workspace instead when:
//
//   - its output holds the workspace's path, as a virtualenv does;
//   - it leaves no file in the workspace;
//   - its commands or scripts name `RALPH_SLOT`, or a tool that keeps an environment elsewhere:
//     poetry, pipenv, pdm, hatch, conda, bazel or direnv;
//   - a `cache` or `copy` path is already where its output goes.
//
// What setup makes never lands, and what it does to tracked files is undone. It gets `CI=true` and
// `HUSKY=0`. Your virtualenv is taken out of its environment, and pip may install only into
// another.
package setup
