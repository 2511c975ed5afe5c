// Command bench measures what ralph itself costs. Its agents are scripts of
// known duration, so all time above the ideal is ralph's.
//
//	go run ./bench [-rounds N] [-ralph FILE] [-shape NAME] [PART...]
//
// For the part overhead, plain git is reset, clean, add, commit, merge-tree, commit-tree and
// merge --ff-only, in four worktrees that it reuses. Unless -peer=false, that part also measures
// ralphy-cli, from npm, with --parallel --fast. A run in which a task fails to land gives no figure.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
)

// A part is one table of the report.
type part struct {
	name      string
	run       func(*lab)
	onRequest bool // it runs only when named
}

var parts = []part{
	{name: "overhead", run: overhead},
	{name: "chain", run: chain},
	{name: "waste", run: waste},
	{name: "early", run: early},
	{name: "growth", run: growth},
	{name: "scale", run: scale},
	{name: "memory", run: memory},
	{name: "order", run: order},
	{name: "speculation", run: speculation},
	{name: "prompts", run: prompts},
	{name: "large", run: large, onRequest: true},
	{name: "fleet", run: fleet, onRequest: true},
}

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 3, "how often to repeat each timing; the median is reported")
	binary := flag.String("ralph", "", "the binary to measure (default: built from this checkout)")
	peer := flag.Bool("peer", runtime.GOOS == "linux", "measure "+peerPackage+" too, installing it with npm")
	only := flag.String("shape", "", "the one shape for the part large: chain, prd, independent, adding or git")
	flag.Parse()

	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	for _, name := range flag.Args() {
		if !slices.Contains(names, name) {
			log.Fatalf("bench: there is no part %q; choose from: %s", name, strings.Join(names, ", "))
		}
	}
	chosen, err := shapesNamed(*only)
	if err != nil {
		log.Fatal("bench: ", err)
	}
	l := newLab(*binary, *rounds, *peer)
	l.shapes = chosen
	defer l.close()
	for _, p := range parts {
		if slices.Contains(flag.Args(), p.name) || flag.NArg() == 0 && !p.onRequest {
			fmt.Printf("\n== %s\n", p.name)
			p.run(l)
		}
	}
}

func row(cells ...string) string { return strings.Join(cells, "\t") }

// table prints rows whose cells are separated by tabs.
func table(rows ...string) {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(w, strings.Join(rows, "\n"))
	check(w.Flush())
}

// check panics, so that the lab is still cleared away. A figure from a run that
// went wrong would be worse than none.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
