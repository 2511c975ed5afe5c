// Package rig runs ralph, and the real agent programs, where they can reach
// nothing but a scripted model.
//
// # A test with a real agent
//
//	func TestMain(m *testing.M) { rig.Main(m) }
//
//	func TestClaudeLandsATask(t *testing.T) {
//		ralph := rig.Binary(t)
//		if !rig.Isolate(t) {
//			return
//		}
//		env, repo := rig.NewEnv(t), t.TempDir()
//		env.Run(t, repo, "sh", "-c", `git init && echo '- [ ] T1: Greet' >PLAN.md`)
//		env.Run(t, repo, "sh", "-c", `git add . && git commit -m Start`)
//		server := model.Start(t, model.Steps(model.Write("hello.txt", "hello\n")))
//		rig.Agent(t, env, "claude", server, repo)
//
//		env.Run(t, repo, ralph, "build", "--headless", "--verify", "test -f hello.txt")
//
//		if got := env.Run(t, repo, "git", "show", "HEAD:hello.txt"); got != "hello\n" {
//			t.Errorf("landed %q", got)
//		}
//	}
//
// The calls are:
//
//   - Call | Gives
//   - `rig.Isolate(t)` | The test, run again in new namespaces: only loopback, only its own
//     processes, not root, nothing inherited from the environment. It fails if a process is still
//     there 3 seconds after it ends. Files are not isolated.
//   - `rig.NewEnv(t)` | A made-up user: a fresh `HOME`, a git identity, Go working offline, and a
//     `PATH` with no agent on it. Use it for shell-script agents too, which need no isolation.
//   - `rig.Path(t)` | That `PATH` alone. To put another tool on it, add to `ordinaryTools` in
//     `e2e/rig/env.go`.
//   - `rig.Agent(t, env, name, server, trusted...)` | A pinned agent, on that user's `PATH` and
//     logged in to `server`. Only after `Isolate`.
//   - `rig.Pnpm(t, env)`, `rig.Python(t, env)` | The pinned pnpm with an offline store; the pinned
//     `python3` and `uv`. A virtualenv made with `--system-site-packages` has pip, setuptools and
//     pytest.
//   - `rig.Npm(t, env)`, `rig.Cargo(t, env)` | The pinned npm; the machine's cargo, rustc and
//     linker. Neither reaches a registry.
//   - `rig.Gradle(t, env)`, `rig.Maven(t, env)` | The pinned Gradle; the machine's Maven, with
//     Debian's repository in place of every other. Both use the machine's JDK.
//   - `rig.Ruby(t, env)` | The machine's Ruby and Bundler, with rake and minitest.
//   - `forges.Start(t, kind)`, `forges.Each(t, test)` | An empty repository on a real Gitea or on
//     the stand-in for GitHub; a subtest on each.
//   - `rig.Binary(t)`, `rig.Root(t)` | ralph, built once for the package; this repository's top
//     folder. Call `Binary` before `Isolate`, where modules can still be fetched.
//   - `rig.AgentBinary(t)`, `rig.APIAgent(t, env, maker, server)` | `ralph-agent`, built once,
//     before `Isolate`; and put on `PATH`, with a made-up key for `ANTHROPIC` or `OPENAI`.
//   - `rig.Need(t, program)` | The program's path, or a skip.
//   - `rig.StartTerminal(t, env.Command(…), 80, 24)` | The command in a private tmux, with `Type`,
//     `Paste`, `Press`, `Screen`, `Scrollback`, `WaitFor(regexp)`, `Pid`, and `Wait` for the exit
//     code.
package rig
