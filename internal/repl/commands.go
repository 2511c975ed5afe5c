package repl

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/control"
	"ralph/internal/render"
	"ralph/internal/text"
)

// command is a slash command.
type command struct {
	name    string
	args    string // as help shows them: none if empty, optional if in brackets
	summary string
	run     func(ctx context.Context, arg string) error
	options func() []string // for its argument; if nil, paths complete
}

type section struct {
	title    string
	commands []command
}

// registry is every command. Help, completion and suggestions all come from it.
type registry []section

func (r *repl) commands() registry {
	undo, redo := r.proposals.undoWith(control.Undo, "Undid"), r.proposals.undoWith(control.Redo, "Redid")
	all := registry{
		{"Work", []command{
			{"/fix", "[TEXT]", "mend a fault, or whatever fails the checks", r.tasks.fix, nil},
			{"/refactor", "TEXT", "reshape code, and see it before and after", r.tasks.refactor, nil},
			{"/plan", "TEXT", "analyse, plan, then implement, approving each step", r.tasks.plan, nil},
			{"/test", "", "run the checks, and offer to fix what fails", r.tasks.test, nil},
			{"/commit", "[MESSAGE]", "commit what you applied; never pushes", r.tasks.commit, nil},
		}},
		{"Proposals", []command{
			{"/diff", "", "show the proposal, or else your uncommitted changes", r.proposals.diff, nil},
			{"/apply", "", "put the waiting proposal in your files", r.proposals.applyWaiting, nil},
			{"/discard", "", "drop the waiting proposal", r.proposals.discard, nil},
			{"/undo", "", "take back the last applied proposal or landed job", undo, nil},
			{"/redo", "", "bring back what /undo took", redo, nil},
		}},
		{"How tasks run", []command{
			{"/interactive", "", "ask before each task and each change", r.tasks.switchTo(interactive), nil},
			{"/dry-run", "", "let proposals pile up until /apply; again to stop", r.tasks.switchTo(dryRun), nil},
			{"/background", "", "ask nothing: each task lands as a job", r.tasks.switchTo(background), nil},
			{"/auto", "", "the same as /background", r.tasks.switchTo(background), nil},
			{"/mode", "[ROLE]", "pick the role: " + text.Or(roleNames()...), r.mode, roleNames},
			{"/agent", "[NAME [MODEL]]", "show or change the agent", r.agent, r.agentNames},
			{"/jobs", "[ID]", "list the jobs, or show one", r.jobs.show, r.jobs.ids},
			{"/cancel", "[ID]", "stop a job", r.jobs.cancel, r.jobs.ids},
		}},
		{"The conversation", []command{
			{"/status", "", "show how things stand", r.status, nil},
			{"/history", "", "list what you have typed lately", r.showHistory, nil},
			{"/replay", "[ID]", "play back an earlier conversation or build", r.replay, r.recordingIDs},
			{"/clear", "", "start a new conversation", r.clear, nil},
			{"/help", "[COMMAND]", "show this, or what one command does", r.help, r.commandNames},
			{"/quit", "", "leave; jobs go on", quit, nil},
			{"/exit", "", "the same as /quit", quit, nil},
		}},
	}
	own := slices.DeleteFunc(r.ownCommands(), func(c command) bool { return all.find(c.name) != nil })
	return append(all, section{"From " + commandsDir, own})
}

func quit(context.Context, string) error { return io.EOF }

func (all registry) find(name string) *command {
	for _, s := range all {
		if i := slices.IndexFunc(s.commands, func(c command) bool { return c.name == name }); i >= 0 {
			return &s.commands[i]
		}
	}
	return nil
}

func (r *repl) commandNames() (names []string) {
	for _, s := range r.commands() {
		for _, c := range s.commands {
			names = append(names, c.name)
		}
	}
	return names
}

func (r *repl) command(name string) (*command, error) {
	if c := r.commands().find(name); c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("there is no command %s%s; /help lists them", name, text.Suggest(name, r.commandNames()))
}

func (c command) usage() string { return strings.TrimSpace(c.name + " " + c.args) }

// commandLine does not match a task that begins with a path, such as /etc/hosts.
var commandLine = text.Regexp(`(?s)^(/[^/\s]*)(?:\s+(.*))?$`)

