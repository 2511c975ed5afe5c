package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/pelletier/go-toml/v2"

	"ralph/internal/config"
)

func TestTheSchemaIsUpToDate(t *testing.T) {
	if committed, err := os.ReadFile(top + schemaFile); err != nil || string(committed) != configSchema() {
		t.Errorf("%s is out of date (%v); run: go run ./internal/manual", schemaFile, err)
	}
}

var values = strings.Split(`true;false;-1;0;1;2.0;1.5;16;17;99;100;101;1000;1001;2e9;`+
	`[];[1];[""];["a", ""];["a b", "c"];{x = 1};`+
	`"";" ";"a";"a b";"a/b";"/a";"~/a";"~";".";"..";"../a";".git";".git/x";"!a";"a[";"db/**";"1A";"-a";"a:b";"a:";"a:-b";`+
	`"0s";"5s";"6s";"500ms";"1h30m";"-1m";"10";`+
	`"auto";"off";"worktree";"shared";"process";"tmux";"temporal";"never";"always";`+
	`"bypass";"edits";"github";"gitea";"forgejo";"text";"claude";"cline";"codex";"gemini";"opencode";"acp";`+
	`"copilot";"pi";"qwen";"https://a.example/b";"https://u@a.example";"ftp://a.example";"https://"`, ";")

func TestTheSchemaAcceptsAndRefusesWhatRalphDoes(t *testing.T) {
	var parsed jsonschema.Schema
	if err := json.Unmarshal([]byte(configSchema()), &parsed); err != nil {
		t.Fatal(err)
	}
	rules, err := parsed.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	home := t.TempDir()
	if err != nil || os.Mkdir(filepath.Join(home, "ralph"), 0o755) != nil {
		t.Fatal(err)
	}
	// With a fleet any name may be an agent's, which one file cannot tell otherwise.
	env := map[string]string{"XDG_CONFIG_HOME": home, "RALPH_RUNNER": "temporal"}
	agree := func(source string) (accepted bool) {
		var file map[string]any
		if err := toml.Unmarshal([]byte(source), &file); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(home, "ralph", "config.toml"), []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
		_, refusal := config.Load(home, func(name string) string { return env[name] }, nil)
		if invalid := rules.Validate(file); (invalid == nil) != (refusal == nil) {
			t.Errorf("%s\nralph: %v\nthe schema: %v", source, refusal, invalid)
		}
		return refusal == nil
	}
	var settings []string
	for _, k := range config.Keys() {
		settings = append(settings, k.Name)
	}
	for _, k := range config.AgentKeys() {
		table := "[agents.claude]\n"
		if k.Name == "interactive" || k.Name == "format" {
			table = "[agents.mine]\ncommand = [\"x\"]\n"
		}
		settings = append(settings, table+k.Name)
	}
	for _, setting := range settings {
		outcomes := map[bool]bool{}
		for _, value := range values {
			outcomes[agree(setting+" = "+value)] = true
		}
		if len(outcomes) != 2 {
			t.Errorf("add to values one that %s accepts, and one that it refuses", setting)
		}
	}
	for _, source := range []string{
		"", string(config.Starter("claude", []string{"make"})), "agnet = 1", "fleet = 1", "[fleet]\nx = 1", "agents = 1",
		"[agents.claude]\nx = 1", "[agents.'a b']\ncommand = 'x'", "[agents._a-1]\ncommand = 'x'",
	} {
		agree(source)
	}
}

func TestTheReferenceHasTheJSONOfEveryCommand(t *testing.T) {
	var listed []string
	for _, o := range outputs {
		listed = append(listed, strings.Split(o.commands, ", ")...)
	}
	for _, cmd := range withSubcommands(programs()[0]) {
		name := strings.TrimPrefix(cmd.CommandPath(), "ralph ")
		if cmd.Flags().Lookup("json") != nil && !slices.Contains(listed, name) {
			t.Errorf("%s has --json, and no row in outputs", name)
		}
	}
}
