package toolchain

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ralph/internal/text"
)

var (
	installCommand = text.Regexp(`^(cargo fetch|npm ci|p?npm (install|i))( +--?[\w.-]+(=[\w./:@-]+)?)* *$`)
	// usesFolders matches the settings by which npm or pnpm copies a folder, links all that is in one, or runs code.
	usesFolders = text.Regexp(`(?i)\bfile:\S|"injected"|inject-?workspace|install-links|pnpmfile|type: directory|` +
		`"directories"\s*:\s*\{[^}]*"bin"|built-?dependencies|allow-?(all-?)?builds`)
	// skipsScripts matches the versions of pnpm that run no dependency's script unasked.
	skipsScripts = text.Regexp(`^pnpm@[1-9]\d+\.`)
	// setsUpItself matches common packages whose script only installs their own binary.
	setsUpItself = text.Regexp(`(^|/)node_modules/(esbuild|fsevents|sharp|@swc/core|@parcel/watcher)$`)
	// idleScript matches the usual scripts that leave nothing in a workspace.
	idleScript = text.Regexp(`^(husky( install)?|(npx (-y )?)?only-allow \w+)?$`)

	installScripts = strings.Fields(
		"preinstall install postinstall prepublish preprepare prepare postprepare dependencies pnpm:devPreinstall")
)

// PlainInstall reports whether a command is a package manager's install that runs no code of the project or its
// dependencies, and so lists folders only to find manifests. Programs are the files to which it makes links.
func PlainInstall(command string, paths []string, files fs.FS) (programs []string, plain bool) {
	folder, command := SplitFolder(command)
	tool, _, _ := strings.Cut(command, " ")
	switch {
	case !installCommand().MatchString(command), usesFolders().MatchString(command):
		return nil, false
	case tool == "cargo":
		return nil, true
	case tool == "npm" && !locksNoScript(files, folder),
		tool == "pnpm" && !skipsScripts().MatchString(readPackage(files, path.Join(folder, "package.json")).PackageManager):
		return nil, false
	}
	for _, file := range paths {
		switch name := path.Base(file); name {
		case "binding.gyp", ".pnpmfile.cjs", ".pnpmfile.mjs", "package.yaml", "package.json5":
			return nil, false
		case "package.json", ".npmrc", "pnpm-workspace.yaml", "pnpm-lock.yaml":
			info, err := fs.Stat(files, file)
			if errors.Is(err, fs.ErrNotExist) { // in a sparse checkout
				continue
			} else if err != nil || !info.Mode().IsRegular() {
				return nil, false
			}
			if data, err := fs.ReadFile(files, file); err != nil || usesFolders().Match(data) {
				return nil, false
			} else if name != "package.json" {
				continue
			}
			p := readPackage(files, file)
			if slices.ContainsFunc(installScripts, func(s string) bool { return !idleScript().MatchString(p.Scripts[s]) }) {
				return nil, false
			}
			programs = append(programs, p.programs(path.Dir(file))...)
		}
	}
	return programs, true
}

// locksNoScript reports whether npm's lock file shows that no dependency's script could look at the project.
func locksNoScript(files fs.FS, folder string) bool {
	var lock struct {
		Packages map[string]struct{ HasInstallScript bool }
	}
	data, _ := fs.ReadFile(files, path.Join(folder, "package-lock.json"))
	_ = json.Unmarshal(data, &lock)
	for place, p := range lock.Packages {
		if p.HasInstallScript && !setsUpItself().MatchString(place) {
			return false
		}
	}
	return len(lock.Packages) > 0
}

// programs returns the files that a package in a folder names as its commands.
func (p packageFile) programs(folder string) (files []string) {
	var only string
	var byName map[string]string
	if json.Unmarshal(p.Bin, &only) == nil {
		return []string{path.Join(folder, only)}
	}
	_ = json.Unmarshal(p.Bin, &byName) // most have none
	for _, file := range byName {
		files = append(files, path.Join(folder, file))
	}
	return files
}
