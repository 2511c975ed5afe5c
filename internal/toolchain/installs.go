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
	// usesFolders matches the settings by which npm or pnpm copies a folder, links all that is in one, or runs a hook.
	usesFolders = text.Regexp(`(?i)\bfile:\S|"injected"|inject-?workspace|install-links|pnpmfile|type: directory|` +
		`"directories"\s*:\s*\{[^}]*"bin"`)
	// idleScript matches the usual scripts that leave nothing in a workspace.
	idleScript = text.Regexp(`^(husky( install)?|(npx (-y )?)?only-allow \w+)?$`)

	installScripts = strings.Fields(
		"preinstall install postinstall prepublish preprepare prepare postprepare dependencies pnpm:devPreinstall")
)

// PlainInstall reports whether a command is a package manager's install that runs no code of the project, and
// so lists folders only to find manifests. Programs are the files to which it makes links, if they exist.
func PlainInstall(command string, paths []string, files fs.FS) (programs []string, plain bool) {
	_, command = SplitFolder(command)
	if !installCommand().MatchString(command) || usesFolders().MatchString(command) {
		return nil, false
	} else if strings.HasPrefix(command, "cargo") {
		return nil, true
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
