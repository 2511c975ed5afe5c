package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/cli/exit"
)

// listings are the sections that show a table of the product's own, which so cannot differ from it.
var listings = []struct {
	title string
	write func(*strings.Builder)
}{
	{"Exit codes", listExitCodes}, {"Notifications", listNotifications}, {"Variables", listVariables},
	{"Keys", listKeys}, {"REPL commands", listREPL}, {"HTTP routes", listRoutes}, {"MCP tools", listTools},
	{"Plan formats", listFormats}, {"Detected checks and setup", listToolchains}, {"Built-in agents", listAgents},
	{"The sandbox", listSandbox}, {"Work that cannot land", listOmissions}, {"Prompts", listPrompts},
}

func say(page *strings.Builder, format string, args ...any) {
	fmt.Fprintf(page, "\n"+format+"\n", args...)
}

// codeList is empty for no names.
func codeList(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return code(strings.Join(names, "`, `"))
}

// explained refuses an entry that has been added to a table with no comment.
func explained(s source, node ast.Node) string {
	if s.comment(node) == "" {
		panic(fmt.Sprintf("%s: this is in the reference, so give it a comment", positions.Position(node.Pos())))
	}
	return prose(s.comment(node))
}

func listExitCodes(page *strings.Builder) {
	s, signals := load("cli/exit"), map[string]int{"Interrupted": exit.Interrupted, "Terminated": exit.Terminated}
	var rows [][]string
	for _, spec := range s.specs(token.CONST) {
		number := strconv.Itoa(signals[spec.Names[0].Name])
		if literal, ok := spec.Values[0].(*ast.BasicLit); ok {
			number = literal.Value
		}
		rows = append(rows, []string{number, explained(s, spec)})
	}
	say(page, "Where several apply, a signal comes first, then 4, 1 and 3.")
	table(page, []string{"Code", "Meaning"}, rows)
}

func listNotifications(page *strings.Builder) {
	say(page, "What [a `notify` command](overnight.md#be-told) reads.")
	table(page, []string{"Field", "Notes"}, load("notify").jsonFields("notification"))
}

func listVariables(page *strings.Builder) {
	var rows [][]string
	for _, set := range [][2]string{{"provision", "Environment"}, {"agent", "customEnv"}} {
		s := load(set[0])
		for sum := range within[*ast.BinaryExpr](s.function(set[1])) {
			if name, ok := strings.CutSuffix(s.text(sum.X), "="); ok && strings.HasPrefix(name, "RALPH_") {
				rows = append(rows, []string{code(name), explained(s, sum)})
			}
		}
	}
	say(page, "Turns, checks and setup get these, beside ralph's environment. ralph also sets `PWD`, and removes "+
		"those that point git elsewhere, such as `GIT_DIR`, or [mark an agent's child](#built-in-agents).")
	table(page, []string{"Variable", "Value"}, rows)
}

func listKeys(page *strings.Builder) {
	say(page, "In `ralph watch`, and in `ralph build` on a terminal:")
	table(page, []string{"Key", "Does"}, terminalKeys())
	say(page, "In the page of `ralph serve`:")
	table(page, []string{"Key", "Does"}, pageKeys())
}

func terminalKeys() (rows [][]string) {
	s := load("tui")
	add := func(where string, node ast.Node) {
		for call := range within[*ast.CallExpr](node) {
			if nameOf(call.Fun) == "entry" {
				rows = append(rows, []string{codeList(strings.Fields(s.text(call.Args[0]))), where + s.text(call.Args[1])})
			}
		}
	}
	for _, statement := range s.function("help").Body.List {
		switch statement := statement.(type) {
		case *ast.RangeStmt:
			for _, key := range s.items(nameOf(statement.X)) {
				cells := key.(*ast.CompositeLit).Elts
				rows = append(rows, []string{code(s.text(cells[0])), s.text(cells[3])})
			}
		case *ast.IfStmt:
			add("in `build`: ", statement.Body)
			add("in `watch`: ", statement.Else)
		default:
			add("", statement)
		}
	}
	return rows
}

func pageKeys() (rows [][]string) {
	data, err := os.ReadFile(top + "internal/web/page/js/keys.js")
	if err != nil {
		panic(err)
	}
	find := func(pattern, in string) [][]string { return regexp.MustCompile(pattern).FindAllStringSubmatch(in, -1) }
	for _, binding := range find(`keys: (?:\[(.*?)\]|Object\.keys\((\w+)\)),.*does: "(.*?)"`, string(data)) {
		keys := find(`"(.*?)"`, binding[1])
		if binding[2] != "" {
			keys = find(`(\w):`, find(`const `+binding[2]+` = .*`, string(data))[0][0])
		}
		var names []string
		for _, key := range keys {
			names = append(names, strings.Split(key[1], "")...)
		}
		rows = append(rows, []string{codeList(names), binding[3]})
	}
	return rows
}

