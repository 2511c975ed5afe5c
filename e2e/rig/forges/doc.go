// Package forges gives a test a repository on a real Gitea, or on the stand-in for GitHub, and acts
// as the people who use it. The package's TestMain must call rig.Main.
//
// Both are on loopback. The real gh talks to the stand-in, whose routes and fields follow GitHub's
// published REST description and GraphQL schema.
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
// A forge's times are whole seconds, and an edit in the same second as a label counts as later.
// Call [NextSecond] between two steps whose order matters.
package forges
