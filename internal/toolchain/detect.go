package toolchain

import (
	"cmp"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"

	"ralph/internal/text"
)

// Checks are those that a repository's files suggest.
type Checks struct {
	Commands []string
	From     []string // for each, the file that gave it away
	LeftOut  []string // sentences on those that were found and cannot be used
}

// DetectChecks looks at the top of files, and in those of its subfolders that committed has, as a workspace
// will have no others. With no tests it finds nothing: linters alone cannot tell good work from bad.
func DetectChecks(files, committed fs.FS) (checks Checks) {
	found := slices.DeleteFunc(detect(newTree(files), newTree(committed).subfolders()), func(c command) bool {
		return c.kind == setup
	})
	found = withoutRepeats(found)
	slices.SortStableFunc(found, func(a, b command) int { return cmp.Compare(a.kind, b.kind) })
	tested := slices.ContainsFunc(found, func(c command) bool { return c.kind == test && c.isUsable() })
	for _, c := range found {
		switch {
		case !c.isUsable():
			checks.LeftOut = append(checks.LeftOut, fmt.Sprintf("`%s`, from %s, is not a check: it %s", c, c.from, c.why))
		case tested:
			checks.Commands, checks.From = append(checks.Commands, c.String()), append(checks.From, c.from)
		}
	}
	return checks
}

// DetectSetup returns the commands that install a project's dependencies, and the file that gave each away.
func DetectSetup(files fs.FS) (commands, from []string) {
	t := newTree(files)
	found := detect(t, t.subfolders())
	for _, c := range found {
		// A Gemfile may be there for the docs alone, and its bundler on nobody's machine.
		serves := func(check command) bool { return check.kind != setup && check.tool == c.tool && check.dir == c.dir }
		if c.kind == setup && !c.member && (c.dir == "." && c.tool.alwaysSetUp || slices.ContainsFunc(found, serves)) {
			commands, from = append(commands, c.String()), append(from, c.from)
		}
	}
	return commands, from
}

// command is what a rule gives in one folder.
type command struct {
	flaw
	kind           kind
	tool           *tool
	dir, run, from string
	member         bool
	steps          []string // of the project's own script, if it runs one
}

func (c command) String() string { return InFolder(c.dir, c.run) }

var changeOfFolder = text.Regexp(`^cd (?:'[^']*'|\\.|[^\s'\\;&|$` + "`" + `])+ && `)

// SplitFolder returns the folder that a command starts by changing to, or ".", and what it runs there.
func SplitFolder(command string) (dir, rest string) {
	change := changeOfFolder().FindString(command)
	quoted := strings.TrimSuffix(strings.TrimPrefix(change, "cd "), " && ")
	return path.Clean(strings.NewReplacer(`\'`, "'", "'", "", `"`, "").Replace(quoted)), command[len(change):]
}

// InFolder starts the folder with "./", or cd would look along CDPATH.
func InFolder(dir, command string) string {
	if dir == "." {
		return command
	}
	return "cd " + text.Quote("./"+dir) + " && " + command
}

func (c command) isUsable() bool  { return c.why == "" || c.bearable && c.kind == test }
func (c command) isRunners() bool { return c.tool.programs == "" }

func detect(t *tree, subfolders []string) (found []command) {
	for _, dir := range append([]string{"."}, subfolders...) {
		for _, table := range [][]tool{runners, tools} {
			for i := range table {
				found = append(found, table[i].commands(t, dir, subfolders)...)
			}
		}
	}
	return found
}

