// Package rig runs ralph, and the real agent programs, where they can reach nothing but a scripted
// model.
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
//	}
//
// [Isolate] runs the test again with only loopback, only its own processes, and nothing from the
// environment. Files are not isolated. Call [Binary] and [AgentBinary] before it, where modules can
// still be fetched, and [Agent] after it.
//
// [NewEnv] is a made-up user with no agent on its PATH. Use it for shell-script agents too, which
// need no isolation. To put another tool on that PATH, add to ordinaryTools. [Pnpm], [Python] and
// their like add a toolchain that reaches no registry, and [StartTerminal] runs a command in a
// private tmux.
package rig
