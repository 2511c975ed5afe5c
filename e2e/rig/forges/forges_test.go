package forges_test

import (
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/forges"
)

func TestMain(m *testing.M) {
	rig.SkipAllIfShort()
	rig.Main(m)
}

// The API is tested from internal/forge. Isolate shows that Gitea needs only loopback, and leaves no process.
func TestGitMeetsTheForgesRulesAndFaults(t *testing.T) {
	if !rig.Isolate(t) {
		return
	}
	forges.Each(t, func(t *testing.T, f *forges.Forge) {
		f.Push(forges.Owner, "main", map[string]string{"README": "A shop\n"})
		f.Protect("main")
		env, repo := rig.NewEnv(t), t.TempDir()
		f.LogIn(env, f.Token(forges.Bot))
		env.Run(t, repo, "git", "clone", f.Remote, ".")
		env.Run(t, repo, "git", "commit", "--allow-empty", "--message", "Work")
		refused := func(branch, why string) {
			t.Helper()
			out, err := env.Command(repo, "git", "push", "origin", "HEAD:refs/heads/"+branch).CombinedOutput()
			if err == nil || !strings.Contains(string(out), why) {
				t.Errorf("a push to %s, which should meet %q: %v\n%s", branch, why, err, out)
			}
		}
		refused("main", "rotected branch")
		f.Inject("", forges.Always, forges.Outage)
		refused("work", "503")
		f.Heal()
		env.Run(t, repo, "git", "push", "origin", "HEAD:refs/heads/work")
		f.LogIn(env, f.ReadOnlyTokens[0])
		refused("other", "403")
	})
}
