package inspect

import (
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
	"ralph/internal/work"
)

var (
	givesUp = text.Regexp(`\b(?:raise|throw)\b.*|\b(?:panic|fatalError|todo|unimplemented|TODO)!?\(.*|` +
		`\breturn\b.*\b(?:errors\.New|Errorf|Err)\(.*`)
	notWritten = text.Regexp(`(?i)not[ _]?(?:yet )?implemented|unimplemented|\btodo\b *(?:[!(:"']|$)|implement me|` +
		`to be implemented|\bstub["']`)
	byDesign   = text.Regexp(`(?i)subclass|overrid|abstract|derived|must (?:be )?implement|support|platform|deprecated`)
	unfinished = text.Regexp(`(?i)\b(?:todo|fixme|placeholder|stub|for now|not (?:yet )?implemented|` +
		`implement (?:me|this|later))\b`)
	abstract = text.Regexp(`(?i:abstract|\btrait\b|interface|protocol|mixin)|\b(?:ABC|ABCMeta)\b|\bBase|Base\b|` +
		`@overload|` +
		`\.overload|@hookspec|singledispatch`)
	double = text.Regexp(`(?i:mock|fake|stub|dummy|no_?op|unimplemented|unsupported)|\bNull|\b[Nn]op`)
	hook   = text.Regexp(`^_*(?:on|before|after|pre|post|will|did|visit)(?:_|[A-Z])|(?i:hook|callback|listener|` +
		`^_*(?:init|main|constructor|setup|teardown|close|flush|drop|dispose|cleanup|enter|exit|_)_*$)`)
	onePlatform = text.Regexp(`_(?:windows|darwin|linux|unix|js|wasm|plan9|other|\w*bsd)\.go$|\.pyi$|\.d\.[cm]?ts$`)
	zeroValue   = text.Regexp(`^(?:return)?(?:nil|null|None|undefined|(?i:false)|[Tt]rue|0(?:\.0)?|Ok|Default::default|` +
		`(?:Vec|String)::new|vec!|[\[\]{}()"',;])*$`)
	wantsStub = text.Regexp(`(?i)\b(?:add|create|write|with|as|leave)\b(?: \w+){0,3} ` +
		`(?:stubs?|placeholders?|skeleton|no-?op)\b|\bscaffold|\bstub out|\b(?:abstract|base) class`)
	wantsError = text.Regexp(`(?i)err|raise|throw|panic|fail|abort|fatal|\bdie|deprecat|remov|reject|unreach|assert`)
	className  = text.Regexp(`\bclass +(\w+)`)
)

// placeholders doubts a new or changed function that only stands in for the real one.
func (in surroundings) placeholders(s *source, f lexer.Function) (found []work.Doubt) {
	owner, annotations := s.Owner(f), s.Annotations(f.At)
	head := s.Written(s.LineAt(f.At))
	if s.Syntax == lexer.Go {
		owner = s.Code[s.Starts[s.LineAt(f.At)]:f.At]
	}
	class, _, _ := strings.Cut(owner, "(") // a class that is derived from a base has to do the work
	class, _, _ = strings.Cut(class, " extends ")
	if abstract().MatchString(class+annotations) || double().MatchString(s.Path+" "+owner+" "+f.Name) ||
		strings.Contains(owner, "ABC") || strings.Contains(owner, "Protocol") || strings.Contains(head, "virtual ") ||
		onePlatform().MatchString(s.Path) || strings.Contains(s.Code, "//go:build") ||
		strings.Contains(annotations, "cfg(") {
		return nil
	}
	add := func(at int, sure bool, sentence string) {
		kind := work.DoubtUnsure
		if sure && !wantsStub().MatchString(in.task) {
			kind = work.DoubtPlaceholder
		}
		if !in.isBase(owner) {
			found = append(found, s.doubt(at, kind, f.Name+sentence))
		}
	}
	notes := s.CommentsIn(f.Body)
	for _, m := range lexer.Find(givesUp, s.Code, f.Body) {
		said := s.Bare[m[0]:m[1]]
		if strings.HasSuffix(strings.TrimSpace(said), "(") {
			said = s.Bare[m[0]:min(s.Closer(m[0]+strings.LastIndexByte(said, '(')), f.Body.To)]
		}
		always := len(s.Heads(m[0], s.LineAt(f.Body.From-1)+1)) == 0
		isOnly := always && s.IsEmpty(lexer.Span{From: f.Body.From, To: m[0]})
		if notWritten().MatchString(said) && !byDesign().MatchString(said+notes) &&
			(isOnly || !in.hadLine[s.Written(s.LineAt(m[0]))]) {
			isCertain := always && !strings.Contains(f.Body.Of(s.Code), "if")
			add(m[0], isOnly || isCertain || strings.HasPrefix(said, "todo!"), " says that it is not implemented")
		} else if isOnly && isPlain(s, f) && in.names(f.Name) && !wantsError().MatchString(in.task+" "+f.Name) {
			add(m[0], true, " only fails")
		}
	}
	isEmpty := s.IsEmpty(f.Body)
	if len(found) > 0 || !isEmpty && !zeroValue().MatchString(squeeze(f.Body.Of(s.Bare))) {
		return found
	}
	isPlain := isPlain(s, f)
	switch {
	case unfinished().MatchString(notes):
		add(f.At, true, " has a placeholder for a body")
	case hook().MatchString(f.Name), annotations != "" && s.Syntax != lexer.Rust:
	case isEmpty && in.names(f.Name):
		add(f.At, isPlain || s.Syntax == lexer.Python || notes == "", " does nothing")
	case isEmpty && isPlain:
		add(f.At, s.Syntax == lexer.Python || notes == "" && takesInput(s, f), " does nothing")
	case isPlain && takesInput(s, f):
		add(f.At, in.names(f.Name), " ignores its arguments and returns a constant")
	}
	return found
}

// names reports whether the task speaks of a function, or of the test that is named after it.
func (in surroundings) names(function string) bool {
	plain := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "") }
	return slices.ContainsFunc(word().FindAllString(in.task, -1), func(w string) bool {
		return plain(w) == plain(function) || plain(w) == "test"+plain(function) && len(w) > len("tests")
	})
}

var receiver = text.Regexp(`^\s*&?(?:mut )?(?:self|cls)\b,?`)

func takesInput(s *source, f lexer.Function) bool {
	return strings.TrimSpace(receiver().ReplaceAllString(f.Params.Of(s.Code), "")) != ""
}

// isBase reports whether other classes are derived from the one with this head.
func (in surroundings) isBase(owner string) bool {
	m := className().FindStringSubmatch(owner)
	return m != nil && slices.ContainsFunc(in.search(m[1]), func(s *source) bool { return inherits(s, m[1]) })
}
