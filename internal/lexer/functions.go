package lexer

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"ralph/internal/text"
)

// Function is a named function or method that has a body.
type Function struct {
	Name         string
	At           int // the offset of its name
	Params, Body Span
	Method       bool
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
	// A function with no brackets around its parameters.
	shortStart = text.Regexp(`(?m)^(?:\w+ |exports\.)*(\w+) *= *(?:lambda\b([^:\n]*):|(?:async +)?(\w+) *=>(?: *\{)?)`)
	// What follows the parameters in Ruby's `def half(n) = n / 2`.
	endlessDef = text.Regexp(`^(?:\) *| +)=`)
	typeHead   = text.Regexp(`\b(?:class|impl|trait|interface|object|struct|protocol|extension)\b`)
)

// Functions lists those of a file: Go's as its parser has them, and the others' by brackets and indentation.
func (s *Source) Functions() (all []Function) {
	switch s.Syntax {
	case nil, Shell:
		return nil
	case Go:
		for _, d := range s.GoFunctions() {
			params := d.Type.Params
			all = append(all, Function{
				d.Name.Name, Offset(d.Name.Pos()), Span{From: Offset(params.Opening) + 1, To: Offset(params.Closing)},
				Span{From: Offset(d.Body.Lbrace) + 1, To: Offset(d.Body.Rbrace)}, d.Recv != nil,
			})
		}
		return all
	case Python, Ruby:
		all = s.indentedFunctions()
	case Rust:
		all = s.bracedFunctions(fnStart, fnTail)
	default:
		all = s.bracedFunctions(otherStart, otherTail)
	}
	if s.Syntax == Python || s.Syntax == JavaScript {
		for _, m := range Find(shortStart, s.Code, s.Whole()) {
			m = slices.DeleteFunc(m, func(offset int) bool { return offset < 0 })
			params := Span{m[4], m[5]}
			all = append(all, Function{Name: s.Code[m[2]:m[3]], At: m[2], Params: params, Body: s.BodyAt(m[1])})
		}
	}
	for i, f := range all {
		all[i].Method = s.Owner(f) != ""
	}
	return all
}

// Owner returns the head of the class, trait or impl that a function is in, or nothing.
func (s *Source) Owner(f Function) string {
	heads := s.Heads(f.At, 0)
	if i := slices.IndexFunc(heads, typeHead().MatchString); i >= 0 {
		return heads[i]
	}
	return ""
}

// GoFunctions returns nothing for a file that does not parse, which no check would pass.
func (s *Source) GoFunctions() (all []*ast.FuncDecl) {
	file, err := parser.ParseFile(token.NewFileSet(), "", s.Text, parser.SkipObjectResolution)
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

// Offset holds for the only file of a set, whose base is 1.
func Offset(p token.Pos) int { return int(p) - 1 }

func (s *Source) indentedFunctions() (all []Function) {
	for _, m := range Find(defStart, s.Code, s.Whole()) {
		params := Span{From: m[1], To: m[1]}
		if m[4] >= 0 {
			params.To = s.Closer(m[4])
		}
		body := s.Suite(m[2], params.To)
		if equals := endlessDef().FindString(s.Code[params.To:]); equals != "" {
			body.From = min(params.To+len(equals), body.To)
		}
		all = append(all, Function{Name: s.Code[m[2]:m[3]], At: m[2], Params: params, Body: body})
	}
	return all
}

// Suite returns the body of the indented block whose head is at one offset, and ends after another.
func (s *Source) Suite(head, after int) Span {
	line := s.LineAt(head)
	end := s.BytesOf(line, BlockEnd(s.Lines, line)).To
	if after < end {
		if n := strings.IndexAny(s.Code[after:end], ":\n"); n >= 0 {
			return Span{From: after + n + 1, To: end}
		}
	}
	return Span{From: end, To: end}
}

func (s *Source) bracedFunctions(start, tail text.Pattern) (all []Function) {
	for _, m := range Find(start, s.Code, s.Whole()) {
		name, params := s.Code[m[2]:m[3]], Span{From: m[1], To: s.Closer(m[1] - 1)}
		if params.To == len(s.Code) || keyword().MatchString(name) {
			continue
		}
		if rest := tail().FindString(s.Code[params.To+1:]); rest != "" {
			all = append(all, Function{Name: name, At: m[2], Params: params, Body: s.BodyAt(params.To + 1 + len(rest))})
		}
	}
	return all
}

// BodyAt returns the body that starts at an offset, after a brace or an arrow.
func (s *Source) BodyAt(from int) Span {
	if s.Code[from-1] == '{' {
		return Span{From: from, To: s.Closer(from - 1)}
	}
	line := s.LineAt(from)
	return Span{From: from, To: s.BytesOf(line, BlockEnd(s.Lines, line)).To}
}

// Annotated returns the first line of the annotations above a line, or else that line.
func (s *Source) Annotated(line int) int {
	first := line
	for n := line - 1; n >= 0; n-- {
		switch code := strings.TrimSpace(s.Lines[n]); {
		case isAnnotation(code) && Indent(s.Lines[n]) == Indent(s.Lines[line]):
			first = n
		case code == "", Indent(s.Lines[n]) <= Indent(s.Lines[line]) && code[0] != ')' && code[0] != ']':
			return first
		}
	}
	return first
}

// Annotations returns those above the line of an offset.
func (s *Source) Annotations(at int) string {
	line := s.LineAt(at)
	return s.Bare[s.Starts[s.Annotated(line)]:s.Starts[line]]
}

var nothing = text.Regexp(`^(?:[\s;"'()]|\bpass\b|\.\.\.|\breturn\b|\b(?:None|undefined|Ok|done)\b|\br")*$`)

// IsEmpty reports whether a body does nothing at all.
func (s *Source) IsEmpty(body Span) bool { return nothing().MatchString(body.Of(s.Code)) }

// Statements returns a function's body, less any docstring.
func (s *Source) Statements(f Function) Span {
	body := strings.TrimLeft(f.Body.Of(s.Bare), " \t\r\n")
	if strings.HasPrefix(body, `"""`) || strings.HasPrefix(body, "'''") {
		return Span{From: f.Body.To - len(body) + through(body, 3, body[:3]), To: f.Body.To}
	}
	return f.Body
}
