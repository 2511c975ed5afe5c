package main

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"ralph/internal/plan"
)

// listFormats has a row for each type that reads a plan.
func listFormats(page *strings.Builder) {
	s := load("plan/format")
	names := formatNames(s)
	var rows [][]string
	for _, file := range s {
		marks, companions := statusesIn(s, file), companionsIn(s, file)
		for method := range within[*ast.FuncDecl](file) {
			if method.Recv == nil || method.Name.Name != "read" {
				continue
			}
			reader := nameOf(method.Recv.List[0].Type)
			for spec := range within[*ast.TypeSpec](file) {
				if spec.Name.Name == reader {
					about := strings.TrimPrefix(explained(s, spec), reader+" is ")
					rows = append(rows, []string{code(cmp.Or(names[reader], reader)), about, marks, companions})
					marks, companions = "", "" // they are those of a file's first reader
				}
			}
		}
	}
	table(page, []string{"Format", "Is", "Statuses", "Also in the prompt"}, rows)
	say(page, "With none named, ralph looks for %s.", codeList(plan.Places))
}

// formatNames finds the name that is returned along with each reader.
func formatNames(s source) map[string]string {
	names := map[string]string{}
	for found := range within[*ast.ReturnStmt](s...) {
		if len(found.Results) != 2 {
			continue
		}
		name := s.text(found.Results[0])
		if nameOf(found.Results[0]) == "Native" {
			name = load("plan/graph").text(ast.NewIdent("Native"))
		}
		for reader := range within[*ast.CompositeLit](found.Results[1]) {
			names[nameOf(reader.Type)] = cmp.Or(name, names[nameOf(reader.Type)])
		}
	}
	return names
}

func statusesIn(s source, file *ast.File) string {
	for words := range within[*ast.CompositeLit](file) {
		if nameOf(words.Type) != "vocabulary" {
			continue
		}
		var parts []string
		for _, mark := range [][2]string{{"Done", "Done"}, {"Skipped", "Skipped"}, {"held", "Waits for you"}} {
			if list := s.texts(entry(words, mark[0])); list != nil {
				parts = append(parts, mark[1]+": "+codeList(list)+".")
			}
		}
		return strings.Join(parts, " ")
	}
	return ""
}

func companionsIn(s source, file *ast.File) string {
	for set := range within[*ast.AssignStmt](file) {
		if i := slices.IndexFunc(set.Lhs, func(e ast.Expr) bool { return nameOf(e) == "Companions" }); i >= 0 {
			return codeList(s.texts(set.Rhs[i]))
		}
	}
	return ""
}

func listToolchains(page *strings.Builder) {
	s := load("toolchain")
	var rows [][]string
	for _, runner := range s.items("runners") {
		cells := s.texts(runner)
		rows = append(rows, []string{codeList(strings.Fields(cells[1])), "", code(cells[0]+" test") + ", and lint targets"})
	}
	for _, tool := range s.items("tools") {
		var setup, checks []string
		for _, rule := range entry(tool, "rules").(*ast.CompositeLit).Elts {
			command := code(spelt(s, tool, rule))
			if nameOf(entry(rule, "kind")) != "setup" {
				checks = append(checks, command)
			} else if files := filesOf(s, entry(rule, "when")); files != nil {
				setup = append(setup, command+" with "+codeList(files))
			} else {
				setup = append(setup, command)
			}
		}
		marks := codeList(filesOf(s, entry(tool, "mark")))
		rows = append(rows, []string{marks, strings.Join(setup, "; "), strings.Join(checks, "; ")})
	}
	say(page, "With `verify` or `setup` unset, ralph picks from these. A linter counts if the project has settings "+
		"for it or runs it in CI. With no tests, no check is detected. `packageManager` or the lock file picks Node's tool, "+
		"and pytest needs its settings, a `conftest.py` or a `test_*.py`.")
	table(page, []string{"Found", "Setup", "Checks"}, rows)
}

// spelt returns a rule's command, with the ways to start its tool and the names of its script in braces.
func spelt(s source, tool, rule ast.Expr) string {
	starts := s.texts(entry(tool, "starts")) // a call names just the program
	if ways, ok := entry(tool, "starts").(*ast.CompositeLit); ok {
		starts = nil
		for _, way := range ways.Elts {
			if start := s.text(entry(way, "run")); start != "" && !slices.Contains(starts, start) {
				starts = append(starts, start)
			}
		}
	}
	oneOf := func(ways []string) string {
		if len(ways) == 1 {
			return ways[0]
		}
		return "{" + strings.Join(ways, ",") + "}"
	}
	scripts := strings.Fields(s.text(entry(rule, "scripts")))
	return strings.NewReplacer("{run}", oneOf(starts), "{script}", oneOf(scripts), "{file}", "FILE").
		Replace(s.text(entry(rule, "run")))
}

// filesOf returns the files that a clue looks for.
func filesOf(s source, clue ast.Expr) (files []string) {
	switch clue := clue.(type) {
	case *ast.Ident:
		return filesOf(s, s.value(clue.Name))
	case *ast.CallExpr:
		switch nameOf(clue.Fun) {
		case "file", "holds":
			return strings.Fields(s.text(clue.Args[0]))
		case "all", "anyOf":
			for _, part := range clue.Args {
				files = append(files, filesOf(s, part)...)
			}
		}
	}
	return files
}
