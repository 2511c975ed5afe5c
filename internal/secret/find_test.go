package secret

import (
	"fmt"
	"strings"
	"testing"

	"ralph/internal/mask"
)

func TestEveryRuleCompilesAndCanBeReached(t *testing.T) {
	for _, r := range rules() {
		if r.Regex.compiled().NumSubexp() < r.SecretGroup || len(r.Keywords) == 0 {
			t.Errorf("%s has no keyword, or lacks its group", r.ID)
		}
		for _, a := range r.Allowlists {
			if a.allows("main.go", "q8Zr") {
				t.Errorf("%s allows anything", r.ID)
			}
		}
	}
	if len(rules()) < 200 {
		t.Errorf("there are only %d rules", len(rules()))
	}
}

func TestAdded(t *testing.T) {
	mask.Learn([]string{"SHOP_KEY=made-up-7f3a9c", "DB_PASSWORD=database", "MAIL_PASS=q7x9z"})
	const header, token = "-----BEGIN RSA PRIVATE" + " KEY-----", "ghp" + "_m4deUpQ8zR2xK7vB1nT5wY9cL3hJ6fD0sG4a"
	a, b := strings.Repeat("madeUpA", 9), strings.Repeat("madeUpB", 9)
	for name, c := range map[string]struct{ old, now, want string }{
		"token":           {"x\n", "x\nt = '" + token + "'\n", "2 github-pat"},
		"known value":     {"", "k = 'made-up-7f3a9c'", "1 the value of SHOP_KEY"},
		"in base64":       {"", "k: bWFkZS11cC03ZjNhOWM=", "1 the value of SHOP_KEY"},
		"old base64":      {"k: bWFkZS11cC03ZjNhOWM=", "renamed: bWFkZS11cC03ZjNhOWM=", ""},
		"in UTF-16":       {"", "\xff\xfe" + strings.Join(strings.Split(token+" ", ""), "\x00") + "\x00", "1 github-pat"},
		"quoted key":      {"", "x\nk := \"" + header + "\\n\" +\n\t\"" + a + "\\n\"", "2 private key"},
		"replaced key":    {header + "\n" + a + "\n" + a, header + "\n" + a + "\n" + b, "1 private key"},
		"second secret":   {token, token + "\nmade-up-7f3a9c", "2 the value of SHOP_KEY"},
		"old key":         {header + "\n" + a, "more\n  " + header + "\n  " + a, ""},
		"old token":       {"t = " + token, "renamed = " + token, ""},
		"short value":     {"", "id = 'aq7x9z'\npass = 'q7x9z'", "2 the value of MAIL_PASS"},
		"a plain word":    {"", "import database", ""},
		"a sample":        {"", "id = AKIAIOSFODNN7" + "EXAMPLE", ""},
		"code about keys": {"", "api_key = settings.lookup_key_2\nsplit(\"" + header + "\",\n someLongIdentifierName)", ""},
	} {
		got := ""
		for _, f := range Added("app.py", c.old, c.now) {
			got += fmt.Sprint(f.Line, " ", f.Kind)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