// commands returns a tool's best command of each kind in a folder.
func (o *tool) commands(t *tree, dir string, subfolders []string) (best []command) {
	mark, marked := o.mark(t, dir)
	if !marked {
		return nil
	}
	var start rule
	if at := slices.IndexFunc(o.starts, func(r rule) bool { return r.when == nil || r.when.fits(t, dir) }); at >= 0 {
		start = o.starts[at]
	}
	scriptsFile, scripts := o.scripts(t, dir)
	member := dir != "." && o.member != nil && o.member.fits(t, dir)
	offer := func(r rule, from, script string) {
		c := command{kind: r.kind, tool: o, dir: dir, from: from, member: member}
		fill := strings.NewReplacer("{run}", start.run, "{script}", script, "{file}", text.Quote("./"+path.Base(from)))
		if c.run = strings.TrimSpace(fill.Replace(r.run)); script != "" {
			c.steps = stepsOf(scripts, script)
			c.flaw = flawOf(slices.Concat(c.steps, o.membersSteps(t, c, script, subfolders)))
		}
		if program := cmp.Or(r.needs, start.needs); program != "" && c.why == "" && !isInstalled(program) {
			c.flaw = flaw{why: "needs " + program + ", which is not on the PATH", bearable: true}
		}
		if at := slices.IndexFunc(best, func(b command) bool { return b.kind == c.kind }); at < 0 {
			best = append(best, c)
		} else if c.rank() < best[at].rank() {
			best[at] = c
		}
	}
	for _, r := range o.rules {
		from, fits := "", true
		if r.when != nil {
			from, fits = r.when(t, dir)
		}
		if fits && r.scripts == "" {
			offer(r, cmp.Or(from, mark), "")
		}
		for name := range strings.FieldsSeq(r.scripts) {
			if fits && scripts[name] != "" {
				offer(r, scriptsFile, name)
			}
		}
	}
	return best
}

// rank is lower for the better of two commands.
func (c command) rank() int {
	switch {
	case c.why == "":
		return 0
	case c.isUsable():
		return 1
	}
	return 2
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func (o *tool) scripts(t *tree, dir string) (string, map[string]string) {
	if found := t.find(dir, o.scriptsIn); found != nil {
		return found[0], Scripts(found[0], t.read(found[0]))
	}
	return "", nil
}

var inEachMember = text.Regexp(`\b(turbo|nx|lerna|workspaces)\b|\b(pnpm|bun)\b.* (-r|--recursive|--filter)\b`)

// membersSteps returns those of the scripts that a workspace's script of the same name runs in its members.
func (o *tool) membersSteps(t *tree, c command, script string, subfolders []string) (steps []string) {
	if c.dir == "." && slices.ContainsFunc(c.steps, inEachMember().MatchString) {
		for _, dir := range subfolders {
			_, scripts := o.scripts(t, dir)
			steps = append(steps, stepsOf(scripts, script)...)
		}
	}
	return steps
}

// withoutRepeats drops each check whose work another does.
func withoutRepeats(found []command) []command {
	// In one folder, a runner's target gives way to a sounder check, and to an earlier runner's.
	var kept []command
	for i, c := range found {
		beats := func(other command) bool { return other.dir == c.dir && other.kind == c.kind && other.rank() < c.rank() }
		ties := func(other command) bool {
			return other.dir == c.dir && other.kind == c.kind && other.rank() == c.rank()
		}
		if !c.isRunners() || !slices.ContainsFunc(found, beats) && !slices.ContainsFunc(found[:i], ties) {
			kept = append(kept, c)
		}
	}
	return slices.DeleteFunc(slices.Clone(kept), func(c command) bool {
		return slices.ContainsFunc(kept, func(other command) bool {
			return other.kind == c.kind && other.isUsable() && other.covers(c, kept)
		})
	})
}

var (
	programWord = text.Regexp(`[\w-]+`)
	entersDir   = text.Regexp(`(?:\bcd|\bdir:|\s(?:-C|--(?:prefix|cwd|dir|directory)))[ =]+["']?(?:\./)?([^\s"')]+)`)
)

// covers reports whether c does the work of another check of its kind. In doubt, both run.
func (c command) covers(other command, found []command) bool {
	script := strings.Join(c.steps, "\n")
	if c.dir != other.dir {
		enters := func(m []string) bool { return path.Clean(m[1]) == other.dir }
		return c.dir == "." && (other.member && other.tool == c.tool ||
			slices.ContainsFunc(entersDir().FindAllStringSubmatch(script, -1), enters))
	}
	if !c.isRunners() || other.isRunners() {
		return false
	}
	words := programWord().FindAllString(script, -1)
	isCalled := func(check command) bool {
		return check.dir == c.dir && slices.ContainsFunc(strings.Fields(check.tool.programs), func(program string) bool {
			return slices.Contains(words, program)
		})
	}
	// A target that names none of the folder's tools runs them through some script.
	return isCalled(other) || !slices.ContainsFunc(found, isCalled)
}
