package text

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestStrings(t *testing.T) {
	const lines = "first line\nsecond line\nthird line\n"
	keys := []string{"manual", "approval", "max_attempts", "model", "T4", "T5"}
	for _, c := range []struct{ name, got, want string }{
		{"colour", Clean("\x1b[1;31mred\x1b[0m"), "red"},
		{"title", Clean("a\x1b]0;title\x07b"), "ab"},
		{"link", Clean("\x1b]8;;http://x\x1b\\label\x1b]8;;\x1b\\"), "label"},
		{"unterminated string", Clean("a\x1bPjunk\nb"), "a\nb"},
		{"charset and reset", Clean("\x1b(Ba\x1bcb\x1b"), "ab"},
		{"C1", Clean("a\u009b2Jb\u009d0;t\u009cc"), "abc"},
		{"controls", Clean("a\r\n\tb\x00\x08\x7f"), "a\n\tb"},
		{"bidi", Clean("a\u202eb\u2066c"), "abc"},
		{"invalid UTF-8", Clean("é\xff日"), "é\ufffd日"},

		{"folded", Line(" a\n\tb  c\n", 20), "a b c"},
		{"exact fit", Line("日本語", 3), "日本語"},
		{"cut", Line("日本語です", 3), "日本…"},
		{"no limit", Line("a b", 0), "a b"},

		{"short head", Head(lines, 99), lines},
		{"head by line", Head(lines, 30), "first line\nsecond line\n[…]"},
		{"head by rune", Head("日本語日本語", 13), "日本\n[…]"},
		{"tail by line", Tail(lines, 30), "[…]\nsecond line\nthird line\n"},
		{"tail by rune", Tail("日本語日本語\n", 14), "[…]\n本語\n"},

		{"one", Count(1, "task"), "1 task"},
		{"none", Count(0, "key"), "0 keys"},
		{"boxes", Count(2, "box"), "2 boxes"},
		{"retries", Count(3, "retry"), "3 retries"},

		{"bare", Quote("go", "test", "-run=X", "./..."), "go test -run=X ./..."},
		{"quoted", Quote("a=b", "", "it's $HOME"), `'a=b' '' 'it'\''s $HOME'`},

		{"missing letter", Nearest("mnual", keys), "manual"},
		{"swap", Nearest("mdoel", keys), "model"},
		{"case", Nearest("t5", keys), "T5"},
		{"tie", Nearest("T9", keys), "T4"},
		{"far", Nearest("colour", keys), ""},
		{"nothing shared", Nearest("x", []string{"y"}), ""},
		{"suggestion", Suggest("mdoel", keys), " (did you mean model?)"},
		{"alternatives", Or("a", "b", "c"), "a, b or c"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}

func TestDecodeFollowsTheByteOrderMark(t *testing.T) {
	for _, data := range []string{
		"aé!", "\xef\xbb\xbfaé!", "\xff\xfea\x00\xe9\x00!\x00", "\xfe\xff\x00a\x00\xe9\x00!",
	} {
		got, enc := Decode([]byte(data))
		if back := string(enc.Encode(got)); got != "aé!" || back != data {
			t.Errorf("%q reads as %q, and is written as %q", data, got, back)
		}
	}
}

func TestWhatIsNotTextIsKeptAndRefused(t *testing.T) {
	for data, want := range map[string]string{
		"a\x00b\x00":                    "f:1: this line holds a NUL",
		"\x00a\x00b":                    "f:1: this line holds a NUL",
		"\xff\xfe\x00\x00a\x00\x00\x00": "f:1: this line holds a NUL", // UTF-32
		"\ufffd\r\nb\rcaf\xe9":          "f:3: this is not UTF-8",
		"\xef\xbb\xbfa\ncaf\xe9":        "f:2: this is not UTF-8",
	} {
		got, enc := Decode([]byte(data))
		if err := Check("f", got); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", data, err, want)
		}
		if back := string(enc.Encode(got)); back != data {
			t.Errorf("%q is written as %q", data, back)
		}
	}
}

func FuzzCleanAndCut(f *testing.F) {
	f.Add("a\x1b[31mé\xff\r\n日本\x1b]0;x", 8)
	f.Add("", -1)
	f.Add("one\ntwo\n", 0)
	f.Fuzz(func(t *testing.T, s string, size int) {
		s = Clean(s)
		unsafe := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if !utf8.ValidString(s) || strings.ContainsFunc(s, unsafe) {
			t.Fatalf("Clean left %q", s)
		}
		for _, cut := range []string{Head(s, size), Tail(s, size)} {
			if len(cut) > max(size, 0) || !utf8.ValidString(cut) {
				t.Fatalf("%q cut to %d bytes is %q", s, size, cut)
			}
		}
	})
}

func TestUnquoteUndoesQuote(t *testing.T) {
	argv := []string{"ralph", "", "a b", "it's", "'", `\'`, "x\ny", "$(z) ''"}
	if got := Unquote(Quote(argv...)); !slices.Equal(got, argv) {
		t.Errorf("got %q, want %q", got, argv)
	}
}
