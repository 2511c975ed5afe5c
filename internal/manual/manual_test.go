package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"ralph/e2e/rig"
)

func init() { top = "../../" }

func TestTheReferenceIsUpToDate(t *testing.T) {
	committed, err := os.ReadFile(top + referenceFile)
	if err != nil {
		t.Fatal(err)
	}
	have, want := strings.Split(string(committed), "\n"), strings.Split(reference(programs()), "\n")
	for n := range max(len(have), len(want)) {
		if n == min(len(have), len(want)) || have[n] != want[n] {
			t.Fatalf("%s is out of date from line %d; run: go run ./internal/manual", referenceFile, n+1)
		}
	}
}

func TestTheReferencesLinksLeadSomewhere(t *testing.T) {
	notInAnchor := regexp.MustCompile(`[^a-z0-9 _-]`)
	links := regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`).FindAllStringSubmatch(reference(programs()), -1)
	if len(links) == 0 {
		t.Fatal("no link was found")
	}
	for _, link := range links {
		file, anchor := link[1], link[2]
		if file == "" {
			file = filepath.Base(referenceFile)
		}
		page, err := os.ReadFile(top + "docs/" + file)
		found := err == nil && anchor == ""
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(string(page), -1) {
			words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
			found = found || anchor == strings.ReplaceAll(words, " ", "-")
		}
		if !found {
			t.Errorf("there is no docs/%s#%s", file, anchor)
		}
	}
}

// typeset returns a man page as it shows, and fails on any warning.
func typeset(t *testing.T, source string) string {
	t.Helper()
	var shown, warnings strings.Builder
	cmd := rig.NewEnv(t).Command("/", rig.Need(t, "groff"), "-man", "-ww", "-Tascii", "-P-cbou")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(source), &shown, &warnings
	if err := cmd.Run(); err != nil || warnings.Len() > 0 {
		t.Fatalf("groff: %v\n%s", err, &warnings)
	}
	return strings.Join(strings.Fields(shown.String()), " ")
}

func TestEveryManPageIsSoundRoff(t *testing.T) {
	dir := t.TempDir()
	if err := writeForPackages(dir); err != nil {
		t.Fatal(err)
	}
	pages, _ := fs.Glob(os.DirFS(dir), "man/man?/*")
	var all strings.Builder
	for _, name := range pages {
		page, _ := os.ReadFile(filepath.Join(dir, name))
		all.Write(page)
	}
	shown := typeset(t, all.String())
	for _, phrase := range []string{
		"ralph-turn-send - Run one turn", "-j, --jobs N run up to N turns", "--verify 'make test'",
		"ralph-fleet-worker - ", `turn_timeout Limit on one turn. Default: "30m".`,
	} {
		if !strings.Contains(shown, phrase) {
			t.Errorf("the %d pages lack %q", len(pages), phrase)
		}
	}
}

func TestHelpIsNeverTakenForMarkup(t *testing.T) {
	const help = ".env stays\n'a' \\fB <b> *x* [y] `a*b`"
	cmd := &cobra.Command{Use: "odd", Short: "Odd", Long: help}
	if shown := typeset(t, commandPage(cmd)); !strings.Contains(shown, strings.ReplaceAll(help, "\n", " ")) {
		t.Errorf("the man page shows: %s", shown)
	}
	if got, want := prose(help), ".env stays\n'a' \\\\fB \\<b> \\*x\\* \\[y] `a*b`"; got != want {
		t.Errorf("the Markdown is %q, want %q", got, want)
	}
}
