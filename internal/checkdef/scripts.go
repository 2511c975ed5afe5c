package checkdef

import (
	"encoding/json"
	"strings"

	"ralph/internal/text"
)

// scriptsOf returns a package.json's scripts, each with the hooks that npm runs
// around it, and the settings of its test runner.
func scriptsOf(source string) map[string]entry {
	var manifest struct {
		Scripts     map[string]string
		Jest, Mocha any
	}
	_ = json.Unmarshal([]byte(source), &manifest) // if it is broken, it has no scripts
	entries := map[string]entry{}
	for name, script := range manifest.Scripts {
		if strings.TrimSpace(script) == "" || strings.Contains(script, "no test specified") {
			continue
		}
		var e entry
		for _, step := range []string{"pre" + name, name, "post" + name} {
			if command, ok := manifest.Scripts[step]; ok {
				e.value += command + "\n"
				e.text += lineWith(source, `"scripts"`, `"`+step+`"`) + "\n"
			}
		}
		entries[name] = e
	}
	for name, settings := range map[string]any{"jest": manifest.Jest, "mocha": manifest.Mocha} {
		if value, err := json.Marshal(settings); settings != nil && err == nil {
			entries[name] = entry{value: string(value)}
		}
	}
	return entries
}

var (
	runsScript = text.Regexp(`^(?:(?:npm|pnpm|yarn) run|node --run) ([\w:-]+)$`)
	coverage   = text.Regexp(`^(?:nyc|c8) +(\w)`)
	lintStep   = text.Regexp(`^(?:npx )?(?:eslint|xo|standard|tsc --noEmit|prettier --check|aud|npm audit)` +
		`(?: [\w ,./=*'"-]*)?$`)
)

// deepestScript bounds the calls that are followed, since a script may call itself.
const deepestScript = 4

// stepsOf returns the commands that a package.json script comes down to, less any tool that only measures coverage.
func stepsOf(scripts map[string]entry, name string, depth int) (steps []string) {
	for step := range strings.Lines(strings.ReplaceAll(scripts[name].value, "&&", "\n")) {
		step = coverage().ReplaceAllString(strings.TrimSpace(step), "$1")
		if m := runsScript().FindStringSubmatch(step); m != nil && depth < deepestScript && scripts[m[1]].value != "" {
			steps = append(steps, stepsOf(scripts, m[1], depth+1)...)
		} else {
			steps = append(steps, step)
		}
	}
	return steps
}

// onlyGainsLints reports whether a script does all that it did, and beside that only reads the code.
// One that calls other scripts in a way that stepsOf cannot follow may have changed through them.
func onlyGainsLints(before, after []string, maySwap func(old, now string) bool) bool {
	for _, step := range after {
		switch isLint := lintStep().MatchString(step) && !strings.Contains(step, "fix"); {
		case !isLint && nodeRun().MatchString(step):
			return false
		case len(before) > 0 && doesAsMuch(before[0], step, maySwap):
			before = before[1:]
		case !isLint:
			return false
		}
	}
	return len(before) == 0
}

var (
	// Unquoted, the shell would take ** for one folder, and miss the tests beside it.
	deepGlob   = text.Regexp(`['"]([\w./-]+/)\*\*/(\*[\w.]*)['"]`)
	testRunner = text.Regexp(`^(?:jest|vitest|mocha|ava|tape?|uvu|jasmine)$`)
)

// doesAsMuch reports whether a step is the old one, though it may also look in subfolders or have another runner.
func doesAsMuch(old, now string, maySwap func(old, now string) bool) bool {
	was, oldArgs, _ := strings.Cut(old, " ")
	is, args, _ := strings.Cut(now, " ")
	return (was == is || testRunner().MatchString(is) && maySwap(was, is)) &&
		(args == oldArgs || deepGlob().ReplaceAllString(args, "$1$2") == oldArgs)
}

// lineWith returns the line of the first key that comes after the parent.
func lineWith(source, parent, key string) string {
	at := max(0, strings.Index(source, parent))
	at += max(0, strings.Index(source[at:], key))
	line, _, _ := strings.Cut(source[strings.LastIndexByte(source[:at], '\n')+1:], "\n")
	return strings.TrimRight(line, ",\r")
}
