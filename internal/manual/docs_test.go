package main

import (
	"go/ast"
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
	committed := pages(t)
	for file, want := range reference() {
		if committed[file] != want {
			t.Errorf("%s is out of date; run: go run ./internal/manual", file)
		}
	}
}

func TestTheManualIsShort(t *testing.T) {
	generated, words := reference(), 0
	for file, page := range pages(t) {
		if generated[file] == "" && file != "CHANGELOG.md" {
			words += len(strings.Fields(page))
		}
	}
	if t.Log(words, "words"); words > mostWords {
		t.Errorf("the manual may have %d words; move a rule to its package's doc.go", mostWords)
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

func TestEveryListingHasItsSection(t *testing.T) {
	for key := range listings {
		pkg, heading, _ := strings.Cut(key, ": ")
		if !strings.Contains(parse(pkg+"/doc.go").Doc.Text(), "\n# "+heading+"\n") {
			t.Errorf("internal/%s/doc.go has no heading %q", pkg, heading)
		}
	}
}

func TestTheReferenceNamesEveryRouteToolAndTaskKey(t *testing.T) {
	generated := reference()
	for _, c := range []struct {
		source, topic string
		name          func(ast.Node) string
	}{
		{"web/web.go", "dashboards", func(node ast.Node) string {
			if entry, ok := node.(*ast.KeyValueExpr); ok && !strings.Contains(constant(entry.Key), "{action}") {
				_, route, _ := strings.Cut(constant(entry.Key), " /api/")
				route = strings.NewReplacer("{id}", "ID", "{step}/prompt", "STEP", "{step}", "STEP").Replace(route)
				return strings.TrimPrefix("/api/"+route+"`", "/api/`")
			}
			return ""
		}},
		{"mcp/mcp.go", "delegation", func(node ast.Node) string {
			if call, ok := node.(*ast.CallExpr); ok && len(call.Args) == 2 && constant(call.Args[0]) != "" {
				return "| " + code(constant(call.Args[0])) + " |"
			}
			return ""
		}},
		{"tui/keys.go", "dashboards", func(node ast.Node) string {
			if row, ok := node.(*ast.CompositeLit); ok && row.Type == nil && len(row.Elts) == 6 {
				return "| " + code(constant(row.Elts[0])) + " |"
			}
			return ""
		}},
	} {
		found := 0
		for node := range ast.Preorder(parse(c.source)) {
			if name := c.name(node); name != "" {
				if found++; !strings.Contains(generated["docs/reference/"+c.topic+".md"], name) {
					t.Errorf("%s has %s, and its doc.go does not", c.source, name)
				}
			}
		}
		if found == 0 {
			t.Errorf("found no names in %s", c.source)
		}
	}
}
