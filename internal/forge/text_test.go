package forge_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"ralph/e2e/rig/forges"
	"ralph/internal/forge/markdown"
)

// Gitea's own renderer is the judge.
func TestInertTextLinksToNothing(t *testing.T) {
	needsServers(t)
	f := forges.Start(t, forges.Gitea)
	f.OpenIssue(owner, "Title", "")
	render := func(text string) string {
		body := must(json.Marshal(files{"Text": text, "Mode": "comment"}))(t)
		req := must(http.NewRequest(http.MethodPost, f.URL+"/api/v1/repos/"+f.Repo+"/markdown", bytes.NewReader(body)))(t)
		req.Header = http.Header{"Authorization": {"token " + f.Token(owner)}, "Content-Type": {"application/json"}}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		return string(must(io.ReadAll(resp.Body))(t))
	}
	acts := func(html string) bool { return strings.Contains(html, "<a ") || strings.Contains(html, "<img") }
	for _, words := range []string{
		"@writer", "&#64;writer", "closes #1", "closes !1", f.Repo + "#1", f.Issue(1).URL, "[a](/b)", "![a](/b.png)",
		`<a href="/b">a</a>`, "```\n```\n@writer",
	} {
		if !acts(render(words)) {
			t.Errorf("%q does nothing as it is: %s", words, render(words))
		}
		for _, inert := range []string{markdown.Inert(words, 999), markdown.InertCode(words, 999)} {
			if html := render(inert); acts(html) {
				t.Errorf("%q became %s", words, html)
			}
		}
	}
}