func listREPL(page *strings.Builder) {
	s := load("repl")
	var commands, answers, roles [][]string
	for row := range within[*ast.CompositeLit](s.function("commands")) {
		if len(row.Elts) > 2 && strings.HasPrefix(s.text(row.Elts[0]), "/") {
			usage := strings.TrimSpace(s.text(row.Elts[0]) + " " + s.text(row.Elts[1]))
			commands = append(commands, []string{code(usage), prose(strings.TrimSuffix(s.text(row.Elts[2]), ": "))})
		}
	}
	for _, choice := range s.items("decisions") {
		cells := s.texts(choice)
		answers = append(answers, []string{code(cells[0][:1]), cells[1]})
	}
	for _, role := range s.items("roles") {
		roles = append(roles, []string{code(s.text(entry(role, "name"))), s.text(entry(role, "summary"))})
	}
	table(page, []string{"Command", "Does"}, commands)
	table(page, []string{"Answer", "To a proposal"}, answers)
	table(page, []string{"Role", "The agent"}, roles)
}

func listRoutes(page *strings.Builder) {
	s := load("web")
	spelling := strings.NewReplacer("{id}", "ID", "{step}", "STEP", "{action}", "ACTION")
	var rows [][]string
	for route := range within[*ast.KeyValueExpr](s.function("routes")) {
		if pattern := s.text(route.Key); strings.Contains(pattern, " /") {
			rows = append(rows, []string{code(spelling.Replace(pattern)), explained(s, route)})
		}
	}
	say(page, "See [the HTTP API](http.md) for the token, refusals and streams.")
	table(page, []string{"Route", "Answer or effect"}, rows)
	core := load("core")
	var events []string
	for _, event := range core.items("stored") {
		events = append(events, core.text(event.(*ast.KeyValueExpr).Key))
	}
	say(page, "An event's `name` is one of %s.", codeList(events))
}

func listTools(page *strings.Builder) {
	s := load("mcp")
	var rows [][]string
	for call := range within[*ast.CallExpr](s.function("Serve")) {
		if nameOf(call.Fun) != "add" {
			continue
		}
		tool, input := s.texts(call.Args[1]), s.function(nameOf(call.Args[2])).Type.Params.List[1].Type
		var takes []string
		for _, field := range s.jsonFields(nameOf(input)) {
			if field[0] == "`plan`?" || field[1] == "" { // the sentence below stands for each plan
				takes = append(takes, field[0])
			} else {
				takes = append(takes, field[0]+" ("+field[1]+")")
			}
		}
		rows = append(rows, []string{code(tool[0]), tool[1], strings.Join(takes, ", ")})
	}
	say(page, "Those of `ralph mcp`; `approve` needs `--allow-approve`. An argument with `?` is optional, "+
		"and `plan` is the plan's file.")
	table(page, []string{"Tool", "Does", "Takes"}, rows)
}

func listAgents(page *strings.Builder) {
	s := load("agent")
	var rows [][]string
	for _, name := range agent.Builtins() {
		row := []string{code(name)}
		for _, access := range []string{"bypass", "edits", "readOnly"} {
			if flags := s.texts(entry(s.value(name), access)); flags != nil {
				row = append(row, code(strings.Join(flags, " ")))
			} else {
				row = append(row, "no flag")
			}
		}
		rows = append(rows, append(row, codeList(s.texts(entry(s.value(name), "markers")))))
	}
	say(page, "The flags that each gets for `permissions`, and for reviews and `access: read`; and the variables "+
		"by which ralph knows that it runs [inside one](delegation.md).")
	table(page, []string{"Agent", "`\"bypass\"`", "`\"edits\"`", "Read-only", "Shows by"}, rows)
	say(page, "Turns get your uncommitted %s.", codeList(load("project").list("agentFiles")))
	say(page, "They also get these settings, which never land if they are untracked: %s.", codeList(agent.Settings()))
}

func listSandbox(page *strings.Builder) {
	s, toolchain := load("sandbox"), load("toolchain")
	var cached []string
	for cache := range within[*ast.KeyValueExpr](toolchain.function("Caches")) {
		cached = append(cached, toolchain.text(cache.Key))
	}
	say(page, "[A confined program](sandbox.md) may write to `~/.cache`, `/dev/null` and its like, and the caches of %s.",
		codeList(cached))
	say(page, "It may not read these, below your home folder: %s.", codeList(s.list("credentialFiles")))
	say(page, "Nor what these variables name: %s.", codeList(s.list("credentialVariables")))
	pattern := s.texts(s.value("publishing"))[0]
	say(page, "Unless `pass_env` names it, it gets no variable that matches:\n\n```text\n%s\n```",
		regexp.MustCompile(`(.{60}.*?\|)`).ReplaceAllString(pattern, "$1\n"))
}

func listOmissions(page *strings.Builder) {
	say(page, "These are [kept](kept.md), and all but `surplus` under a ref whose name ends in the kind. "+
		"So are an agent's stashes (`stash`) and edits to the plan (`with-plan-edits`), and for a time its "+
		"commits (`as-committed`).")
	table(page, []string{"Kind", "Is"}, load("work").constants("OmissionKind"))
}

func listPrompts(page *strings.Builder) {
	files, _ := filepath.Glob(top + "internal/prompt/files/*.md")
	for i, file := range files {
		files[i] = filepath.Base(file)
	}
	say(page, "A file in `.ralph/prompts/` replaces the one of its name in `internal/prompt/files/`: %s.",
		codeList(files))
}
