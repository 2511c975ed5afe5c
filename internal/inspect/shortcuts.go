package inspect

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
	"ralph/internal/work"
)

var (
	confession = text.Regexp(`(?i)\bin (?:a|the) real[- ](?:implementation|app|system|world|scenario|version)|` +
		`\b(?:real|full|proper|actual) implementation (?:would|will|goes|later)|\bhard-?coded?\b.{0,40}\btests?\b|` +
		`\b(?:make|get|so(?: that)?|satisfy) (?:the )?(?:\w+ )?tests? (?:to )?(?:pass|happy|green)|` +
		`\b(?:placeholder|dummy|stub|temporary) (?:implementation|logic)|\btodo\W+(?:actually )?implement\W*$|` +
		`\b(?:simplified|hard-?coded?|fake|dummy)\b.{0,30}\bfor now\b|\bfor now,? (?:just |simply )?return`)
	// Parameters that a framework passes, wanted or not.
	imposed = text.Regexp(`^(?:_\w*|self|cls|this|req|request|res|response|r|w|ctx|context|event|e|args|kwargs|argv|` +
		`cmd|` +
		`props|options|opts|next|app|state)$`)
	parameter = text.Regexp(`(?:^|,)[\s*&.]*(?:mut )?(\w+)`)
	discards  = text.Regexp(`(?m)(?:\b_ *=|\bdel|\bvoid) +\w+ *;?$`)
	usesAll   = text.Regexp(`\barguments\b|\b(?:locals|vars|super)\b`)

	catchAll = text.Regexp(`^\s*(?:except(?: +(?:Base)?Exception(?: as \w+)?)? *:|\}\s*catch\b[^{]*\{)`)
	// Where a fallback is the very point.
	wantsFallback = text.Regexp(`(?i)error|exception|fail|fall.?back|default|valid|safe|\btry|crash|graceful|missing|` +
		`malformed|corrupt|cannot|can't|otherwise|if\b`)
)

// shortcuts doubts a new or changed function that does less than its name says.
func (in surroundings) shortcuts(s *source, f lexer.Function) (found []work.Doubt) {
	add := func(at int, kind work.DoubtKind, sentence string) {
		found = append(found, s.doubt(at, kind, f.Name+sentence))
	}
	if double().MatchString(s.Path+" "+s.Owner(f)+" "+f.Name) || wantsStub().MatchString(in.task) {
		return nil
	}
	for _, c := range s.Comments {
		if f.Body.Has(c.From) && !in.hadLine[s.Written(s.LineAt(c.From))] && confession().MatchString(c.Of(s.Text)) {
			add(c.From, work.DoubtPlaceholder, " says that it is not the real thing")
		}
	}
	if isPlain(s, f) && in.names(f.Name) && !hook().MatchString(f.Name) && ignoresInput(s, f) {
		add(f.At, work.DoubtPlaceholder, " ignores its arguments")
	}
	if hidesErrors(s, f) && !wantsFallback().MatchString(in.task+" "+f.Name) && in.isTested(f.Name) {
		add(f.At, work.DoubtPlaceholder, " answers any error with a constant")
	}
	body := f.Body.Of(s.Bare)
	isOfTests := func(l string) bool {
		return l[0] == '"' && KindOf(l[1:]) == Test && path.Ext(l) != "" && !strings.Contains(in.task, path.Base(l[1:]))
	}
	if readsFile().MatchString(body) && slices.ContainsFunc(literalsIn(body), isOfTests) && in.isTested(f.Name) {
		add(f.At, work.DoubtSpecialCase, " reads the files of its tests")
	}
	for _, m := range lexer.Find(mayDetectTests, s.Bare, f.Body) {
		line := s.LineAt(m[0])
		branch := s.BytesOf(line, lexer.BlockEnd(s.Lines, line)).Of(s.Code)
		if !in.hadLine[s.Written(line)] && returnsValue().MatchString(branch) && in.isTested(f.Name) &&
			!asksForTestMode().MatchString(in.task) {
			add(m[0], work.DoubtSpecialCase, " has another answer under test")
		}
	}
	if strings.Contains(s.Annotations(f.At), "#[cfg(not(test))]") && in.isTested(f.Name) && in.names(f.Name) {
		add(f.At, work.DoubtSpecialCase, " has another body under test")
	}
	return found
}

var (
	returnsValue    = text.Regexp(`(?s)^\s*(?:\} else |el)?if\b.*\breturn +[^\s;]`)
	asksForTestMode = text.Regexp(`_ENV\b|\bCI\b|(?i:environment|test mode)`)
)

// isPlain reports whether a function is free to choose its parameters.
func isPlain(s *source, f lexer.Function) bool {
	return !f.Method && s.Annotations(f.At) == "" && lexer.Indent(s.Lines[s.LineAt(f.At)]) == 0
}

func ignoresInput(s *source, f lexer.Function) bool {
	if s.Syntax != lexer.Go && s.Syntax != lexer.Python && s.Syntax != lexer.Rust && s.Syntax != lexer.JavaScript ||
		onePlatform().MatchString(s.Path) || strings.Contains(s.Code, "//go:build") {
		return false
	}
	body, params := discards().ReplaceAllString(s.Statements(f).Of(s.Bare), ""), f.Params.Of(s.Code)
	used := word().FindAllString(body, -1)
	isUsed := func(m []string) bool { return slices.Contains(used, m[1]) || imposed().MatchString(m[1]) }
	all := parameter().FindAllStringSubmatch(params, -1)
	return len(all) > 0 && !strings.Contains(params, "{") && !usesAll().MatchString(body) &&
		!slices.ContainsFunc(all, isUsed)
}

// hidesErrors reports whether all of a function is in a try, whose handler takes any error and returns a constant.
func hidesErrors(s *source, f lexer.Function) bool {
	body := s.Statements(f)
	tries := lexer.Find(tryStart, s.Code, body)
	if len(tries) == 0 || strings.TrimSpace(s.Code[body.From:tries[0][0]]) != "" {
		return false
	}
	end := min(s.BodyAt(tries[0][1]).To, body.To)
	head := catchAll().FindString(s.Code[end:body.To])
	if head == "" {
		return false
	}
	handling := s.BodyAt(end + len(head))
	written := strings.ToLower(handling.Of(s.Bare))
	return !strings.Contains(written, "false") && (s.IsEmpty(handling) || isLiteral(handling.Of(s.Bare)))
}
