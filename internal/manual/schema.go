package main

import (
	"encoding/json"
	"maps"
	"regexp"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"ralph/internal/config"
	"ralph/internal/work"
)

const schemaFile = "docs/config.schema.json"

type schema map[string]any

func (s schema) with(more schema) schema {
	both := maps.Clone(s)
	maps.Copy(both, more)
	return both
}

func matching(pattern string) schema { return schema{"type": "string", "pattern": pattern} }
func unless(pattern string) schema {
	return schema{"type": "string", "not": schema{"pattern": pattern}}
}
func among(values ...any) schema { return schema{"enum": values} }
func whole(lo, hi int) schema    { return schema{"type": "integer", "minimum": lo, "maximum": hi} }

// listOf takes a single string as a list of one, as ralph does.
func listOf(item schema) schema {
	return schema{"anyOf": []schema{{"type": "array", "items": item}, item}}
}

// agentName leaves out the punctuation of ASCII, since not every validator knows Unicode's classes.
const agentName = `[^\x00-/:-@\[-^\x60{-\x7f][^\x00-,/:-@\[-^\x60{-\x7f]*`

var (
	anyString = schema{"type": "string"}
	filled    = matching(`\S`)
	duration  = matching(`^\+?((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+$`).
			with(schema{"not": schema{"pattern": `^[^1-9]*$`}})
	folder  = unless(`^(\.\.?|\.[gG][iI][tT])$|[/\\\x00-\x1f\x7f]`).with(schema{"maxLength": 255})
	globs   = listOf(unless(`^/?\.?/?$|^//|^/?!|^/?\.\.(/|$)|\[[^\]]*$`))
	paths   = listOf(unless(`^$|^/|^\./?$|^(\./)*(\.\.|~|\.[gG][iI][tT])(/|$)`))
	program = schema{"anyOf": []schema{
		{"type": "array", "minItems": 1, "items": anyString, "prefixItems": []schema{anyString.with(schema{"minLength": 1})}},
		unless(`\S\s+\S|^$`),
	}}
)

// limits are for the keys that take less than all values of their type. A test holds them to what ralph accepts.
var limits = map[string]schema{
	"plan": filled, "commit_message": filled, "fleet.remote": filled, "path": filled,
	"verify": listOf(filled), "verify_final": listOf(filled), "setup": listOf(filled), "notify": listOf(filled),
	"setup_inputs": globs, "protect": globs, "copy": paths, "cache": paths,
	"verify_retries": whole(0, 100), "best_of": whole(1, work.MostTries), "reserve": whole(0, 99),
	"max_parallel_turns": whole(1, 1000), "max_parallel_checks": whole(1, 1000), "max_attempts": whole(1, 1000),
	"max_cost_usd": {"type": "number", "minimum": 0, "maximum": 1e9},
	"escalate":     listOf(matching(`^` + agentName + `(:[^\s-]\S*)?$`)),
	"workspace":    among("worktree", "shared"), "runner": among("process", "tmux", "temporal"),
	"approval": among("never", "always"), "permissions": among("bypass", "edits"),
	"sandbox": among("auto", true, false), "sandbox_paths": listOf(matching(`^(/|~/|~$)`)),
	"pass_env":           listOf(matching(`^[A-Za-z_]\w*$`)),
	"delegation.project": folder, "fleet.queue": folder,
	"fleet.lease": duration.with(schema{"not": schema{"pattern": `^[^1-9]*$|^([0-5](\.\d*)?s|[0-5]?\d{1,3}ms)$`}}),
	"forge.kind":  among("", "github", "gitea", "forgejo"),
	"forge.url":   matching(`^(https?://[^@?#/:\s][^@?#]*)?$`),
	"forge.repo":  matching(`^(\w[\w.-]*/[\w.-]*[\w-][\w.-]*)?$`),
	"command":     program, "interactive": program,
	"args":   {"anyOf": []schema{{"type": "array", "items": anyString}, unless(`\S\s+\S`)}},
	"format": among("text", "claude", "cline", "codex", "gemini", "opencode", "acp"),
}

var linkWords = regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)`)

func schemaOf(k config.Key) schema {
	s, limited := limits[k.Name]
	if !limited {
		switch k.Zero.(type) {
		case bool:
			s = schema{"type": "boolean"}
		case int:
			s = schema{"type": "integer"}
		case time.Duration:
			s = duration
		case []string:
			s = listOf(anyString)
		default:
			s = anyString
		}
	}
	s = s.with(schema{"description": linkWords.ReplaceAllString(k.About, "$1")})
	if setting := (schema{}); k.Default != "" && toml.Unmarshal([]byte("default = "+k.Default), &setting) == nil {
		s = s.with(setting)
	}
	return s
}

func tableOf(properties schema) schema {
	return schema{"type": "object", "properties": properties, "additionalProperties": false}
}

// configSchema returns the JSON Schema of a config file.
func configSchema() string {
	root, agent, tables := schema{}, schema{}, map[string]schema{}
	for _, k := range config.Keys() {
		group, name, nested := strings.Cut(k.Name, ".")
		if nested && tables[group] == nil {
			tables[group] = schema{}
			root[group] = tableOf(tables[group])
		}
		if nested {
			tables[group][name] = schemaOf(k)
		} else {
			root[k.Name] = schemaOf(k)
		}
	}
	for _, k := range config.AgentKeys() {
		agent[k.Name] = schemaOf(k)
	}
	root["agents"] = schema{
		"type": "object", "propertyNames": matching("^" + agentName + "$"), "additionalProperties": tableOf(agent),
	}
	data, _ := json.MarshalIndent(tableOf(root).with(schema{ // it holds only what JSON can
		"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "ralph's config.toml",
	}), "", "  ")
	return string(data) + "\n"
}
