package rig

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"ralph/e2e/rig/model"
)

// AgentBinary returns the path of ralph-agent, built once. A test that isolates itself calls it before that too.
func AgentBinary(t testing.TB) string {
	t.Helper()
	requireMain(t)
	path, err := buildAgent()
	check(t, err)
	return path
}

// Beside ralph, it would be found by every test that sets a key.
var buildAgent = sync.OnceValues(func() (string, error) { return buildCommand("apart/ralph-agent") })

// APIAgent is Agent for ralph-agent, with the variables of a maker: ANTHROPIC or OPENAI.
func APIAgent(t testing.TB, env Env, maker string, server *model.Server) string {
	t.Helper()
	if !isolated {
		t.Fatal("ralph-agent may run only in an isolated test: call rig.Isolate first")
	}
	program := AgentBinary(t)
	check(t, os.Symlink(program, filepath.Join(filepath.SplitList(env["PATH"])[0], "ralph-agent")))
	env[maker+"_API_KEY"], env[maker+"_BASE_URL"] = Key, server.URL
	return program
}
