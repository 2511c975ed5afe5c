package inspect

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"ralph/internal/text"
)

// function is a named function or method that has a body.
type function struct {
	name         string
	at           int // the offset of its name
	params, body span
	method       bool
}

var (
	defStart = text.Regexp(`\bdefp? +(?:self\.)?(\w+)[?!]?(?:\[[^\]\n]*\])?(\()?`)
	fnStart  = text.Regexp(`\bfn +(\w+)\s*(?:<[^({;]*>)?\(`)
	fnTail   = text.Regexp(`^(?:\[[^\]]*\]|[^;{\[])*\{`)
	// Calls match too. The tail tells them apart.
	otherStart = text.Regexp(`(\w+)(?: *[=:] *(?:async *)?(?:function\b *\w*)?)? *(?:<[^(){};\n]*>)?\(`)
	otherTail  = text.Regexp(`^[^;{}()\n=,]*(?:=>\s*\{?|\s*\{)`)
	keyword    = text.Regexp(`^(?:if|for|foreach|while|switch|catch|with|when|using|lock|synchronized|return|async|` +
		`function|try)$`)
	typeHead = text.Regexp(`\b(?:class|impl|trait|interface|object|struct|protocol|extension)\b`)
)

// functions lists those of a file: Go's as its parser has them, and the others' by brackets and indentation.
func (s *source) functions() (all []function) {
	switch s.syntax {
	case nil, shell:
		return nil
	case golang:
		for _, d := range s.goFunctions() {
			params := d.Type.Params
			all = append(all, function{
				d.Name.Name, offset(d.Name.Pos()), span{offset(params.Opening) + 1, offset(params.Closing)},
				span{offset(d.Body.Lbrace) + 1, offset(d.Body.Rbrace)}, d.Recv != nil,
			})
		}
		return all
	case python, ruby:
		all = s.indentedFunctions()
	case rust:
		all = s.bracedFunctions(fnStart, fnTail)
	default:
		all = s.bracedFunctions(otherStart, otherTail)
	}
	for i, f := range all {
		all[i].method = s.owner(f) != ""
	}
	return all
}

// owner returns the head of the class, trait or impl that a function is in, or nothing.
func (s *source) owner(f function) string {
	heads := s.heads(f.at, 0)
	if i := slices.IndexFunc(heads, typeHead().MatchString); i >= 0 {
		return heads[i]
	}
	return ""
}

// goFunctions returns nothing for a file that does not parse, which no check would pass.
func (s *source) goFunctions() (all []*ast.FuncDecl) {
	file, err := parser.ParseFile(token.NewFileSet(), "", s.text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	for _, d := range file.Decls {
		if f, ok := d.(*ast.FuncDecl); ok && f.Body != nil {
			all = append(all, f)
		}
	}
	return all
}

// offset holds for the only file of a set, whose base is 1.
func offset(p token.Pos) int { return int(p) - 1 }

func (s *source) indentedFunctions() (all []function) {
	for _, m := range find(defStart, s.code, s.whole()) {
		params := span{m[1], m[1]}
		if m[4] >= 0 {
			params.to = s.closer(m[4])
		}
		all = append(all, function{name: s.code[m[2]:m[3]], at: m[2], params: params, body: s.suite(m[2], params.to)})
	}
	return all
}

// suite returns the body of the indented block whose head is at one offset, and ends after another.
func (s *source) suite(head, after int) span {
	line := s.lineAt(head)
	end := s.bytesOf(line, blockEnd(s.lines, line)).to
	if after < end {
		if n := strings.IndexAny(s.code[after:end], ":\n"); n >= 0 {
			return span{after + n + 1, end}
		}
	}
	return span{end, end}
}

func (s *source) bracedFunctions(start, tail text.Pattern) (all []function) {
	for _, m := range find(start, s.code, s.whole()) {
		name, params := s.code[m[2]:m[3]], span{m[1], s.closer(m[1] - 1)}
		if params.to == len(s.code) || keyword().MatchString(name) {
			continue
		}
		if rest := tail().FindString(s.code[params.to+1:]); rest != "" {
			all = append(all, function{name: name, at: m[2], params: params, body: s.bodyAt(params.to + 1 + len(rest))})
		}
	}
	return all
}

// bodyAt returns the body that starts at an offset, after a brace or an arrow.
func (s *source) bodyAt(from int) span {
	if s.code[from-1] == '{' {
		return span{from, s.closer(from - 1)}
	}
	line := s.lineAt(from)
	return span{from, s.bytesOf(line, blockEnd(s.lines, line)).to}
}

// annotated returns the first line of the annotations above a line, or else that line.
func (s *source) annotated(line int) int {
	first := line
	for n := line - 1; n >= 0; n-- {
		switch code := strings.TrimSpace(s.lines[n]); {
		case isAnnotation(code) && indent(s.lines[n]) == indent(s.lines[line]):
			first = n
		case code == "", indent(s.lines[n]) <= indent(s.lines[line]) && code[0] != ')' && code[0] != ']':
			return first
		}
	}
	return first
}

// annotations returns those above the line of an offset.
func (s *source) annotations(at int) string {
	line := s.lineAt(at)
	return s.bare[s.starts[s.annotated(line)]:s.starts[line]]
}

var nothing = text.Regexp(`^(?:[\s;"'()]|\bpass\b|\.\.\.|\breturn\b|\b(?:None|undefined|Ok|done)\b|\br")*$`)

// isEmpty reports whether a body does nothing at all.
func (s *source) isEmpty(body span) bool { return nothing().MatchString(body.of(s.code)) }
