package git

import (
	"strings"
	"testing"
)

func TestAMergeFollowsAttributesThatTheCheckoutLacks(t *testing.T) {
	for _, checkout := range []string{"git switch -q elsewhere", "git sparse-checkout set other"} {
		t.Run(checkout, func(t *testing.T) { mergeAfter(t, checkout) })
	}
}

func mergeAfter(t *testing.T, checkout string) {
	repo, _ := openAfter(t, `git config merge.last.driver 'cp %B %A'
git commit -q --allow-empty -m Start; git branch elsewhere; git switch -qc target; mkdir sub
echo '*.list merge=union' >.gitattributes; printf 'last merge=last\nwhole -merge\n' >sub/.gitattributes
all() { for f in 'a "b" [c].list' sub/last sub/whole; do echo $1 >>"$f"; done; git add -A; git commit -qm $1; }
all base; git switch -qc work; all theirs; git switch -q target; all ours; `+checkout)

	merge, err := repo.Join("target", "work")

	if got := strings.Join(merge.Conflicts, " "); err != nil || got != "sub/whole" {
		t.Fatalf("the conflicts are %q: %v", got, err)
	}
	for file, want := range map[string][2]string{
		`a "b" [c].list`: {"union", "base\nours\ntheirs\n"},
		"sub/last":       {"last", "base\ntheirs\n"},
		"sub/whole":      {"unset", "base\nours\n"},
		"other":          {},
	} {
		rule, err := repo.MergeRule(merge, file)
		if data, _ := repo.ReadFile(merge.Tree, file); err != nil || [2]string{rule, string(data)} != want {
			t.Errorf("%s has the rule %q and holds %q, want %q: %v", file, rule, data, want, err)
		}
	}
	if _, err := repo.Join("target", "target"); err != nil {
		t.Errorf("a merge of no files: %v", err)
	}
}
