package repl

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/text"
)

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
