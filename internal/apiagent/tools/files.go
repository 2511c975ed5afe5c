package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/coder/acp-go-sdk"

	"ralph/internal/text"
)

const (
	maxFile = 32 << 20
	maxLine = 2 << 10
)

var pathParameter = parameter{"file_path", "string", "Absolute, or relative to the working folder.", true}

type fileInput struct {
	Path          string `json:"file_path"`
	Offset, Limit int
	Content       string
	Old           string `json:"old_string"`
	New           string `json:"new_string"`
	All           bool   `json:"replace_all"`
}

var readTool = define("read_file", acp.ToolKindRead,
	"Read a text file. Each line comes after its number and a tab, which are not in the file.",
	func(dir string, in fileInput) Action {
		path := Resolve(dir, in.Path)
		return Action{Title: "Read " + in.Path, Path: path,
			Run: func(context.Context) (string, error) { return read(path, in.Offset, in.Limit) }}
	},
	pathParameter,
	parameter{"offset", "integer", "The first line to read, from 1.", false},
	parameter{"limit", "integer", "How many lines to read.", false})

var editTool = define("edit_file", acp.ToolKindEdit,
	"Replace exact text in a file. The text must occur once, unless replace_all is set.",
	func(dir string, in fileInput) Action {
		path := Resolve(dir, in.Path)
		return Action{"Edit " + in.Path, path, []acp.ToolCallContent{acp.ToolDiffContent(path, in.New, in.Old)},
			func(context.Context) (string, error) { return edit(path, in) }}
	},
	pathParameter,
	parameter{"old_string", "string", "The text to replace, with its exact white space.", true},
	parameter{"new_string", "string", "What takes its place.", true},
	parameter{"replace_all", "boolean", "Replace every occurrence.", false})

var writeTool = define("write_file", acp.ToolKindEdit,
	"Create a file and its folders, or replace all of a file. To change a part, use edit_file.",
	func(dir string, in fileInput) Action {
		path := Resolve(dir, in.Path)
		return Action{"Write " + in.Path, path, []acp.ToolCallContent{acp.ToolDiffContent(path, in.Content)},
			func(context.Context) (string, error) { return "Written.", write(path, in.Content) }}
	},
	pathParameter, parameter{"content", "string", "The whole file.", true})

// Load reads a text file. It refuses a pipe or a device, which may never end.
func Load(path string) (string, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file; to list a folder, search it with no pattern", path)
	case info.Size() > maxFile:
		return "", fmt.Errorf("%s is too big to load, at %d bytes; search it", path, info.Size())
	}
	data, err := os.ReadFile(path)
	if bytes.IndexByte(data, 0) >= 0 {
		return "", fmt.Errorf("%s is a binary file", path)
	}
	return string(data), err
}

func read(path string, offset, limit int) (string, error) {
	content, err := Load(path)
	var out strings.Builder
	n, shown := 0, 0
	for line := range strings.Lines(content) {
		if n++; n < offset {
			continue
		}
		if limit > 0 && shown == limit || out.Len()+maxLine > maxOutput {
			fmt.Fprintf(&out, "[there is more: read on with offset %d]", n)
			break
		}
		fmt.Fprintf(&out, "%d\t%s\n", n, text.Head(strings.TrimRight(line, "\r\n"), maxLine))
		shown++
	}
	return cmp.Or(out.String(), "The file has "+text.Count(n, "line")+"."), err
}

func edit(path string, in fileInput) (string, error) {
	content, err := Load(path)
	if err != nil {
		return "", err
	}
	// The model never sees a carriage return, so it cannot write one.
	if crlf := strings.Count(content, "\r\n"); crlf > 0 && crlf == strings.Count(content, "\n") {
		ends := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		in.Old, in.New = ends.Replace(in.Old), ends.Replace(in.New)
	}
	switch n := strings.Count(content, in.Old); {
	case in.Old == "":
		return "", errors.New("old_string is empty; to write a whole file, use write_file")
	case n == 0:
		return "", errors.New("old_string is not in the file; read it again, and copy the text exactly")
	case n > 1 && !in.All:
		return "", fmt.Errorf("old_string occurs %d times; add lines around it, or set replace_all", n)
	default:
		return "Replaced " + text.Count(n, "occurrence") + ".", write(path, strings.ReplaceAll(content, in.Old, in.New))
	}
}

// write refuses a link that Resolve could not follow, since nobody has allowed the place that it leads to.
func write(path, content string) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o666)
}
