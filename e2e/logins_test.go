package e2e

import (
	"testing"

	"ralph/e2e/rig"
)

func TestATurnGetsNpmsSettingsButNotItsLogin(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, planOf("T1: One"))
	rig.Pnpm(t, p.env)
	p.write(files{
		p.env["HOME"] + "/.npmrc": "@shop:registry=https://mirror.example/\n//registry.npmjs.org/:_authToken=made-up\n",
	})
	p.agent(writeOwnFile + `
		note $(pnpm config get @shop:registry) $(cat ~/.npmrc "$npm_config_userconfig" | grep -c made-up)`)

	p.ralph(0, "build", "--no-verify")

	equal(t, "the registry, and the lines with the token", p.notes(), "https://mirror.example/ 0")
}

func TestATurnCannotReadALoginInTheRemotesURL(t *testing.T) {
	t.Parallel()
	p := newSandboxedProject(t, planOf("T1: One"))
	p.sh("git remote add origin http://bot:made-up@127.0.0.1:1/shop.git")
	p.agent(writeOwnFile + `; git add -A && git commit -qm mine && note committed
		note $({ git config --list; cat "$(dirname "$(cat .git/objects/info/alternates)")/config"; } | grep -c made-up)`)

	p.ralph(0, "build", "--no-verify")

	equal(t, "what the turn could do", p.notes(), "committed 0")
}
