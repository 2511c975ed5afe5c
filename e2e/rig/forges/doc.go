// Package forges gives a test a repository on a real Gitea, or on the stand-in for GitHub, and acts as
// the people who use it. The package's TestMain must call rig.Main.
//
// `e2e/rig/forges` gives the same calls on two forges, both on loopback. One is a real Gitea
// 1.25.5, started once for each test process. The other is `e2e/rig/github`, a stand-in with git
// hosting that the real `gh` talks to. Its routes and fields follow GitHub's published REST
// description and GraphQL schema. No test reaches GitHub itself or Forgejo, and none runs Gitea
// Actions.
//
//	forges.Each(t, func(t *testing.T, f *forges.Forge) {
//		f.Push(forges.Owner, "main", map[string]string{"README": "A shop\n"})
//		f.OpenIssue(forges.Owner, "Greet", "Write hello.txt.", "ralph")
//
//		env, repo := rig.NewEnv(t), t.TempDir()
//		f.LogIn(env, f.Token(forges.Bot))
//		env.Run(t, repo, "git", "clone", f.Remote, ".") // ralph tells the forge from this remote
//	})
//
// The calls are:
//
//   - For | Use
//   - users | `Owner` and `Writer`, who have write access; `Outsider`; and `Bot`, who is ralph.
//     `Fork` leaves `Bot` only a fork to write to, and `ReadOnlyTokens` lack a scope.
//   - issues | `OpenIssue`, `Label`, `Unlabel`, `Edit`, `Close`, `Block`, `Comment`
//   - branches and pull requests | `Push`, `Clone`, `Protect`, `Review`, `SetStatus`, `Merge`
//   - what the forge holds | `Issue`, `PullRequests`, `Comments`; `Call` for any other route
//   - ralph's requests, and its git's | `Requests`; `Inject` with `Outage`, `RateLimit`,
//     `LostReply` or a fault of your own; `Heal`
//
// A forge's times are whole seconds, and an edit in the same second as a label counts as later.
// Call `forges.NextSecond` between two steps whose order matters.
package forges
