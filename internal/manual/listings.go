package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/plan"
)

// listings end a section, named by its package and heading, with a table that the code has.
var listings = map[string]func(*strings.Builder){
	"plan: Finding the plan": func(page *strings.Builder) {
		fmt.Fprintf(page, "\nThe places are %s.\n", codeList(plan.Places))
	},
	"sandbox: What may not be read": func(page *strings.Builder) {
		file := parse("sandbox/credentials.go")
		fmt.Fprintf(page, "\nIn full, below your home folder: %s. So is whatever these variables name: %s.\n",
			codeList(stringsOf(file, "credentialFiles")), codeList(stringsOf(file, "credentialVariables")))
	},
	"delegate: When ralph delegates": func(page *strings.Builder) {
		var rows [][]string
		for _, name := range agent.Builtins() {
			rows = append(rows, []string{code(name), codeList(stringsOf(parse("agent/"+name+".go"), "markers"))})
		}
		table(page, []string{"Agent", "Shows by"}, rows)
	},
	"repl: Commands": func(page *strings.Builder) {
		var rows [][]string
		for node := range ast.Preorder(parse("repl/commands.go")) {
			row, ok := node.(*ast.CompositeLit)
			if ok && len(row.Elts) > 2 && strings.HasPrefix(constant(row.Elts[0]), "/") {
				usage := strings.TrimSpace(constant(row.Elts[0]) + " " + constant(row.Elts[1]))
				rows = append(rows, []string{code(usage), prose(strings.TrimSuffix(constant(row.Elts[2]), ": "))})
			}
		}
		table(page, []string{"Command", "Does"}, rows)
	},
}

func codeList(names []string) string { return code(strings.Join(names, "`, `")) }

// parse reads a file below internal/. Tables are read from the source so that no package exports one for this alone.
func parse(file string) *ast.File {
	source, err := parser.ParseFile(token.NewFileSet(), top+"internal/"+file, nil, parser.ParseComments)
	if err != nil {
		panic(err)
	}
	return source
}

// stringsOf returns the list of strings that a file gives to a variable or a field.
func stringsOf(file *ast.File, name string) (all []string) {
	for node := range ast.Preorder(file) {
		var key, value ast.Expr
		switch n := node.(type) {
		case *ast.KeyValueExpr:
			key, value = n.Key, n.Value
		case *ast.ValueSpec:
			if len(n.Values) == 1 {
				key, value = n.Names[0], n.Values[0]
			}
		}
		id, named := key.(*ast.Ident)
		if list, ok := value.(*ast.CompositeLit); ok && named && id.Name == name {
			for _, item := range list.Elts {
				all = append(all, constant(item))
			}
			return all
		}
	}
	panic("package " + file.Name.Name + " has no list " + name)
}

// constant returns a string's value, less any part that is only known at run time.
func constant(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		value, _ := strconv.Unquote(e.Value) // a number is no string
		return value
	case *ast.BinaryExpr:
		return constant(e.X) + constant(e.Y)
	}
	return ""
}