func isCommand(line string) bool { return commandLine().MatchString(line) }

func (r *repl) dispatch(ctx context.Context, line string) error {
	match := commandLine().FindStringSubmatch(line)
	c, err := r.command(match[1])
	switch arg := match[2]; {
	case err != nil:
		return err
	case arg != "" && c.args == "":
		return fmt.Errorf("%s takes no argument", c.name)
	case arg == "" && c.args != "" && c.args[0] != '[':
		return fmt.Errorf("an argument is missing: %s", c.usage())
	default:
		return c.run(ctx, arg)
	}
}

const keys = `Tab completes. Up and Ctrl-R find earlier lines. Alt-Enter starts a new line.
Ctrl-C ends a turn, and Ctrl-D leaves.`

func (r *repl) help(_ context.Context, name string) error {
	row := func(c command) { r.ui.out.Hang(fmt.Sprintf("  %-21s  ", c.usage()), c.summary) }
	if name != "" {
		c, err := r.command("/" + strings.TrimPrefix(name, "/"))
		if err == nil {
			row(*c)
		}
		return err
	}
	for _, s := range r.commands() {
		if len(s.commands) > 0 {
			r.ui.say(render.Bold, "%s", s.title)
		}
		for _, c := range s.commands {
			row(c)
		}
	}
	r.ui.say(render.Dim, "\n%s", keys)
	return nil
}

const commandsDir = ".ralph/commands"

// ownCommands are the project's prompts, read each time so that a new one works at once.
func (r *repl) ownCommands() (commands []command) {
	dir := filepath.Join(r.project.Repo.Checkout, commandsDir)
	entries, _ := os.ReadDir(dir) // most projects have none
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		name := "/" + strings.TrimSuffix(entry.Name(), filepath.Ext(file))
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || !ownName().MatchString(name) {
			continue
		}
		data, err := os.ReadFile(file)
		prompt, _ := text.Decode(data)
		err = cmp.Or(err, text.Check(filepath.Join(commandsDir, entry.Name()), prompt))
		first, _, _ := strings.Cut(strings.TrimLeft(prompt, "# \r\n"), "\n")
		run := func(ctx context.Context, arg string) error {
			if err != nil {
				return err
			}
			return r.tasks.start(ctx, r.role, expand(prompt, arg))
		}
		commands = append(commands, command{name: name, args: "[TEXT]", summary: text.Line(first, 54), run: run})
	}
	return commands
}

var ownName = text.Regexp(`^/[\pL\pN][\pL\pN._-]*$`)

// expand puts the argument in a prompt: at its end, if it has no place for it.
func expand(prompt, arg string) string {
	const placeholder = "$ARGUMENTS"
	if !strings.Contains(prompt, placeholder) {
		prompt = strings.TrimSpace(prompt) + "\n\n" + placeholder
	}
	return strings.TrimSpace(strings.ReplaceAll(prompt, placeholder, arg))
}

// complete returns the word that ends the text before the cursor, and the
// words that it could become. It runs beside the dialogue.
func (r *repl) complete(before string) (word string, options []string) {
	start := strings.LastIndexAny(before, " \n@`\"'(") + 1
	word = before[start:]
	switch c := r.commands().find(strings.TrimSpace(before[:start])); {
	case start == 0 && isCommand(word):
		options = r.commandNames()
	case c != nil && c.options != nil:
		options = c.options()
	default:
		options = pathsNear(r.project.Repo.Checkout, word)
	}
	return word, slices.DeleteFunc(options, func(option string) bool { return !strings.HasPrefix(option, word) })
}

// pathsNear lists the folder that a path is in. Paths are from the top of the
// checkout, as the agent reads them.
func pathsNear(checkout, path string) (paths []string) {
	dir, name := filepath.Split(path)
	folder := dir
	if !filepath.IsAbs(dir) {
		folder = filepath.Join(checkout, dir)
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		switch hidden := entry.Name()[0] == '.'; {
		case hidden && name == "":
		case entry.IsDir():
			paths = append(paths, dir+entry.Name()+"/")
		default:
			paths = append(paths, dir+entry.Name())
		}
	}
	return paths
}
