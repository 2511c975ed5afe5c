package view

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// syntax is as much of a language as shows in one line of a hunk, which may
// begin anywhere in its file. A library of full lexers would know little more
// there, and loading one slows every start of ralph.
type syntax struct {
	extensions, comment, keywords string

	once   sync.Once
	tokens *regexp.Regexp // its groups are a comment, a literal and a keyword
}

const (
	slashComment = `//.*|/\*.*?(?:\*/|$)`
	hashComment  = `(?:^|\s)#.*`
	literal      = `"(?:[^"\\]|\\.)*"|\B'(?:[^'\\]|\\.)*'\B|` + "`[^`]*`" + `|\b\d[\w.]*`
	controlFlow  = "if else for while return break continue true false "
)

var syntaxes = []*syntax{
	{extensions: ".go", comment: slashComment, keywords: "case chan const default defer func go import interface map nil package range select struct switch type var"},
	{extensions: ".js .jsx .mjs .cjs .ts .tsx", comment: slashComment, keywords: "async await case catch class const default export extends finally from function import in interface let new null of switch this throw try type typeof undefined var yield"},
	{extensions: ".rs", comment: slashComment, keywords: "as async await const dyn enum fn impl in let loop match mod move mut pub self static struct trait type unsafe use where"},
	{extensions: ".c .h .cc .cpp .hpp .cs .java .kt .scala .swift .php .dart .zig", comment: slashComment, keywords: "case catch class const default do enum extends final fn fun func function import include interface let namespace new null override package private protected public static struct switch template this throw try typedef using val var void"},
	{extensions: ".py .pyi", comment: hashComment, keywords: "False None True and as assert async await class def del elif except finally from import in is lambda not or pass raise try with yield"},
	{extensions: ".rb .ex .exs", comment: hashComment, keywords: "begin case class def defmodule defp do elsif end ensure fn module nil require rescue self unless when yield"},
	{extensions: ".sh .bash .zsh", comment: hashComment, keywords: "case do done elif esac exit export fi function in local then until"},
	{extensions: ".sql .lua", comment: `--.*`, keywords: "AND AS BY CREATE DELETE FROM INSERT INTO JOIN NOT NULL ON OR ORDER SELECT SET TABLE UPDATE VALUES WHERE do elseif end function local nil then"},
	{extensions: ".json .toml .yaml .yml", comment: hashComment, keywords: "null"},
}

// syntaxOf returns the language of the file that a "diff --git" line ends with, or nil.
func syntaxOf(header string) *syntax {
	extension := path.Ext(strings.TrimSuffix(header, `"`))
	for _, s := range syntaxes {
		if slices.Contains(strings.Fields(s.extensions), extension) {
			return s
		}
	}
	return nil
}

// Token is a stretch of a line.
type Token struct {
	Kind string `json:"kind,omitempty"` // comment, literal or keyword
	Text string `json:"text"`
}

// cut splits a line into tokens. With no language, the line is one.
func (s *syntax) cut(line string) (tokens []Token) {
	if s == nil || len(line) > 1000 {
		return []Token{{Text: line}}
	}
	s.once.Do(func() {
		keywords := strings.ReplaceAll(controlFlow+s.keywords, " ", "|")
		s.tokens = regexp.MustCompile(`(` + s.comment + `)|(` + literal + `)|\b(` + keywords + `)\b`)
	})
	done := 0
	for _, match := range s.tokens.FindAllStringSubmatchIndex(line, -1) {
		kind := "keyword"
		if match[2] >= 0 {
			kind = "comment"
		} else if match[4] >= 0 {
			kind = "literal"
		}
		tokens = append(tokens, Token{Text: line[done:match[0]]}, Token{kind, line[match[0]:match[1]]})
		done = match[1]
	}
	return append(tokens, Token{Text: line[done:]})
}

// highlight paints a line of a hunk. Tokens differ by weight and slant, so that
// colour is left to say whether the line comes or goes.
func (s *Stream) highlight(language *syntax, base Style, line string) string {
	if !s.Colour {
		return line
	}
	tokens := language.cut(line[1:])
	tokens[0].Text = line[:1] + tokens[0].Text
	var b strings.Builder
	for _, token := range tokens {
		st := base
		if token.Kind != "" {
			st = base.with(map[string]Style{"comment": Dim, "literal": italic, "keyword": Bold}[token.Kind])
		}
		b.WriteString(s.Paint(st, token.Text))
	}
	return b.String()
}
