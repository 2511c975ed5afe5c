package toolchain_test

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"ralph/internal/toolchain"
)

var emptyLock = &fstest.MapFile{Data: []byte(`{"packages": {"": {}}}`)}

func TestAnInstallIsPlainUnlessItRunsOrCopiesTheProjectsCode(t *testing.T) {
	for _, c := range []struct {
		command, file, text string
		plain               bool
	}{
		{"cargo fetch --locked", "package.json", `{"scripts": {"prepare": "tsc"}}`, true},
		{"cd ./web && npm ci --no-audit --no-fund", "web/package.json", `{"scripts": {"build": "tsc"}}`, true},
		{"pnpm install --frozen-lockfile", "a/package.json", `{"scripts": {"prepare": "husky"}}`, true},
		{"pnpm i", "a/package.json", `{"scripts": {"preinstall": "npx only-allow pnpm"}}`, true},
		{"pnpm i", "pnpm-lock.yaml", "  '@rollup/plugin-inject@5.0.5': {}\n  v8-profile: 1.0.0\n", true},
		{"npm ci", "package-lock.json", `{"packages": {"node_modules/esbuild": {"hasInstallScript": true}}}`, true},
		{"npm ci", "package-lock.json", `{"packages": {"node_modules/kit": {"hasInstallScript": true}}}`, false},
		{"npm ci", "package-lock.json", `{"lockfileVersion": 1, "dependencies": {"kit": {}}}`, false},
		{"cd other && npm install", "other/package.json", "{}", false},
		{"pnpm i", "package.json", `{"packageManager": "pnpm@9.15.0"}`, false},
		{"pnpm i", "package.json", "{}", false},
		{"pnpm i", "pnpm-workspace.yaml", "onlyBuiltDependencies: [kit]", false},
		{"pnpm i", "pnpm-workspace.yaml", "allowBuilds: {kit: true}", false},
		{"cargo build", "Cargo.toml", "", false},
		{"uv sync", "uv.lock", "", false},
		{"npm ci && make", "package.json", "{}", false},
		{"npm ci\nmake", "package.json", "{}", false},
		{"npm install ./lib", "package.json", "{}", false},
		{"npm ci --install-links", "package.json", "{}", false},
		{"npm ci", ".npmrc", "install-links=true", false},
		{"npm ci", "a/package.json", `{"scripts": {"postinstall": "node index"}}`, false},
		{"npm ci", "package.json", `{"scripts": {"prepare": "husky && tsc"}}`, false},
		{"npm ci", "a/package.json", `{"directories": {"bin": "bin"}}`, false},
		{"npm ci", "a/binding.gyp", "", false},
		{"pnpm i", "a/package.json", `{"dependencies": {"a": "file:a"}}`, false},
		{"pnpm i", "pnpm-lock.yaml", "resolution: {directory: a, type: directory}", false},
		{"pnpm i", "pnpm-workspace.yaml", "injectWorkspacePackages: true", false},
		{"pnpm i", ".pnpmfile.cjs", "", false},
		{"pnpm i", "a/package.yaml", "", false},
	} {
		files := fstest.MapFS{
			"package-lock.json": emptyLock, "web/package-lock.json": emptyLock,
			"package.json": {Data: []byte(`{"packageManager": "pnpm@10.1.0"}`)},
		}
		files[c.file] = &fstest.MapFile{Data: []byte(c.text)}
		if _, plain := toolchain.PlainInstall(c.command, []string{c.file}, files); plain != c.plain {
			t.Errorf("%q with %q in %s: plain is %t", c.command, c.text, c.file, plain)
		}
		if !toolchain.IsManifest(c.file) {
			t.Errorf("%s is no input, so an install would stay plain when it changes", c.file)
		}
	}
}

func TestAPlainInstallNamesTheProgramsThatItLinksTo(t *testing.T) {
	files := fstest.MapFS{
		"package.json":      {Data: []byte(`{}`)},
		"package-lock.json": emptyLock,
		"a/package.json":    {Data: []byte(`{"bin": "./cli.js"}`)},
		"b/package.json":    {Data: []byte(`{"bin": {"b": "bin/b.js"}}`)},
	}
	programs, _ := toolchain.PlainInstall("npm ci", slices.Sorted(maps.Keys(files)), files)
	if !slices.Equal(programs, []string{"a/cli.js", "b/bin/b.js"}) {
		t.Errorf("the programs are %q", programs)
	}
}
