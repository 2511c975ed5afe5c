package viz

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"ralph/internal/core"
	"ralph/internal/status"
)

// reading is what someone who knows only the key gets from a picture.
type reading struct {
	layer       map[string]int
	mark        map[string]rune
	drawn, said map[string][]string // needs, by task
}

var (
	pictureLine = regexp.MustCompile(`^[ 0-9─│├┤┼┴╭╮╰╯<>●○■]*`)
	taskID      = regexp.MustCompile(`T\d+`)
)

// read follows each line down the picture, carrying the tasks that have fed it.
func read(t *testing.T, picture string) reading {
	t.Helper()
	r := reading{map[string]int{}, map[string]rune{}, map[string][]string{}, map[string][]string{}}
	above, task, layer := map[int][]string{}, "", 0
	_, body, _ := strings.Cut(picture, "\n\n")
	body, _, _ = strings.Cut(body, "\nNumbers")
	for line := range strings.Lines(body) {
		drawing := pictureLine.FindString(line)
		cells, ids := []rune(drawing+" "), taskID.FindAllString(line, -1)
		if n, err := strconv.Atoi(strings.SplitN(strings.TrimSpace(line), " ", 2)[0]); err == nil {
			layer = n
		}
		is := func(x int, set string) bool { return x >= 0 && x < len(cells) && strings.ContainsRune(set, cells[x]) }
		// joined returns the lanes that a level line meets, going one way from x.
		joined := func(x, step int) (lanes []int) {
			for x += step; is(x, "─<>│┼┴"); x += step {
				if is(x, "┼┴") {
					lanes = append(lanes, x)
				}
			}
			if !is(x, map[int]string{-1: "├╰", 1: "┤╯╮"}[step]) {
				t.Fatalf("a line ends nowhere in %q:\n%s", line, picture)
			}
			return append(lanes, x)
		}
		below := map[int][]string{}
		for x := range cells {
			if is(x, "│├┤┼┴╰╯") && above[x] == nil {
				t.Fatalf("a line comes from nowhere in %q:\n%s", line, picture)
			}
			if is(x, "│├┤┼") {
				below[x] = above[x]
			}
			if is(x, "╭") {
				below[x] = above[joined(x, 1)[0]]
			}
		}
		for x := range above {
			if !is(x, "│├┤┼┴╰╯●○■") {
				t.Fatalf("a line breaks off above %q:\n%s", line, picture)
			}
		}
		if x := slices.IndexFunc(cells, func(c rune) bool { return strings.ContainsRune("●○■", c) }); x >= 0 {
			task, ids = ids[0], ids[1:]
			r.layer[task], r.mark[task] = layer, cells[x]
			inputs, out := []int{x}, x
			if is(x-1, ">") {
				inputs = append(inputs, joined(x, -1)...)
			}
			if is(x+1, "<") {
				inputs = append(inputs, joined(x, 1)...)
			} else if is(x+1, "─") {
				out = joined(x, 1)[0]
			}
			for _, in := range inputs {
				r.drawn[task] = append(r.drawn[task], above[in]...)
			}
			if is(x, "●") {
				below[out] = append(slices.Clone(below[out]), task)
			}
		}
		r.said[task], above = append(r.said[task], ids...), below
	}
	if len(above) > 0 {
		t.Fatalf("a line runs off the end:\n%s", picture)
	}
	return r
}

// randomPlan has chains, shared needs and far edges, in no particular order.
func randomPlan(rng *rand.Rand, size int) status.Status {
	reach, most, finished := 1+rng.IntN(size), 1+rng.IntN(6), rng.IntN(size)*rng.IntN(2)
	lines := make([]string, size)
	var needs []string
	for i := range lines {
		if rng.IntN(3) > 0 { // or else the same as the task before
			set := map[string]bool{}
			for range min(i, rng.IntN(most+1)) {
				set[fmt.Sprint("T", i-rng.IntN(min(i, reach)))] = true
			}
			needs = slices.Sorted(maps.Keys(set))
		}
		lines[i] = fmt.Sprint("T", i+1, " ", strings.Join(needs, " "))
		if i < finished || rng.IntN(20) == 0 {
			lines[i] = "x" + lines[i]
		}
	}
	rng.Shuffle(size, func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	s := plan(lines...)
	for i := range s.Tasks {
		pieces := []string{"word ", "日本語", "👨‍👩‍👧", "e\u0301", "❤️", "\x1b[31mx\n"}
		s.Tasks[i].Title = strings.Repeat(pieces[rng.IntN(len(pieces))], 1+rng.IntN(20))
	}
	return s
}

func TestThePictureTracesBackToTheGraph(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		s := randomPlan(rng, []int{3, 6, 6, 12, 12, 12, 25, 25, 50, 200}[seed%10])
		o := Options{Width: []int{80, 80, 80, 32, 60, 120}[rng.IntN(6)], All: rng.IntN(2) == 0}
		picture := Text(s, o)
		require := func(ok bool, format string, args ...any) {
			if !ok {
				t.Fatalf("seed %d: %s\n%s", seed, fmt.Sprintf(format, args...), picture)
			}
		}
		require(picture == Text(s, o), "a second picture differs")
		for line := range strings.Lines(picture) {
			require(uniseg.StringWidth(line) <= o.Width && !strings.Contains(line, "\x1b"),
				"%q is too wide, or unsafe", line)
		}
		r := read(t, picture)
		for _, task := range s.Tasks {
			if r.mark[task.ID] == 0 {
				require(!o.All && task.State == core.Done, "%s is missing", task.ID)
				require(!slices.ContainsFunc(task.Needs, func(id string) bool { return r.mark[id] != 0 }),
					"an edge to %s is lost", task.ID)
				continue
			}
			found := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.drawn[task.ID], r.said[task.ID]))))
			require(slices.Equal(found, task.Needs), "%s needs %v, but the picture says %v", task.ID, task.Needs, found)
			for _, need := range task.Needs {
				require(r.layer[need] < r.layer[task.ID], "%s is not below %s", task.ID, need)
				require(r.mark[need] != last, "%s is marked as needed by nothing", need)
				require(slices.Contains(r.drawn[task.ID], need) == (r.mark[need] == solid),
					"the mark of %s misleads about %s", need, task.ID)
			}
		}
		o.Height = 1 + rng.IntN(40)
		require(strings.Count(Text(s, o), "\n") <= o.Height, "it does not fit %d lines", o.Height)
	}
}
