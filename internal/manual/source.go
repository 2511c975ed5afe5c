package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"iter"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A source is a package below internal/. Its tables are read from its files, so that none is exported for this alone.
type source []*ast.File

var (
	positions = token.NewFileSet()
	sources   = map[string]source{}
)

func load(pkg string) source {
	pkg = strings.TrimPrefix(pkg, "ralph/internal/")
	if sources[pkg] == nil {
		files, _ := filepath.Glob(filepath.Join(top, "internal", pkg, "*.go"))
		for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			file, err := parser.ParseFile(positions, name, nil, parser.ParseComments)
			if err != nil {
				panic(err)
			}
			sources[pkg] = append(sources[pkg], file)
		}
	}
	return sources[pkg]
}

// within visits the nodes of one type in some trees.
func within[T ast.Node, Root ast.Node](roots ...Root) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, root := range roots {
			if ast.Node(root) == nil {
				continue
			}
			for node := range ast.Preorder(root) {
				if found, ok := node.(T); ok && !yield(found) {
					return
				}
			}
		}
	}
}

// specs returns the constants or the variables at the package's top.
func (s source) specs(kind token.Token) (all []*ast.ValueSpec) {
	for _, file := range s {
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == kind {
				for _, spec := range group.Specs {
					all = append(all, spec.(*ast.ValueSpec))
				}
			}
		}
	}
	return all
}

// value returns what a constant or a variable is set to, or nil.
func (s source) value(name string) ast.Expr {
	for _, spec := range append(s.specs(token.CONST), s.specs(token.VAR)...) {
		if spec.Names[0].Name == name && len(spec.Values) > 0 {
			return spec.Values[0]
		}
	}
	return nil
}

// items returns the elements of a list or a map.
func (s source) items(name string) []ast.Expr {
	list, ok := s.value(name).(*ast.CompositeLit)
	if !ok {
		panic("package " + s[0].Name.Name + " has no table " + name)
	}
	return list.Elts
}

func (s source) function(name string) *ast.FuncDecl {
	for f := range within[*ast.FuncDecl](s...) {
		if f.Name.Name == name {
			return f
		}
	}
	panic("package " + s[0].Name.Name + " has no function " + name)
}

// text returns a string's value, less any part that is only known at run time.
func (s source) text(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		value, _ := strconv.Unquote(e.Value) // a number is no string
		return value
	case *ast.BinaryExpr:
		return s.text(e.X) + s.text(e.Y)
	case *ast.Ident:
		return s.text(s.value(e.Name))
	case *ast.SelectorExpr:
		if other := load(nameOf(e.X)); nameOf(e.X) != "" && other != nil {
			return other.text(e.Sel)
		}
	}
	return ""
}

// texts returns every string in a list or a call.
func (s source) texts(e ast.Expr) (all []string) {
	var parts []ast.Expr
	switch e := e.(type) {
	case *ast.CompositeLit:
		parts = e.Elts
	case *ast.CallExpr:
		parts = e.Args
	case *ast.Ident:
		return s.texts(s.value(e.Name))
	default:
		if text := s.text(e); text != "" {
			return []string{text}
		}
	}
	for _, part := range parts {
		all = append(all, s.texts(part)...)
	}
	return all
}

// list returns the strings of a table.
func (s source) list(name string) []string { return s.texts(&ast.CompositeLit{Elts: s.items(name)}) }

// nameOf returns an identifier, without its package.
func nameOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.StarExpr:
		return nameOf(e.X)
	}
	return ""
}

// entry returns what a literal gives to a key, or nil.
func entry(literal ast.Expr, key string) ast.Expr {
	for _, item := range literal.(*ast.CompositeLit).Elts {
		if pair, ok := item.(*ast.KeyValueExpr); ok && nameOf(pair.Key) == key {
			return pair.Value
		}
	}
	return nil
}

// comment returns the one at the end of a node's line, or else the one right above it, on one line.
func (s source) comment(node ast.Node) (words string) {
	at := positions.Position(node.Pos())
	for _, file := range s {
		if node.Pos() < file.FileStart || node.Pos() > file.FileEnd {
			continue
		}
		for _, group := range file.Comments {
			start, end := positions.Position(group.Pos()), positions.Position(group.End())
			if start.Line == at.Line || end.Line == at.Line-1 && start.Column <= at.Column {
				words = strings.Join(strings.Fields(group.Text()), " ")
			}
		}
	}
	return words
}

func (s source) fields(typeName string) []*ast.Field {
	for spec := range within[*ast.TypeSpec](s...) {
		if object, ok := spec.Type.(*ast.StructType); ok && spec.Name.Name == typeName {
			return object.Fields.List
		}
	}
	panic("package " + s[0].Name.Name + " has no struct " + typeName)
}

// jsonFields returns a struct's fields as JSON names them, each with its description.
func (s source) jsonFields(typeName string) (rows [][]string) {
	for _, f := range s.fields(typeName) {
		if f.Names == nil {
			rows = append(rows, s.jsonFields(nameOf(f.Type))...)
			continue
		}
		tag := reflect.StructTag(s.text(f.Tag))
		name, options, _ := strings.Cut(tag.Get("json"), ",")
		if name = code(name); strings.Contains(options, "omit") {
			name += "?"
		}
		about, described := tag.Lookup("jsonschema")
		if !described {
			about = s.comment(f)
		}
		rows = append(rows, []string{name, prose(about)})
	}
	return rows
}

// constants returns the values of a string type, each with its comment.
func (s source) constants(typeName string) (rows [][]string) {
	for _, spec := range s.specs(token.CONST) {
		for _, value := range spec.Values {
			conversion, converted := value.(*ast.CallExpr)
			if nameOf(spec.Type) == typeName || converted && nameOf(conversion.Fun) == typeName {
				about := strings.Join(strings.Fields(spec.Comment.Text()), " ")
				rows = append(rows, []string{codeList(s.texts(value)), prose(about)})
			}
		}
	}
	return rows
}
