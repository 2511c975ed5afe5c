//go:build screenshots

package e2e

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ralph/e2e/rig"
)

// pictures each take their screenshots of the staged build, and leave it as it is.
var pictures []func(*project, *rig.Browser)

// TestScreenshots makes the pictures in docs/images.
func TestScreenshots(t *testing.T) {
	p, browser := stageShowcase(t), rig.StartBrowser(t)
	for _, take := range pictures {
		take(p, browser)
	}
}

// stageShowcase starts the build in testdata/showcase, and returns when T6 and
// T10 are in mid-turn, T8 waits for approval and T9 for an answer.
func stageShowcase(t *testing.T) *project {
	fixture := func(name string) string {
		data, err := os.ReadFile(filepath.Join("testdata", "showcase", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	p := newProject(t, files{
		"PLAN.md": fixture("PLAN.md"), "go.mod": "module snip\n\ngo 1.26\n",
		"README.md": "# snip\n\nA link shortener.\n", "main.go": "package main\n\nfunc main() {}\n",
		".ralph/config.toml": "verify = [\"go test ./...\"]\nmax_parallel_turns = 4\n" +
			scriptedConfig + "format = \"claude\"\n",
	})
	p.sh("mv ../repo ../snip")
	p.dir = filepath.Join(filepath.Dir(p.dir), "snip")
	p.agent(fixture("agent.sh"))
	p.start("build", "--wait")
	p.reaches("T8", "blocked/approval/gate")
	p.reaches("T9", "blocked/manual/question")
	p.held("T6", "T10")
	return p
}

// savePicture writes what the browser shows to docs/images/NAME.png, in its 256
// commonest colours, which takes a third of the room.
func savePicture(t *testing.T, browser *rig.Browser, name string) {
	t.Helper()
	shot, err := png.Decode(bytes.NewReader(browser.Screenshot()))
	if err != nil {
		t.Fatal(err)
	}
	counts := map[color.RGBA]int{}
	for y := range shot.Bounds().Dy() {
		for x := range shot.Bounds().Dx() {
			counts[color.RGBAModel.Convert(shot.At(x, y)).(color.RGBA)]++
		}
	}
	commonest := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Compare(counts[b], counts[a])
	})
	var palette color.Palette
	for i, c := range commonest {
		if len(palette) < 256 && (i < 48 || !near(c, palette.Convert(c).(color.RGBA))) {
			palette = append(palette, c)
		}
	}
	small := image.NewPaletted(shot.Bounds(), palette)
	draw.Draw(small, shot.Bounds(), shot, image.Point{}, draw.Src)

	var file bytes.Buffer
	dir := filepath.Join(rig.Root(t), "docs", "images")
	err = cmp.Or((&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, small),
		os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, name+".png"), file.Bytes(), 0o644))
	if err != nil {
		t.Fatal(err)
	}
}

// near keeps the many greys at the edges of text from crowding out rare hues.
func near(a, b color.RGBA) bool {
	apart := func(x, y uint8) uint8 { return max(x, y) - min(x, y) }
	return max(apart(a.R, b.R), apart(a.G, b.G), apart(a.B, b.B)) < 9
}
