package render

import (
	"slices"
	"strings"
	"testing"

	"ralph/internal/git"
)

func TestPatchPaintsLinesByTheirPlaceAndRevealsControls(t *testing.T) {
	var got strings.Builder
	err := Patch(&Stream{Colour: true, to: &got}, "diff --git a/a.go b/a.go\n--- a/a.go\n@@ -1,2 +1,2 @@\n"+
		"--- gone\n+return \"if\" // for\ndiff --git a/b b/b\n@@ -1 +1 @@\n x\x1b[2J\u202e\r\n")

	want := `<1>diff --git a/a.go b/a.go</>
<2>--- a/a.go</>
<36>@@ -1,2 +1,2 @@</>
<31>--- gone</>
<32>+</><32;1>return</><32> </><32;3>"if"</><32> </><32;2>// for</>
<1>diff --git a/b b/b</>
<36>@@ -1 +1 @@</>
 x^[[2J<U+202E>^M
`
	want = strings.NewReplacer("</>", "\x1b[0m", "<U+202E>", "<U+202E>", "<", "\x1b[", ">", "m").Replace(want)
	if err != nil || got.String() != want {
		t.Errorf("got %q, %v\nwant %q", got.String(), err, want)
	}
}

func TestTokens(t *testing.T) {
	for _, c := range []struct{ file, line, want string }{
		{"a.go", "format(x1, 0x1f) /* if */ nil", "format(x1, literal<0x1f>) comment</* if */> keyword<nil>"},
		{"a.sh", "echo $# 'é' # done", "echo $# literal<'é'> comment<# done>"},
		{"a.rs", "fn f<'a>(s: &'a str)", "keyword<fn> f<'a>(s: &'a str)"},
		{"a.py", `is "open`, `keyword<is> "open`},
		{"a.sql", "DELETE -- all", "keyword<DELETE> comment<-- all>"},
		{"a.txt", "if 1", "if 1"},
		{"a.go", "", ""},
	} {
		got := ""
		for _, token := range syntaxOf(c.file).cut(c.line) {
			if token.Kind != "" {
				token.Text = token.Kind + "<" + token.Text + ">"
			}
			got += token.Text
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.file, got, c.want)
		}
	}
}

func TestEachHunkNumbersItsLinesFromItsHeading(t *testing.T) {
	const patch = "diff --git a/a b/a\n@@ -7,2 +9 @@ a +1\n-gone\n same\n@@ -20,0 +21,1 @@\n+new\n"
	var got [][2]int
	for _, line := range Files([]git.FileStat{{}}, patch, false)[0].Lines {
		got = append(got, [2]int{line.Old, line.New})
	}
	if want := [][2]int{{}, {7, 0}, {8, 9}, {}, {0, 21}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
