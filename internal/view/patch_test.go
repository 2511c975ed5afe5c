package view

import (
	"strings"
	"testing"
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
