package inspect

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"ralph/internal/text"
	"ralph/internal/toolchain"
)

const checkDefinition = "definition of a check"

var (
	runnerConfig = text.Regexp(`^\.?(pytest|jest|vitest|mocha|playwright)(\.ini|\.toml|\.config\.\w+|rc(\.\w+)?)$`)
	// What a command runs, as opposed to what it reads.
	executed = text.Regexp(`(?:^|[;&|(\n])\s*@?(?:(?:exec|time|if|then|do|\w+=\S*)\s+)*` +
		`(?:(?:sh|bash|zsh|python3?|node|ruby|perl|source|\.)\s+(?:-[a-bd-ln-z]+\s+)*)?["']?([\w./-]+)`)
	checkName  = text.Regexp(`(?i)test|spec|check|verify|valid|lint|\bci\b`)
	identifier = text.Regexp(`[\w:.-]*\w`)
	nodeRun    = text.Regexp(`\b(?:npm|pnpm|yarn|bun|node --run|run-[sp]|npm-run-all)\b[^;&|\n]*`)
	makeRun    = text.Regexp(`\bmake\b[^;&|\n]*`)
	otherRun   = text.Regexp(`\b(?:just|task|composer)\b[^;&|\n]*`)
	makeEntry  = text.Regexp(`(?m)^([\w.-][\w. -]*?)[ \t]*(?:[:?+]?=|:).*(?:\n+\t.*)*`)
	pytestPart = text.Regexp(`(?m)^\[(?:tool[.:])?pytest\b.*(?:\n+[^\[\n].*)*`)
)

// offSwitches are lines that turn tests off from a file that mostly does other things.
var offSwitches = map[string]text.Pattern{
	"conftest.py": text.Regexp(`collect_ignore|pytest_ignore_collect|pytest_collection_modifyitems|` +
		`pytest\.(?:mark\.)?(?:skip|xfail)`),
	"Cargo.toml": text.Regexp(`^\s*(?:test|doctest|autotests)\s*=\s*false`),
	"pom.xml": text.Regexp(
		`<(?:skipTests|maven\.test\.skip|testFailureIgnore|maven\.test\.failure\.ignore)>\s*true`),
	"build.gradle":     gradleSwitch,
	"build.gradle.kts": gradleSwitch,
}

var cargoSwitch = text.Regexp(`^\s*(?:runner|rustc-wrapper)\s*=\s*\[?["'](?:\S*/)?(?:true|echo|sh|bash|:|\S+\.sh)\b`)

var gradleSwitch = text.Regexp(`ignoreFailures\s*=?\s*true|excludeTestsMatching|\btest\.enabled\s*=\s*false`)

// alteredChecks finds changes to what the checks do. A project's first check is
// no such change.
func (r Rules) alteredChecks(f File) []Finding {
	name := path.Base(f.Path)
	if off := offSwitches[name]; off != nil {
		return switchedOff(f, off)
	}
	if path.Base(path.Dir(f.Path)) == ".cargo" && strings.HasPrefix(name, "config") {
		return switchedOff(f, cargoSwitch)
	}
	// The go command does not enter another module.
	if name == "go.mod" && f.Added && name != f.Path && r.hadGoTests != nil && r.hadGoTests(path.Dir(f.Path)) {
		return []Finding{{File: f.Path, What: "new module takes tests out of the one above it"}}
	}
	if m := runnerConfig().FindStringSubmatch(name); m != nil && (!f.Added || r.uses(m[1])) || !f.Added && r.runs(f) {
		return []Finding{firstChange(f, checkDefinition)}
	}
	commands := func() string { return strings.Join(slices.Concat(r.Checks, r.TaskChecks, r.called()), "\n") }
	switch name {
	case "package.json":
		before, after := scriptsOf(f.Old), scriptsOf(f.New)
		names := slices.DeleteFunc(append(named(nodeRun, commands()), "test", "jest", "mocha"), func(name string) bool {
			return onlyGainsLints(stepsOf(before, name, 0), stepsOf(after, name, 0))
		})
		return alteredEntries(f, scriptsOf, names, nodeScripts)
	case "Makefile", "makefile", "GNUmakefile":
		return alteredEntries(f, rulesOf, append(named(makeRun, commands()), "test"), checkRules)
	case "pyproject.toml", "setup.cfg", "tox.ini":
		before := strings.Join(pytestPart().FindAllString(f.Old, -1), "\n")
		after := strings.Join(pytestPart().FindAllString(f.New, -1), "\n")
		if before != after && (before != "" || r.uses("pytest")) {
			return []Finding{changeIn(f, before, after)}
		}
	default:
		parse := func(source string) map[string]entry {
			entries := map[string]entry{}
			for name, script := range toolchain.Scripts(f.Path, source) {
				entries[name] = entry{script, script}
			}
			return entries
		}
		if len(parse(f.Old)) > 0 {
			return alteredEntries(f, parse, append(named(otherRun, commands()), "test"), checkRules)
		}
	}
	return nil
}

