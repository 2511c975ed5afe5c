package config

import (
	"fmt"
	"strings"
	"time"
)

// Key describes a key, for the manual.
type Key struct {
	Name    string
	Default string // as TOML; empty where IfUnset says what happens instead
	IfUnset string
	About   string
	Zero    any // has the type of its value
}

// Keys describes all the keys but those under [agents].
func Keys() (all []Key) {
	for _, k := range keys {
		described := Key{Name: k.name, IfUnset: k.ifUnset, About: k.about, Zero: k.get(&Config{})}
		if k.ifUnset == "" {
			described.Default = literal(k.get(new(defaults())))
		}
		all = append(all, described)
	}
	return all
}

// AgentKeys describes the keys of a table under [agents], which have no defaults.
func AgentKeys() (all []Key) {
	for _, k := range agentKeys {
		all = append(all, Key{Name: k.name, About: k.about, Zero: k.get(&Agent{})})
	}
	return all
}

// literal writes a value as the config file would have it.
func literal(value any) string {
	switch v := value.(type) {
	case string:
		return tomlString(v)
	case Switch:
		if v == Auto {
			return tomlString(string(v))
		}
	case []string:
		return List(v)
	case time.Duration:
		return tomlString(Duration(v))
	}
	return fmt.Sprint(value)
}

// Duration writes one as people do in the config file: 30m, not 30m0s.
func Duration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
