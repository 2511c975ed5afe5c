package checkdef

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/text"
	"ralph/internal/toolchain"
)

// mostCalls bounds the scripts that are followed.
const mostCalls = 50

var shellScript = text.Regexp(`\A#!.*\b(?:ba|z|da)?sh\b`)

// programsOf lists what the commands run, as paths from the top folder.
func programsOf(commands string) (programs []string) {
	for _, m := range executed().FindAllStringSubmatch(commands, -1) {
		programs = append(programs, path.Clean(m[1]))
	}
	for line := range strings.Lines(commands) {
		if dir, rest := toolchain.SplitFolder(line); dir != "." {
			for _, program := range programsOf(rest) {
				programs = append(programs, path.Join(dir, program))
			}
		}
	}
	return programs
}

// followCalls returns the shell scripts, package scripts and runners' targets
// that the checks run, and those that these run in turn.
func followCalls(all []string, readOld func(path string) string) []string {
	files := map[string]string{}
	read := func(file string) string {
		if _, known := files[file]; !known {
			files[file] = readOld(file)
		}
		return files[file]
	}
	given := len(all)
	add := func(dir, commands string) bool {
		if commands != "" { // each line keeps its folder
			commands = toolchain.InFolder(dir, strings.ReplaceAll(commands, "\n", "\n"+toolchain.InFolder(dir, "")))
		}
		isNew := commands != "" && len(all) < given+mostCalls && !slices.Contains(all, commands)
		if isNew {
			all = append(all, commands)
		}
		return isNew
	}
	for i := 0; i < len(all); i++ {
		dir, _ := toolchain.SplitFolder(all[i])
		for _, file := range programsOf(all[i]) {
			if strings.HasSuffix(file, ".sh") || strings.Contains(file, "/") && shellScript().MatchString(read(file)) {
				add(dir, read(file))
			}
		}
		for _, name := range nodeScripts(all[i]) {
			add(dir, scriptsOf(read(path.Join(dir, "package.json")))[name].value)
		}
		for names := named(makeRun, all[i]); len(names) > 0; names = names[1:] {
			if rule := rulesOf(read(path.Join(dir, "Makefile")))[names[0]].value; add(dir, rule) {
				names = append(names, checkRules(rule)...)
			}
		}
		for _, call := range otherRun().FindAllString(all[i], -1) {
			words := identifier().FindAllString(call, -1)
			for _, file := range toolchain.ScriptFiles(words[0]) {
				scripts := toolchain.Scripts(file, read(path.Join(dir, file)))
				for _, name := range words[1:] {
					add(dir, scripts[name])
				}
			}
		}
	}
	return all[given:]
}
