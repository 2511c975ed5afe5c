package prompt

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/text"
	"ralph/internal/work"
)

//go:embed files
var files embed.FS

// protocol tells a task's agent what becomes of its work, and how to talk back.
// That is fact and not advice, so it is context, and holds under any instructions.
//
//go:embed protocol.md
var protocol string

// AddProtocol adds it to a prompt.
func AddProtocol(p work.Prompt) { p.AddCommon(protocolHeading, protocol) }

const protocolHeading = "How ralph works"

// DropProtocol takes it out again, for a reader to whom it does not apply.
func (c *Context) DropProtocol() {
	isProtocol := func(section string) bool { return strings.HasPrefix(section, "# "+protocolHeading+"\n") }
	c.common = slices.DeleteFunc(c.common, isProtocol)
}

// Build is the file of instructions for a task of a plan, or a job.
const Build = "build-auto.md"

// AnswerSize bounds an earlier answer in a prompt.
const AnswerSize = 16 << 10

// Dir is where a repository keeps its overrides.
const Dir = ".ralph/prompts"

// Instructions returns the named file: the checkout's own, or the embedded one.
func Instructions(checkout, name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(checkout, Dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		data, err = files.ReadFile("files/" + name)
	}
	instructions, _ := text.Decode(data)
	return instructions, cmp.Or(err, text.Check(filepath.Join(Dir, name), instructions))
}

// Context is what an agent is told before its instructions.
type Context struct {
	common, own []string
}

// Add appends a section with a heading, unless its paragraphs are all empty.
func (c *Context) Add(heading string, paragraphs ...string) {
	c.own = appendSection(c.own, heading, paragraphs)
}

// AddCommon is Add for a section that other tasks get too. These come first,
// since providers cache only the start that prompts share.
func (c *Context) AddCommon(heading string, paragraphs ...string) {
	c.common = appendSection(c.common, heading, paragraphs)
}

func appendSection(sections []string, heading string, paragraphs []string) []string {
	section := []string{"# " + heading}
	for _, paragraph := range paragraphs {
		if paragraph = strings.Trim(paragraph, "\r\n"); strings.TrimSpace(paragraph) != "" {
			section = append(section, paragraph)
		}
	}
	if len(section) == 1 {
		return sections
	}
	return append(sections, strings.Join(section, "\n\n"))
}

// Then returns the whole prompt.
func (c *Context) Then(instructions string) string {
	return strings.Join(slices.Concat(c.common, c.own, []string{instructions}), "\n\n")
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
