package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"ralph/e2e/rig/model"
)

// Key is the made-up API key that every agent is given.
const Key = "sk-rig-not-a-real-key-0123456789"

var agents = map[string]struct {
	program   string // under node_modules
	configure func(agentSetup)
}{
	"claude":   {".bin/claude", agentSetup.claude},
	"cline":    {"cline/bin/cline", agentSetup.cline}, // the launcher, which a global install runs
	"codex":    {".bin/codex", agentSetup.codex},
	"copilot":  {".bin/copilot", agentSetup.copilot},
	"pi":       {".bin/pi", agentSetup.pi},
	"qwen":     {".bin/qwen", agentSetup.qwen},
	"gemini":   {".bin/gemini", agentSetup.gemini},
	"opencode": {".bin/opencode", agentSetup.opencode},
}

// Agent installs a pinned agent for the user of env: on its PATH, logged in to
// server, past its first-run questions, and trusting the given folders and
// those below them. It returns the program's absolute path, and works only after
// Isolate. One env can hold several agents.
func Agent(t testing.TB, env Env, name string, server *model.Server, trusted ...string) string {
	t.Helper()
	if name == "api" {
		return APIAgent(t, env, "ANTHROPIC", server)
	}
	agent, known := agents[name]
	if !known {
		t.Fatalf("there is no pinned agent named %q", name)
	}
	if !isolated {
		t.Fatalf("%s may run only in an isolated test: call rig.Isolate first", name)
	}
	program := Need(t, name)
	check(t, os.Symlink(program, filepath.Join(filepath.SplitList(env["PATH"])[0], name)))
	agent.configure(agentSetup{t: t, env: env, url: server.URL, trusted: trusted})
	return program
}

type agentSetup struct {
	t       testing.TB
	env     Env
	url     string
	trusted []string
}

type object = map[string]any

func (s agentSetup) claude() {
	s.env["ANTHROPIC_BASE_URL"] = s.url
	s.env["ANTHROPIC_API_KEY"] = Key
	s.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
	projects := object{}
	for _, dir := range s.trusted {
		projects[dir] = object{"hasTrustDialogAccepted": true}
	}
	s.writeJSON(".claude.json", object{
		"hasCompletedOnboarding": true,
		"customApiKeyResponses":  object{"approved": []string{Key[len(Key)-20:]}},
		"projects":               projects,
	})
	s.writeJSON(".claude/settings.json", object{"skipDangerousModePermissionPrompt": true})
}

func (s agentSetup) cline() {
	s.env["CLINE_NO_AUTO_UPDATE"] = "1"
	s.env["CLINE_SESSION_BACKEND_MODE"] = "local" // no daemon
	s.env["CLINE_DISABLE_CLINE_PASS_NOTICE"] = "1"
	s.env.Run(s.t, s.env["HOME"], "cline", "auth", "-p", "openai-compatible",
		"-k", Key, "-m", "scripted", "-b", s.url+"/v1")
}

func (s agentSetup) codex() {
	s.env["OPENAI_API_KEY"] = Key
	config := fmt.Sprintf(`model_provider = "scripted"
check_for_update_on_startup = false
features.daemon_auto_start = false
model_providers.scripted = { name = "scripted", base_url = %q, env_key = "OPENAI_API_KEY", wire_api = "responses" }
`, s.url+"/v1")
	for _, dir := range s.trusted {
		config += fmt.Sprintf("projects.%q.trust_level = \"trusted\"\n", dir)
	}
	writeFile(s.t, filepath.Join(s.env["HOME"], ".codex", "config.toml"), config)
}

func (s agentSetup) gemini() {
	s.env["GOOGLE_GEMINI_BASE_URL"] = s.url
	s.env["GEMINI_API_KEY"] = Key
	s.writeJSON(".gemini/settings.json", object{
		"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"privacy":  object{"usageStatisticsEnabled": false},
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
	})
	folders := object{}
	for _, dir := range s.trusted {
		folders[dir] = "TRUST_FOLDER"
	}
	s.writeJSON(".gemini/trustedFolders.json", folders)
}

func (s agentSetup) opencode() {
	s.env["OPENCODE_DISABLE_AUTOUPDATE"] = "1"
	s.env["OPENCODE_DISABLE_MODELS_FETCH"] = "1"
	s.writeJSON(".config/opencode/opencode.json", object{
		"model":    "anthropic/claude-sonnet-4-5",
		"provider": object{"anthropic": object{"options": object{"baseURL": s.url + "/v1", "apiKey": Key}}},
	})
}

func (s agentSetup) copilot() {
	s.env["COPILOT_OFFLINE"] = "true"
	s.env["COPILOT_PROVIDER_BASE_URL"] = s.url + "/v1"
	s.env["COPILOT_PROVIDER_API_KEY"] = Key
	s.env["COPILOT_MODEL"] = "scripted"
	s.writeJSON(".copilot/config.json", object{"trustedFolders": s.trusted})
}

func (s agentSetup) pi() {
	s.env["PI_OFFLINE"] = "1"
	s.env["ANTHROPIC_API_KEY"] = Key
	s.writeJSON(".pi/agent/models.json", object{"providers": object{"anthropic": object{"baseUrl": s.url}}})
	s.writeJSON(".pi/agent/settings.json", object{"retry": object{"baseDelayMs": 1}})
	folders := object{}
	for _, dir := range s.trusted {
		folders[dir] = true
	}
	s.writeJSON(".pi/agent/trust.json", folders)
}

func (s agentSetup) qwen() {
	s.env["OPENAI_BASE_URL"] = s.url + "/v1"
	s.env["OPENAI_API_KEY"] = Key
	s.env["OPENAI_MODEL"] = "scripted"
	s.writeJSON(".qwen/settings.json", object{
		"general":  object{"enableAutoUpdate": false},
		"privacy":  object{"usageStatisticsEnabled": false},
		"security": object{"auth": object{"selectedType": "openai"}},
		// It would wait a minute between tries, and ask the model what to remember after each turn.
		"model":  object{"generationConfig": object{"maxRetries": 1, "retryInitialDelayMs": 1, "retryMaxDelayMs": 1}},
		"memory": object{"enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false},
	})
}

func (s agentSetup) writeJSON(name string, settings object) {
	data, err := json.Marshal(settings)
	check(s.t, err)
	writeFile(s.t, filepath.Join(s.env["HOME"], name), string(data))
}
