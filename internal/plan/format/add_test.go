package format_test

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ralph/internal/plan"
)

func TestAddKeepsTheStyle(t *testing.T) {
	plain := plan.Draft{Title: "New"}
	full := plan.Draft{
		Title: "New", Body: "Why.\n\nHow.", Needs: []string{}, Verify: []string{"echo `date`"}, Gate: "manual",
	}
	gated := plan.Draft{Title: "New", Gate: "manual"}
	for _, c := range []struct {
		name         string
		draft        plan.Draft
		above, added string
		below        string
	}{
		{
			"empty file", full, "", ticks("- [ ] T1: New\n  Why.\n\n  How.\n  - needs: none\n" +
				"  - verify: ´´ echo ´date´ ´´\n  - gate: manual\n"), "",
		},
		{"no tasks yet", plain, "# Plan", "\n\n- [ ] T1: New\n", ""},
		{"before closing text", plain, "* [x] T6: a\n  body\n* [ ] T2: b\n", "* [ ] T7: New\n", "\n## Notes\n"},
		{"text right below", plain, "- [ ] a\n  ```\n  ```\n", "- [ ] T1: New\n\n", "Notes\n"},
		{"padded ids", plain, "- [ ] US-009: a\n", "- [ ] US-010: New\n", ""},
		{"id taken by a title", plain, "- [ ] T1\n", "- [ ] T2: New\n", ""},
		{"numbered", gated, "8. [ ] 1.1: a\n9. [ ] 1.2: b\n", "10. [ ] 1.3: New\n    - gate: manual\n", ""},
		{"spaced, with tabs", gated, "+ [ ] a\n\tbody\n\n+ [ ] b\n", "\n+ [ ] T1: New\n\t+ gate: manual\n", ""},
		{"nested", gated, "- Phase\n  - [ ] a\n", "  - [ ] T1: New\n    - gate: manual\n", ""},
	} {
		for saving, save := range savings {
			if saving == "no final newline" || !strings.Contains(c.above, "\n") && saving != "plain" {
				continue
			}
			got, id, err := plan.Add("PLAN.md", []byte(save(c.above+c.below)), plan.Options{}, c.draft)
			if want := save(c.above + c.added + c.below); err != nil || string(got) != want ||
				!strings.Contains(c.added, " "+id+": ") {
				t.Errorf("%s, %s: added %s, %v\n got %q\nwant %q", c.name, saving, id, err, got, want)
			}
		}
	}
}

func TestAddRefuses(t *testing.T) {
	for want, d := range map[string]plan.Draft{
		"has no title":           {Title: " \n"},
		"already the id":         {ID: "t2", Title: "a"},
		"at least one digit":     {ID: "new", Title: "a"},
		"not in the plan":        {Title: "a", Needs: []string{"T9"}},
		"needs itself":           {Title: "a", Needs: []string{"T5"}},
		"is not an id":           {Title: "a", Needs: []string{"T1\n- [ ] b"}},
		"on one line":            {Title: "a", Verify: []string{"true\n- [ ] b"}},
		"(did you mean manual?)": {Title: "a", Gate: "mnual"},
	} {
		if _, _, err := plan.Add("PLAN.md", []byte(sample), plan.Options{}, d); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", d, err, want)
		}
	}
	if _, _, err := plan.Add("PLAN.md", []byte("```\n"), plan.Options{}, plan.Draft{Title: "a"}); err == nil {
		t.Error("a task was added inside a fence")
	}
}

func TestHostileDraftIsOnlyText(t *testing.T) {
	seed(t)
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{
		"\n", "\n", "\n", "\r", "  ", "\t", "- ", "- [x] T9: b", "needs: none", "gate: approval", "**Verify:** rm x",
		"```", "~~~", "<!--", "-->", "<pre>", "<div>", "> ", "---", "1. ", "word", "\x00", "\xff",
	}))
	rapid.Check(t, func(t *rapid.T) {
		d := plan.Draft{
			Title: strings.Join(pieces.Draw(t, "title"), "") + " end",
			Body:  strings.Join(pieces.Draw(t, "body"), ""),
			Gate:  rapid.SampledFrom([]string{"", "manual"}).Draw(t, "gate"),
		}
		out, _, err := plan.Add("PLAN.md", []byte(sample), plan.Options{}, d)
		if err != nil {
			t.Fatal(err)
		}
		p, err := plan.Parse("PLAN.md", out, plan.Options{})
		if err != nil || len(p.Tasks) != 5 || !strings.HasSuffix(p.Context, "context.\n\nClosing words.") {
			t.Fatalf("%q reads as %+v, %v", out, p, err)
		}
		got := p.Tasks[4]
		want := plan.Task{
			ID: "T5", Title: got.Title, Body: got.Body, Heading: "Login", Digest: got.Digest, Line: 21,
			Mark: plan.Open, Needs: []string{"T4"}, Gate: d.Gate,
		}
		if !reflect.DeepEqual(got, want) || strings.Count(got.Body, "word") != strings.Count(d.Body, "word") {
			t.Fatalf("%q reads as %+v", out, got)
		}
	})
}
