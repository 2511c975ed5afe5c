package config

import (
	"strings"
	"testing"
)

func TestTheForgeIsToldFromTheRemote(t *testing.T) {
	for remote, want := range map[string]Forge{
		"git@github.com:acme/shop.git":                 {Kind: GitHub, URL: "https://github.com"},
		"ssh://git@ssh.github.com:443/acme/shop":       {Kind: GitHub, URL: "https://github.com"},
		"https://me:secret@codeberg.org/acme/shop/":    {Kind: Gitea, URL: "https://codeberg.org"},
		"ssh://git@git.example.com:2222/acme/shop.git": {URL: "https://git.example.com"},
		"http://example.com:3000/git/acme/shop.git":    {URL: "http://example.com:3000/git"},
	} {
		want.Repo = "acme/shop"
		if got, err := (Forge{}).Locate(remote); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", remote, got, err)
		}
	}
	if _, err := (Forge{}).Locate("/srv/shop.git"); err == nil || !strings.Contains(err.Error(), "forge.url") {
		t.Errorf("a local remote: %v", err)
	}
}

func TestARepositoryCannotSendTheForgesTokenElsewhere(t *testing.T) {
	const elsewhere = "forge.url = 'https://other.example.com'"
	for _, c := range []struct {
		layers
		refused bool
	}{
		{layers{repo: elsewhere}, true},
		{layers{repo: "forge.url = 'http://git.example.com'"}, true},
		{layers{repo: "forge.url = 'http://127.0.0.1:3000'"}, true},
		{layers{repo: "forge.url = 'https://git.example.com/forge'"}, false},
		{layers{user: elsewhere}, false},
		{layers{repo: elsewhere, env: map[string]string{"RALPH_FORGE_URL": "https://other.example.com"}}, false},
	} {
		config, err := c.load(t)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := config.Forge.Locate("https://git.example.com/acme/shop.git"); (err != nil) != c.refused {
			t.Errorf("%+v: %v", c.layers, err)
		}
	}
}

func TestSameRepository(t *testing.T) {
	for other, want := range map[string]bool{
		"git@example.com:team/shop.git":          true,
		"ssh://git@example.com:2222/team/shop":   true,
		"https://me:word@example.com/team/shop/": true,
		"https://example.com:8443/team/shop":     false,
		"https://example.org/team/shop":          false,
		"git@example.com:me/shop.git":            false,
		"/team/shop":                             false,
	} {
		if got := SameRepository("https://example.com/team/shop", other); got != want {
			t.Errorf("%s: got %v", other, got)
		}
	}
}
