package main

import (
	"cmp"
	"fmt"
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
	"ralph/internal/work"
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

// jsonTypes are the objects, and the strings with fixed values, that the outputs have named so far.
type jsonTypes struct{ named []reflect.Type }

func describeJSON(page *strings.Builder) {
	page.WriteString("\n## JSON\n\nWhat each command prints with `--json`. " +
		"A field with `?` is left out when it is empty.\n")
	var types jsonTypes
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
		if t := types.named[i]; t.Kind() == reflect.Struct {
			table(page, []string{"Field", "Type", "Notes"}, types.fields(t))
		} else {
			describeValues(page, valuesOf(t))
		}
	}
}

// valuesOf returns the constants of a string type. Package core adds to some of those of package work.
func valuesOf(t reflect.Type) [][]string {
	if t.PkgPath() == "" {
		return nil
	}
	values := load(t.PkgPath()).constants(t.Name())
	if t == reflect.TypeFor[work.Cause]() {
		values = append(values, load("core").constants(t.Name())...)
	}
	return values
}

func describeValues(page *strings.Builder, values [][]string) {
	var names []string
	for _, value := range values {
		if value[1] != "" {
			table(page, []string{"Value", "Notes"}, values)
			return
		}
		names = append(names, value[0])
	}
	say(page, "One of %s.", strings.Join(names, ", "))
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
	case kind == reflect.Struct, kind == reflect.String && valuesOf(t) != nil:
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
	s, notes := load(t.PkgPath()), map[string]string{}
	for _, f := range s.fields(t.Name()) {
		for _, name := range f.Names {
			notes[name.Name] = s.comment(f)
		}
	}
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
		rows = append(rows, []string{name, kind, prose(nilWord.ReplaceAllString(notes[f.Name], "null"))})
	}
	return rows
}
