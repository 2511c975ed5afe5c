package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/overview"
	"ralph/internal/cli/show"
	"ralph/internal/config"
	"ralph/internal/control"
	"ralph/internal/recovery"
	"ralph/internal/status"
	"ralph/internal/status/inbox"
	"ralph/internal/status/replay"
)

// outputs are what commands print with --json. A %s in the words is the type of the next value.
var outputs = []struct {
	commands, words string
	values          []any
}{
	{"build, do, calibrate, plan roadmap, plan stories, plan tasks, plan subtasks",
		"%s, as does any command with `--headless`", []any{command.Answer{}}},
	{"build --dry-run", "%s", []any{app.Preview{}}},
	{"status", "%s", []any{overview.Overview{}}},
	{"report", "%s, with `title`, `markdown` and `agents`: %s", []any{status.Status{}, []show.AuthorRecord{}}},
	{"review", "`plan`, and `tasks`: %s", []any{[]status.TaskStatus{}}},
	{"approve, reject, verify, undo, turn send, task add, task done, task skip, task retry", "%s",
		[]any{status.TaskStatus{}}},
	{"tell", "%s", []any{control.Told{}}},
	{"logs", "%s, one a line", []any{status.LogEntry{}}},
	{"replay", "%s with its `task`, one a line; with `--list`, %s", []any{status.LogEntry{}, []replay.Recording{}}},
	{"diff", "`task`, `plan`, `work` and `diff`", nil},
	{"audit", "`checks`, and `commits`: %s", []any{[]app.Audited{}}},
	{"jobs", "%s", []any{[]status.JobStatus{}}},
	{"jobs show, jobs cancel", "%s", []any{status.JobStatus{}}},
	{"run mode", "`plan`, `mode` and `running`", nil},
	{"run stop", "`plan` and `stopping`", nil},
	{"delegate list", "%s", []any{inbox.Requests{}}},
	{"delegate answer", "`request_id`, `task_id` and `awaited`", nil},
	{"viz", "%s, with `layers`: a list of ids for each layer", []any{status.Status{}}},
	{"init", "`config`, `written`, `mcp_written`, and `findings`: %s", []any{[]app.Diagnosis{}}},
	{"doctor", "`ok`, and `findings`: %s", []any{[]app.Diagnosis{}}},
	{"trust", "`accepted`: %s", []any{[]config.Ignored{}}},
	{"clean", "%s", []any{recovery.Cleaned{}}},
	{"version", "`version`", nil},
}

// jsonTypes are the objects that the outputs have named so far.
type jsonTypes struct {
	named    []reflect.Type
	comments map[string]string // by package, type and field
}

func describeJSON(page *strings.Builder) {
	page.WriteString("\n## JSON\n\nWhat each command prints with `--json`. " +
		"A field with `?` is left out when it is empty.\n")
	types := jsonTypes{comments: map[string]string{}}
	var rows [][]string
	for _, o := range outputs {
		var names []any
		for _, value := range o.values {
			names = append(names, types.name(reflect.TypeOf(value)))
		}
		rows = append(rows, []string{code(strings.ReplaceAll(o.commands, ", ", "`, `")), fmt.Sprintf(o.words, names...)})
	}
	table(page, []string{"Command", "Prints"}, rows)
	for i := 0; i < len(types.named); i++ { // its fields may name more
		fmt.Fprintf(page, "\n### %s\n", types.named[i])
		table(page, []string{"Field", "Type", "Notes"}, types.fields(types.named[i]))
	}
}

func (j *jsonTypes) name(t reflect.Type) string {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return "RFC 3339 time"
	case kind == reflect.Pointer:
		return j.name(t.Elem())
	case kind == reflect.Slice:
		return "list of " + j.name(t.Elem())
	case kind == reflect.Map:
		return "object of " + j.name(t.Elem())
	case kind == reflect.Struct:
		if !slices.Contains(j.named, t) {
			j.named = append(j.named, t)
		}
		return fmt.Sprintf("[%s](#%s)", t, strings.ToLower(strings.ReplaceAll(t.String(), ".", "")))
	case kind == reflect.String:
		return "string"
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.Interface:
		return "any"
	}
	return "number"
}

var nilWord = regexp.MustCompile(`\bnil\b`)

func (j *jsonTypes) fields(t reflect.Type) (rows [][]string) {
	j.readComments(t.PkgPath())
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct {
			if f.Type.String() == "status.TaskStatus" || f.Type.String() == "status.Status" { // too long to repeat
				rows = append(rows, []string{"…", "all of " + j.name(f.Type), ""})
			} else {
				rows = append(rows, j.fields(f.Type)...)
			}
			continue
		} else if name == "-" || !f.IsExported() {
			continue
		}
		name, kind := code(cmp.Or(name, f.Name)), j.name(f.Type)
		if strings.Contains(options, "omit") {
			name += "?"
		} else if f.Type.Kind() == reflect.Pointer {
			kind += " or null"
		}
		note := strings.Join(strings.Fields(j.comments[t.PkgPath()+"."+t.Name()+"."+f.Name]), " ")
		rows = append(rows, []string{name, kind, prose(nilWord.ReplaceAllString(note, "null"))})
	}
	return rows
}

// readComments takes the comments on the fields of a package's types from its source.
func (j *jsonTypes) readComments(pkg string) {
	if _, read := j.comments[pkg]; read {
		return
	}
	j.comments[pkg] = ""
	files, _ := filepath.Glob(filepath.Join(top, strings.TrimPrefix(pkg, "ralph/"), "*.go"))
	for _, file := range files {
		source, _ := parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments) // it has compiled
		for node := range ast.Preorder(source) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok {
				continue
			}
			if object, ok := spec.Type.(*ast.StructType); ok {
				for _, f := range object.Fields.List {
					for _, name := range f.Names {
						j.comments[pkg+"."+spec.Name.Name+"."+name.Name] = f.Doc.Text() + f.Comment.Text()
					}
				}
			}
		}
	}
}
