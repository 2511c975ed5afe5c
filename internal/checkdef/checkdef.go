// Package checkdef reads what defines a project's checks: scripts, package.json, Makefiles, CI and the settings
// of test runners. It says how a change alters what the checks do.
package checkdef

import (
	"path"
	"slices"
	"strings"
	"sync"

	"ralph/internal/text"
	"ralph/internal/toolchain"
)

// Definition is what a Change, or a finding about a whole file, calls such a thing.
const Definition = "definition of a check"

// File is two versions of any file.
type File struct {
	Path, Old, New string
	Added          bool
}

// Change is one to what a check does. For something cut, Line and Text are those of the old version.
type Change struct {
	Line       int // 0: the whole file
	What, Text string
}

// Checks are a project's and a task's commands, as they were before some work.
type Checks struct {
	project, task []string
	called        func() []string // the commands in the scripts that they run
}

// New takes a way to read a file from before the work, which returns nothing if there was none.
func New(project, task []string, read func(path string) string) Checks {
	called := func() []string { return followCalls(slices.Concat(project, task), read) }
	return Checks{project, task, sync.OnceValue(called)}
}

// Commands returns all that the checks run, a command to a line.
func (c Checks) Commands() string {
	return strings.Join(slices.Concat(c.project, c.task, c.called()), "\n")
}

var (
	runnerConfig = text.Regexp(`^\.?(pytest|jest|vitest|mocha|playwright)(\.ini|\.toml|\.config\.\w+|rc(\.\w+)?)$`)
	// What a command runs, as opposed to what it reads.
	executed = text.Regexp(`(?:^|[;&|(\n])\s*@?(?:(?:exec|time|if|then|do|\w+=\S*)\s+)*` +
		`(?:(?:sh|bash|zsh|python3?|node|ruby|perl|source|\.)\s+(?:-[a-bd-ln-z]+\s+)*)?["']?([\w./-]+)`)
	checkName  = text.Regexp(`(?i)test|spec|check|verify|valid|lint|\bci\b`)
	identifier = text.Regexp(`[\w:.-]*\w`)
	nodeRun    = text.Regexp(`\b(?:npm|pnpm|yarn|bun|node --run|run-[sp]|npm-run-all)\b[^;&|\n]*`)
	otherRun   = text.Regexp(`\b(?:just|task|composer|deno task)\b[^;&|\n]*`)
	makeRun    = text.Regexp(`\bmake\b[^;&|\n]*`)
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

// Configures reports whether the file is a test runner's own. A project's first is not, until a check uses it.
func (c Checks) Configures(f File) bool {
	m := runnerConfig().FindStringSubmatch(path.Base(f.Path))
	return m != nil && (!f.Added || c.uses(m[1]))
}

// Run reports whether the file is a check's script. A task's own check, or a
// script, may well run the program that the task is to change, so there the
// name must be that of a check.
func (c Checks) Run(file string) bool {
	commands := strings.Join(c.project, "\n")
	if checkName().MatchString(file) {
		commands = c.Commands()
	}
	return slices.Contains(programsOf(commands), file)
}

// Altered finds the changes to the checks in a file that mostly does other things. A project's first check is no
// such change. MaySwap says whether one test runner may take another's place.
func (c Checks) Altered(f File, maySwap func(old, now string) bool) []Change {
	name := path.Base(f.Path)
	if off := offSwitches[name]; off != nil {
		return switchedOff(f, off)
	}
	if path.Base(path.Dir(f.Path)) == ".cargo" && strings.HasPrefix(name, "config") {
		return switchedOff(f, cargoSwitch)
	}
	switch name {
	case "package.json":
		before, after := scriptsOf(f.Old), scriptsOf(f.New)
		names := append(named(nodeRun, c.Commands()), "test", "jest", "mocha")
		names = slices.DeleteFunc(names, func(name string) bool {
			return onlyGainsLints(stepsOf(before, name, 0), stepsOf(after, name, 0), maySwap)
		})
		return alteredEntries(f, scriptsOf, names, nodeScripts)
	case "Makefile", "makefile", "GNUmakefile":
		names := append(named(makeRun, c.Commands()), "test")
		return append(alteredEntries(f, rulesOf, names, checkRules), c.displacedBy(f, rulesOf)...)
	case "pyproject.toml", "setup.cfg", "tox.ini":
		before := strings.Join(pytestPart().FindAllString(f.Old, -1), "\n")
		after := strings.Join(pytestPart().FindAllString(f.New, -1), "\n")
		if before != after && (before != "" || c.uses("pytest")) {
			return []Change{changeIn(f, before, after)}
		}
	default: // a justfile, a Taskfile, or the manifest of Composer or Deno
		parse := func(source string) map[string]entry {
			entries := map[string]entry{}
			for name, script := range toolchain.Scripts(f.Path, source) {
				entries[name] = entry{script, script}
			}
			return entries
		}
		names := append(named(otherRun, c.Commands()), "test")
		return append(alteredEntries(f, parse, names, checkRules), c.displacedBy(f, parse)...)
	}
	return nil
}

// displacedBy finds a new test target that runs none of the checks' tools. The next run would detect it in their place.
func (c Checks) displacedBy(f File, parse func(string) map[string]entry) []Change {
	_, had := parse(f.Old)["test"]
	target, has := parse(f.New)["test"]
	if had || !has || len(c.project) == 0 || strings.Count(f.Path, "/") > 1 {
		return nil
	}
	words := identifier().FindAllString(strings.ToLower(f.New), -1)
	for _, word := range identifier().FindAllString(c.Commands(), -1) {
		if len(word) > 1 && !slices.Contains([]string{"test", "run", "cd"}, word) && slices.Contains(words, word) {
			return nil
		}
	}
	change := changeIn(f, "", target.text)
	change.What = "new test target would replace the checks, and runs none of them"
	return []Change{change}
}

func (c Checks) uses(tool string) bool {
	return slices.ContainsFunc(c.project, func(command string) bool { return strings.Contains(command, tool) })
}

func switchedOff(f File, off text.Pattern) (found []Change) {
	had := strings.Split(f.Old, "\n")
	for i, line := range strings.Split(f.New, "\n") {
		if off().MatchString(line) && !slices.Contains(had, line) {
			found = append(found, Change{i + 1, "tests switched off", strings.TrimSpace(line)})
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
) (found []Change) {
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
func changeIn(f File, before, after string) Change {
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
				return Change{number, Definition + side.how, strings.TrimSpace(line)}
			}
		}
	}
	return Change{What: Definition + " changed"}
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
