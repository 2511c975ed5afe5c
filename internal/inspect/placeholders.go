package inspect

import (
	"slices"
	"strings"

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
	zeroValue   = text.Regexp(`^(?:return)?(?:nil|null|None|undefined|[Ff]alse|[Tt]rue|0(?:\.0)?|Ok|Default::default|` +
		`(?:Vec|String)::new|vec!|[\[\]{}()"',;])*$`)
	wantsStub = text.Regexp(`(?i)\b(?:add|create|write|with|as|leave)\b(?: \w+){0,3} ` +
		`(?:stubs?|placeholders?|skeleton|no-?op)\b|\bscaffold|\bstub out|\b(?:abstract|base) class`)
	className = text.Regexp(`\bclass +(\w+)`)
)

// placeholders doubts a new or changed function that only stands in for the real one.
func (in surroundings) placeholders(s *source, f function, had map[string]bool) (found []work.Doubt) {
	owner, annotations := s.owner(f), s.annotations(f.at)
	head := s.written(s.lineAt(f.at))
	if s.syntax == golang {
		owner = s.code[s.starts[s.lineAt(f.at)]:f.at]
	}
	class, _, _ := strings.Cut(owner, "(") // a class that is derived from a base has to do the work
	class, _, _ = strings.Cut(class, " extends ")
	if abstract().MatchString(class+annotations) || double().MatchString(s.path+" "+owner+" "+f.name) ||
		strings.Contains(owner, "ABC") || strings.Contains(owner, "Protocol") || strings.Contains(head, "virtual ") ||
		onePlatform().MatchString(s.path) || strings.Contains(s.code, "//go:build") ||
		strings.Contains(annotations, "cfg(") {
		return nil
	}
	add := func(at int, sure bool, sentence string) {
		kind := work.DoubtUnsure
		if sure && !wantsStub().MatchString(in.task) {
			kind = work.DoubtPlaceholder
		}
		if !in.isBase(owner) {
			found = append(found, s.doubt(at, kind, f.name+sentence))
		}
	}
	notes := s.commentsIn(f.body)
	for _, m := range find(givesUp, s.code, f.body) {
		said := s.bare[m[0]:m[1]]
		if strings.HasSuffix(strings.TrimSpace(said), "(") {
			said = s.bare[m[0]:min(s.closer(m[0]+strings.LastIndexByte(said, '(')), f.body.to)]
		}
		always := len(s.heads(m[0], s.lineAt(f.body.from-1)+1)) == 0
		isOnly := always && s.isEmpty(span{f.body.from, m[0]})
		if notWritten().MatchString(said) && !byDesign().MatchString(said+notes) &&
			(isOnly || !had[s.written(s.lineAt(m[0]))]) {
			add(m[0], isOnly || strings.HasPrefix(said, "todo!") || always && !strings.Contains(f.body.of(s.code), "if"),
				" says that it is not implemented")
		}
	}
	isEmpty := s.isEmpty(f.body)
	if len(found) > 0 || !isEmpty && !zeroValue().MatchString(squeeze(f.body.of(s.bare))) {
		return found
	}
	isPlain := !f.method && annotations == "" && indent(s.lines[s.lineAt(f.at)]) == 0
	switch {
	case unfinished().MatchString(notes):
		add(f.at, true, " has a placeholder for a body")
	case hook().MatchString(f.name), annotations != "" && s.syntax != rust:
	case isEmpty && in.names(f):
		add(f.at, isPlain || s.syntax == python || notes == "", " does nothing")
	case isEmpty && isPlain:
		add(f.at, s.syntax == python || notes == "" && takesInput(s, f), " does nothing")
	case isPlain && takesInput(s, f):
		add(f.at, in.names(f), " ignores its arguments and returns a constant")
	}
	return found
}

// names reports whether the task speaks of a function.
func (in surroundings) names(f function) bool {
	return slices.Contains(word().FindAllString(strings.ToLower(in.task), -1), strings.ToLower(f.name))
}

var receiver = text.Regexp(`^\s*&?(?:mut )?(?:self|cls)\b,?`)

func takesInput(s *source, f function) bool {
	return strings.TrimSpace(receiver().ReplaceAllString(f.params.of(s.code), "")) != ""
}

// isBase reports whether other classes are derived from the one with this head.
func (in surroundings) isBase(owner string) bool {
	m := className().FindStringSubmatch(owner)
	return m != nil && slices.ContainsFunc(in.search(m[1]), func(s *source) bool { return inherits(s, m[1]) })
}
