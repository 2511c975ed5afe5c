// Package prompt holds ralph's instructions to agents. An unattended prompt is
// the context, a blank line, then one instruction file. The files are plain
// Markdown with no placeholders, so an override cannot lose the task.
package prompt

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/text"
)

//go:embed files
var files embed.FS

// Dir is where a repository keeps its overrides.
const Dir = ".ralph/prompts"

// Instructions returns the named file: the checkout's own, or the embedded one.
func Instructions(checkout, name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(checkout, Dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		data, err = files.ReadFile("files/" + name)
	}
	instructions, _ := text.Decode(data)
	return instructions, err
}

// Context is what an agent is told before its instructions. Put first what is
// the same for every task, so that providers can cache it.
type Context struct {
	sections []string
}

// Add appends a section with a heading, unless its paragraphs are all empty.
func (c *Context) Add(heading string, paragraphs ...string) {
	section := []string{"# " + heading}
	for _, paragraph := range paragraphs {
		if paragraph = strings.Trim(paragraph, "\r\n"); strings.TrimSpace(paragraph) != "" {
			section = append(section, paragraph)
		}
	}
	if len(section) > 1 {
		c.sections = append(c.sections, strings.Join(section, "\n\n"))
	}
}

// Then returns the whole prompt.
func (c *Context) Then(instructions string) string {
	return strings.Join(append(c.sections[:len(c.sections):len(c.sections)], instructions), "\n\n")
}

// Fence quotes text in a code block that the text cannot close.
func Fence(s string) string {
	if strings.TrimSpace(s) == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + "\n" + strings.Trim(s, "\n") + "\n" + fence
}
