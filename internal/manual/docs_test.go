package main

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const mostWords = 12000

// pages returns the whole manual, by each page's path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	files := []string{"README.md", "ARCHITECTURE.md", "CHANGELOG.md"}
	if err := fs.WalkDir(os.DirFS(top), "docs", func(file string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(file, ".md") {
			files = append(files, file)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, file := range files {
		page, err := os.ReadFile(top + file)
		if err != nil {
			t.Fatal(err)
		}
		all[file] = string(page)
	}
	return all
}

func TestTheReferenceIsUpToDate(t *testing.T) {
	if pages(t)[referenceFile] != reference(programs()) {
		t.Errorf("%s is out of date; run: go run ./internal/manual", referenceFile)
	}
}

func TestTheManualIsShort(t *testing.T) {
	words := 0
	for file, page := range pages(t) {
		if file != referenceFile && file != "CHANGELOG.md" {
			words += len(strings.Fields(page))
		}
	}
	if t.Log(words, "words"); words > mostWords {
		t.Errorf("the manual may have %d words; leave out what help or a message already says", mostWords)
	}
}

var (
	fencedCode  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	linkTarget  = regexp.MustCompile(`\]\(([^)#\s]*)#?([^)\s]*)\)`)
	headingLine = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func anchors(page string) (all []string) {
	for _, heading := range headingLine.FindAllStringSubmatch(fencedCode.ReplaceAllString(page, ""), -1) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return all
}

func TestEveryLinkLeadsSomewhereAndEveryPageIsLinked(t *testing.T) {
	all := pages(t)
	unlinked := maps.Clone(all)
	delete(unlinked, "README.md")
	for file, page := range all {
		for _, link := range linkTarget.FindAllStringSubmatch(fencedCode.ReplaceAllString(page, ""), -1) {
			target, anchor := file, link[2]
			if strings.Contains(link[1], "://") {
				continue
			} else if link[1] != "" {
				target = path.Join(path.Dir(file), link[1])
				delete(unlinked, target)
			}
			if _, err := os.Stat(top + target); err != nil || anchor != "" && !slices.Contains(anchors(all[target]), anchor) {
				t.Errorf("%s links to %s#%s, which does not exist", file, target, anchor)
			}
		}
	}
	for file := range unlinked {
		t.Errorf("nothing links to %s", file)
	}
}

// The listings are read from the source, so a table that changes its shape could leave one empty or short.
func TestEveryListingFindsItsTable(t *testing.T) {
	wanted := map[string][]string{
		"Exit codes":                {"| 3 | Work is left", "| 143 |"},
		"Notifications":             {"| `event` | needs_person", "| `pull_request`? |"},
		"Variables":                 {"| `RALPH_TASK` | the task's id", "`RALPH_REPO`", "`RALPH_MODEL`"},
		"Keys":                      {"| `a` | approve", "| `B` | in `watch`", "| `s`, `d`, `l`, `c`, `p` |", "| `?` |"},
		"REPL commands":             {"| `/fix [TEXT]` |", "| `v` |", "| `triage` |"},
		"HTTP routes":               {"| `GET /api/tasks/ID/diff` | `plan`", "`Landed`"},
		"MCP tools":                 {"| `approve` |", "`wait_seconds`?"},
		"Plan formats":              {"| `markdown` |", "| `spec-kit` |", "Waits for you: `review`", "`app_spec.txt`"},
		"Detected checks and setup": {"| `go.mod` |", "`make test`", "`uv sync --frozen` with `uv.lock`"},
		"Built-in agents":           {"| `claude` | `--dangerously-skip-permissions` |", "`CODEX_CI`", "`GEMINI.md`"},
		"The sandbox":               {"`cargo`", "`.ssh`", "`KUBECONFIG`", "GIT_ASKPASS"},
		"Work that cannot land":     {"| `nested` |"},
		"Prompts":                   {"`build-auto.md`"},
	}
	for _, l := range listings {
		var section strings.Builder
		l.write(&section)
		if wanted[l.title] == nil || strings.Contains(section.String(), "| `` |") {
			t.Errorf("%s is not tested, or has a row with no name:\n%s", l.title, &section)
		}
		for _, part := range wanted[l.title] {
			if !strings.Contains(section.String(), part) {
				t.Errorf("%s lacks %s", l.title, part)
			}
		}
	}
}
