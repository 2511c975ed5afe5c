package checkdef

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/text"
)

// mostCalls bounds the scripts that are followed.
const mostCalls = 50

var shellScript = text.Regexp(`\A#!.*\b(?:ba|z|da)?sh\b`)

// programsOf lists what the commands run, as paths from the top folder.
func programsOf(commands string) (programs []string) {
	for _, m := range executed().FindAllStringSubmatch(commands, -1) {
		programs = append(programs, path.Clean(m[1]))
	}
	return programs
}

// followCalls returns the shell scripts, package.json scripts and Makefile rules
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
	add := func(commands string) bool {
		isNew := commands != "" && len(all) < given+mostCalls && !slices.Contains(all, commands)
		if isNew {
			all = append(all, commands)
		}
		return isNew
	}
	for i := 0; i < len(all); i++ {
		for _, file := range programsOf(all[i]) {
			if strings.HasSuffix(file, ".sh") || strings.Contains(file, "/") && shellScript().MatchString(read(file)) {
				add(read(file))
			}
		}
		for _, name := range nodeScripts(all[i]) {
			add(scriptsOf(read("package.json"))[name].value)
		}
		for names := named(makeRun, all[i]); len(names) > 0; names = names[1:] {
			if rule := rulesOf(read("Makefile"))[names[0]].value; add(rule) {
				names = append(names, checkRules(rule)...)
			}
		}
	}
	return all[given:]
}