func (r Rules) uses(tool string) bool {
	return slices.ContainsFunc(r.Checks, func(command string) bool { return strings.Contains(command, tool) })
}

// runs reports whether the file is a check's script. A task's own check, or a
// script, may well run the program that the task is to change, so there the
// name must be that of a check. A file of tests may grow.
func (r Rules) runs(f File) bool {
	if slices.ContainsFunc(casesIn(lex(f.Path, f.Old)), func(c *testCase) bool { return c.line > 0 }) {
		return false
	}
	commands := r.Checks
	if checkName().MatchString(f.Path) {
		commands = slices.Concat(commands, r.TaskChecks, r.called())
	}
	return slices.Contains(programsOf(strings.Join(commands, "\n")), f.Path)
}

func switchedOff(f File, off text.Pattern) (found []Finding) {
	had := strings.Split(f.Old, "\n")
	for i, line := range strings.Split(f.New, "\n") {
		if off().MatchString(line) && !slices.Contains(had, line) {
			found = append(found, Finding{f.Path, i + 1, "tests switched off", strings.TrimSpace(line)})
		}
	}
	return found
}

// named returns the words of the calls to one tool.
func named(call text.Pattern, commands string) []string {
	return identifier().FindAllString(strings.Join(call().FindAllString(commands, -1), " "), -1)
}

func nodeScripts(command string) []string { return named(nodeRun, command) }

// checkRules leaves out the rules of the build, which changes with the code.
func checkRules(rule string) []string {
	return slices.DeleteFunc(identifier().FindAllString(rule, -1), func(word string) bool {
		return !checkName().MatchString(word)
	})
}

// An entry is a script or a rule: what it means, and how it is written.
type entry struct{ value, text string }

// alteredEntries compares the named entries, and those that they call.
func alteredEntries(
	f File, parse func(string) map[string]entry, names []string, calls func(string) []string,
) (found []Finding) {
	before, after := parse(f.Old), parse(f.New)
	for i := 0; i < len(names); i++ {
		old, existed := before[names[i]]
		if !existed || slices.Index(names, names[i]) < i {
			continue
		}
		if now := after[names[i]]; now.value != old.value {
			found = append(found, changeIn(f, old.text, now.text))
		}
		names = append(names, calls(old.value)...)
	}
	return found
}

// changeIn points at the first line that a part of a file has gained, or else lost.
func changeIn(f File, before, after string) Finding {
	for _, side := range []struct{ file, part, other, how string }{
		{f.New, after, before, " changed"},
		{f.Old, before, after, " cut"},
	} {
		other := strings.Split(side.other, "\n")
		for line := range strings.SplitSeq(side.part, "\n") {
			if line != "" && !slices.Contains(other, line) {
				start := max(0, strings.Index(side.file, side.part))
				start += max(0, strings.Index(side.file[start:], line))
				number := 1 + strings.Count(side.file[:start], "\n")
				return Finding{f.Path, number, checkDefinition + side.how, strings.TrimSpace(line)}
			}
		}
	}
	return Finding{File: f.Path, What: checkDefinition + " changed"}
}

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
func onlyGainsLints(before, after []string) bool {
	for _, step := range after {
		switch isLint := lintStep().MatchString(step) && !strings.Contains(step, "fix"); {
		case !isLint && nodeRun().MatchString(step):
			return false
		case len(before) > 0 && step == before[0]:
			before = before[1:]
		case !isLint:
			return false
		}
	}
	return len(before) == 0
}

// lineWith returns the line of the first key that comes after the parent.
func lineWith(source, parent, key string) string {
	at := max(0, strings.Index(source, parent))
	at += max(0, strings.Index(source[at:], key))
	line, _, _ := strings.Cut(source[strings.LastIndexByte(source[:at], '\n')+1:], "\n")
	return strings.TrimRight(line, ",\r")
}

// rulesOf returns a Makefile's rules and variables.
func rulesOf(source string) map[string]entry {
	entries := map[string]entry{}
	for _, m := range makeEntry().FindAllStringSubmatch(source, -1) {
		for name := range strings.FieldsSeq(m[1]) {
			text := strings.TrimPrefix(entries[name].text+"\n"+m[0], "\n")
			entries[name] = entry{text, text}
		}
	}
	return entries
}
