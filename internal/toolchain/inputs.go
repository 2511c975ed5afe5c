package toolchain

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ralph/internal/glob"
	"ralph/internal/text"
)

// manifests say what a project depends on, and how that is installed.
var manifests = strings.Fields(`package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml
	.pnpmfile.cjs yarn.lock .yarnrc .yarnrc.yml .npmrc .nvmrc .node-version bun.lock bun.lockb bunfig.toml
	deno.json deno.lock pyproject.toml setup.py setup.cfg uv.lock uv.toml poetry.lock pdm.lock Pipfile Pipfile.lock
	.python-version environment.yml pixi.toml pixi.lock Cargo.toml Cargo.lock rust-toolchain.toml go.mod go.sum go.work
	Gemfile Gemfile.lock composer.json composer.lock mix.exs mix.lock pom.xml build.gradle build.gradle.kts
	settings.gradle settings.gradle.kts gradle.lockfile libs.versions.toml pubspec.yaml pubspec.lock Package.swift
	Package.resolved Podfile Podfile.lock packages.lock.json conanfile.txt conanfile.py vcpkg.json
	.tool-versions mise.toml package.yaml package.json5 .pnpmfile.mjs binding.gyp .npmignore`)

var manifestName = text.Regexp(
	`(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in)$|\.(gemspec|csproj|prisma)$|(^|/)patches/`)

// IsManifest reports whether a file says what a project depends on, or how that is installed.
func IsManifest(file string) bool {
	return slices.Contains(manifests, path.Base(file)) || manifestName().MatchString(file)
}

// recipes are the files that a program reads although no command names them.
var recipes = map[string][]string{
	"make": {"Makefile", "makefile", "GNUmakefile"}, "just": {"justfile", "Justfile"},
	"task": {"Taskfile.yml", "Taskfile.yaml"}, "cmake": {"CMakeLists.txt"}, "rake": {"Rakefile"},
}

// copiesSource matches a pip that installs the project itself, and not for editing.
var copiesSource = text.Regexp(`\bpip3? +install +(?:[^;&|]* )?['"]?\.(?:/\S*|\[\S*)?['"]?(?:$|[ ;&|])`)

// SetupInputs picks from a tree's files those on which setup's result depends:
// what the globs cover or, with none, the manifests and lock files at any depth
// and the scripts that the commands name.
func SetupInputs(commands, globs, paths []string, files fs.FS) []string {
	isInput := func(file string) bool { return glob.Any(globs, file) }
	if len(globs) == 0 {
		named, all := namedFiles(commands, paths, files)
		isInput = func(file string) bool {
			return all || named[file] || IsManifest(file)
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return !isInput(file) })
}

var (
	word         = text.Regexp(`[\w.@+/:-]+`)
	editableFlag = text.Regexp(`(-e|--editable)[ =]+\S+`)
	shellScript  = text.Regexp(`^#!.*sh\b`)
)

// namedFiles follows commands into the shell scripts and the package scripts
// that they call. A name counts in any folder, since a command may change folder.
func namedFiles(commands, paths []string, files fs.FS) (named map[string]bool, wholeTree bool) {
	byName := map[string][]string{}
	for _, file := range paths {
		byName[path.Base(file)] = append(byName[path.Base(file)], file)
	}
	scripts := packageScripts(byName["package.json"], files)
	unread := slices.Concat(commands,
		scripts["preinstall"], scripts["install"], scripts["postinstall"], scripts["prepare"])
	named, seen := map[string]bool{}, map[string]bool{}
	for ; len(unread) > 0; unread = unread[1:] {
		oneLine := strings.ReplaceAll(unread[0], "\n", ";")
		wholeTree = wholeTree || copiesSource().MatchString(editableFlag().ReplaceAllString(oneLine, ""))
		for _, name := range word().FindAllString(unread[0], -1) {
			if seen[name] {
				continue
			}
			seen[name], unread = true, append(unread, scripts[name]...)
			for _, base := range append(slices.Clone(recipes[name]), path.Base(name)) {
				for _, file := range byName[base] {
					data, _ := fs.ReadFile(files, file) // a submodule has no text
					if named[file] = true; path.Ext(file) == ".sh" || shellScript().Match(data) {
						unread = append(unread, string(data))
					}
				}
			}
		}
	}
	return named, wholeTree
}

func packageScripts(packages []string, files fs.FS) map[string][]string {
	all := map[string][]string{}
	for _, file := range packages {
		for name, script := range readPackage(files, file).Scripts {
			all[name] = append(all[name], script)
		}
	}
	return all
}

type packageFile struct {
	Scripts map[string]string
	Bin     json.RawMessage

	PackageManager string
}

func readPackage(files fs.FS, file string) (p packageFile) {
	data, _ := fs.ReadFile(files, file)
	source, _ := text.Decode(data)
	_ = json.Unmarshal([]byte(source), &p) // npm says what is wrong with a broken one
	return p
}

// elsewhere matches the tools that keep an environment outside the project, under a
// name made from its path, and the variable that tells workspaces apart.
var elsewhere = text.Regexp(`\b(poetry|pipenv|pdm|hatch|conda|bazel|bazelisk|direnv|RALPH_SLOT)\b`)

// SetsUpElsewhere reports whether setup, by its commands and the scripts that they
// name, prepares something for each workspace that lies outside it.
func SetsUpElsewhere(commands, paths []string, files fs.FS) bool {
	named, _ := namedFiles(commands, paths, files)
	for _, file := range paths {
		if named[file] || path.Base(file) == "package.json" {
			if data, _ := fs.ReadFile(files, file); elsewhere().Match(data) {
				return true
			}
		}
	}
	return slices.ContainsFunc(commands, elsewhere().MatchString)
}
