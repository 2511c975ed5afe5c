package render

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

// syntax is as much of a language as shows in one line of a hunk, which may
// begin anywhere in its file. chroma's own lexers would know little more there,
// and importing them slows every start of ralph.
type syntax struct {
	extensions string
	lexer      func() chroma.Lexer
}

const (
	slashComment = `//.*|/\*.*?(?:\*/|$)`
	hashComment  = `(?<!\S)#.*`
	literal      = `"(?:[^"\\]|\\.)*"|\B'(?:[^'\\]|\\.)*'\B|` + "`[^`]*`" + `|\d[\w.]*`
	plainText    = `(?:\w+|.)[^\w"'\x60/#-]*` // up to where another token could start
	controlFlow  = "if else for while return break continue true false "
)

var syntaxes = []*syntax{
	newSyntax(".go", slashComment,
		"case chan const default defer func go import interface map nil package range select struct switch type var"),
	newSyntax(".js .jsx .mjs .cjs .ts .tsx", slashComment,
		`async await case catch class const default export extends finally from function import in interface let new
		null of switch this throw try type typeof undefined var yield`),
	newSyntax(".rs", slashComment,
		"as async await const dyn enum fn impl in let loop match mod move mut pub self static struct trait type "+
			"unsafe use where"),
	newSyntax(".c .h .cc .cpp .hpp .cs .java .kt .scala .swift .php .dart .zig", slashComment,
		`case catch class const default do enum extends final fn fun func function import include interface let
		namespace new null override package private protected public static struct switch template this throw try
		typedef using val var void`),
	newSyntax(".py .pyi", hashComment,
		`False None True and as assert async await class def del elif except finally from import in is lambda not or
		pass raise try with yield`),
	newSyntax(".rb .ex .exs", hashComment,
		"begin case class def defmodule defp do elsif end ensure fn module nil require rescue self unless when yield"),
	newSyntax(".sh .bash .zsh", hashComment, "case do done elif esac exit export fi function in local then until"),
	newSyntax(".sql .lua", `--.*`,
		`AND AS BY CREATE DELETE FROM INSERT INTO JOIN NOT NULL ON OR ORDER SELECT SET TABLE UPDATE VALUES WHERE
		do elseif end function local nil then`),
	newSyntax(".json .toml .yaml .yml", hashComment, "null"),
}

func newSyntax(extensions, comment, keywords string) *syntax {
	rules := func() chroma.Rules {
		return chroma.Rules{"root": {
			{Pattern: comment, Type: chroma.Comment},
			{Pattern: literal, Type: chroma.Literal},
			{Pattern: chroma.Words(``, `\b`, strings.Fields(controlFlow+keywords)...), Type: chroma.Keyword},
			{Pattern: plainText, Type: chroma.Text},
		}}
	}
	return &syntax{extensions, sync.OnceValue(func() chroma.Lexer {
		return chroma.Coalesce(chroma.MustNewLexer(&chroma.Config{}, rules))
	})}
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

var tokenKinds = map[chroma.TokenType]string{
	chroma.Comment: "comment", chroma.Literal: "literal", chroma.Keyword: "keyword",
}

// cut splits a line into tokens. With no language, the line is one.
func (s *syntax) cut(line string) (tokens []Token) {
	if s == nil || line == "" || len(line) > 1000 {
		return []Token{{Text: line}}
	}
	found, err := chroma.Tokenise(s.lexer(), nil, line)
	if err != nil {
		return []Token{{Text: line}}
	}
	for _, token := range found {
		tokens = append(tokens, Token{tokenKinds[token.Type], token.Value})
	}
	return tokens
}

var tokenStyles = map[string]Style{"comment": Dim, "literal": italic, "keyword": Bold}

// highlight paints a line of a hunk. Tokens differ by weight and slant, so that
// colour is left to say whether the line comes or goes.
func (s *Stream) highlight(language *syntax, base Style, line string) string {
	if !s.Colour {
		return line
	}
	tokens := language.cut(line[1:])
	if tokens[0].Kind != "" {
		tokens = slices.Insert(tokens, 0, Token{})
	}
	tokens[0].Text = line[:1] + tokens[0].Text
	var b strings.Builder
	for _, token := range tokens {
		both := base + ";" + tokenStyles[token.Kind]
		b.WriteString(s.Paint(Style(strings.Trim(string(both), ";")), token.Text))
	}
	return b.String()
}
