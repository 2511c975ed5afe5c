package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"ralph/e2e/rig"
)

func init() { top = "../../" }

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
