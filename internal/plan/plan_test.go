package plan

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

// ticks lets a raw string hold backticks, written as ´.
var ticks = strings.NewReplacer("´", "`").Replace

var sample = ticks(`# Login

Shared context.

- [x] T1: Add the user table
- [ ] T2: Add the endpoint 🔑
  It takes JSON.
  - a plain bullet
    - [ ] a nested box
  - verify: ´go test ./auth -run 'A|B' && echo *ok* \& &amp;´
  - verify: test -f a_b_c
- [-] T3: Write the guide
  - needs: T1
  - gate: approval
  - allow: no-change, protected
- [ ] T4: Survey sessions
  - needs: none
  - access: read
  - agent: codex
  - model: Big-1

Closing words.
`)

func mustParse(t *testing.T, source string) *Plan {
	t.Helper()
	p, err := Parse("PLAN.md", []byte(source), Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func ids(p *Plan) string {
	var all []string
	for _, task := range p.Tasks {
		all = append(all, task.ID)
	}
	return strings.Join(all, " ")
}

func inUTF16(s string, bigEndian bool) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

// savings are the ways in which editors store the same text.
var savings = map[string]func(string) string{
	"plain":            func(s string) string { return s },
	"BOM":              func(s string) string { return "\ufeff" + s },
	"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
	"CR":               strings.NewReplacer("\n", "\r").Replace,
	"UTF-16LE":         func(s string) string { return inUTF16("\ufeff"+strings.ReplaceAll(s, "\n", "\r\n"), false) },
	"UTF-16BE":         func(s string) string { return inUTF16("\ufeff"+s, true) },
	"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
}

func TestParse(t *testing.T) {
	const context = "# Login\n\nShared context.\n\nClosing words."
	want := &Plan{Path: "PLAN.md", Format: "markdown", Context: context, Tasks: []Task{
		{ID: "T1", Title: "Add the user table", Line: 5, Mark: Done},
		{
			ID: "T2", Title: "Add the endpoint 🔑", Line: 6, Mark: Open, Needs: []string{"T1"},
			Body:   "It takes JSON.\n- a plain bullet\n  - [ ] a nested box",
			Verify: []string{`go test ./auth -run 'A|B' && echo *ok* \& &amp;`, "test -f a_b_c"},
		},
		{ID: "T3", Title: "Write the guide", Line: 12, Mark: Skipped, Needs: []string{"T1"}, Gate: "approval"},
		{ID: "T4", Title: "Survey sessions", Line: 16, Mark: Open, ReadOnly: true, Agent: "codex", Model: "Big-1"},
	}}
	want.Tasks[2].Allow.NoChange, want.Tasks[2].Allow.Protected = true, true
	// Journals store these, so a task keeps its state only while they stay the same.
	for i, digest := range []string{"e9d891b459877df1", "d3cb2ba7f9462e08", "ec4dea58577d7893", "cae566adcea2db8d"} {
		want.Tasks[i].Digest = digest
	}
	for style, source := range map[string]string{
		"as is": sample,
		"upper case": strings.NewReplacer("[x]", "[X]", "needs: T1", "NEEDS: t1",
			"gate: approval", "Gate: Approval").Replace(sample),
		"bold keys": strings.NewReplacer("needs:", "**Needs:**", "verify:", "**verify**:").Replace(sample),
		"stars":     strings.ReplaceAll(sample, "\n- ", "\n* "),
		"numbers":   strings.ReplaceAll(sample, "\n- ", "\n12) "),
		"tabs":      strings.NewReplacer("\n  ", "\n\t", "\n- ", "\n+\t").Replace(sample),
		"aligned":   strings.ReplaceAll(sample, "\n  ", "\n      "),
		"no-break":  strings.NewReplacer("\n  ", "\n\u00a0\u00a0", "[ ] T", "[\u00a0]\u00a0T").Replace(sample),
	} {
		for saving, save := range savings {
			if got := mustParse(t, save(source)); !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s:\n got %+v\nwant %+v", style, saving, got, want)
			}
		}
	}
}

func TestWhatIsATask(t *testing.T) {
	for _, c := range []struct{ name, source, ids, warning string }{
		{"fence", "```\n- [ ] no\n```\n- [ ] a\n~~~\n- [ ] no\n~~~", "a", ""},
		{"comment", "<!--\n- [ ] no\n\n- [ ] no\n-->\n- [ ] a\n<!-- - [ ] no -->", "a", ""},
		{"under a plain bullet", "- Phase\n  - [ ] a\n    - [ ] no\n  - [ ] b\n- Later", "a b", ""},
		{"number after text", "Next:\n3. [ ] a\n4. [ ] b", "a b", ""},
		{"links and dates", "- [x](url)\n- [2026-01-29] met\n- [1] note\n\n[x]: url\n- [ ] a", "a", ""},
		{"front matter", "---\ntitle: x\nnote: |\n  ```\n---\n- [ ] a", "a", ""},
		{"rules", "---\n- [ ] a\n---\n- [ ] b", "a b", ""},
		{"setting in a fence", "- [ ] a\n  ```\n  needs: T9\n  ```", "a", ""},
		{"empty bullet", "- [ ] a\n  -\n\n  - [ ] no\n* * *\n- [ ] b", "a b", ""},
		{"deep nesting", "- [ ] a\n  " + strings.Repeat("- > ", 100_000) + "\n- [ ] b", "a b", ""},
		{
			"odd boxes", "- [ ] a\n\n-[ ] b\n- [] c\n- [~] d\n- [ ]", "a",
			":3: this box (and 3 others like it) is not taken as a task: a task is",
		},
		{"quoted", "> - [ ] no\n\n- [ ] a", "a", ":1: this box is not taken as a task: it is in a quotation"},
		{"indented", "# H\n\n    - [ ] no\n- [ ] a", "a", "indent it less"},
		{"after HTML", "- [ ] a\n\n<details>\n- [ ] no", "a", "put a blank line"},
		{"open fence", "- [ ] a\n```\n- [ ] no\n\n", "a", "never closed"},
		{"open comment", "- [ ] a\n<!--\n- [ ] no", "a", "never closed"},
		{
			"misspelt key", "- [ ] a\n  - verfy: true", "a",
			":2: verfy: is not a setting, so it is part of the description (did you mean verify?)",
		},
		{"setting too deep", "- [ ] a\n  - [ ] sub\n    - gate: manual", "a", ":3: gate: has no effect"},
		{"setting in an open fence", "- [ ] a\n  ```\n  - gate: manual\n- [ ] b", "a b", ":3: gate: has no effect"},
		{"setting not indented", "- [ ] a\n- gate: manual", "a", ":2: gate: has no effect"},
	} {
		p := mustParse(t, c.source)
		warnings := strings.Join(p.Warnings, "\n")
		if ids(p) != c.ids || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: got tasks %q and warnings %q, want %q and %q", c.name, ids(p), warnings, c.ids, c.warning)
		}
	}
}

func TestVerifyIsVerbatim(t *testing.T) {
	for written, want := range map[string]string{
		"´´ echo ´date´ ´´":     "echo ´date´",
		"echo ´date´":           "echo ´date´",
		"´printf 'a\t  <b>'´  ": "printf 'a\t  <b>'",
		`grep -q "a: \[x\]" f`:  `grep -q "a: \[x\]" f`,
	} {
		got := mustParse(t, "- [ ] a\n  verify: "+ticks(written)).Tasks[0].Verify
		if len(got) != 1 || got[0] != ticks(want) {
			t.Errorf("%q gives %q, want %q", written, got, want)
		}
	}
}

func TestFaults(t *testing.T) {
	const one = "- [ ] T1: a\n"
	for source, want := range map[string]string{
		one + "- [ ] T4: b\n- [ ] T5: c\n  - needs: T9": "PLAN.md:4: T5 needs T9, " +
			"which is not in the plan (did you mean T4?)",
		one + "  - needs: T3\n- [ ] T2: b\n- [ ] T3: c": "PLAN.md:2: these tasks need each other in a cycle: " +
			"T1 -> T3 -> T2 -> T1; T2 follows",
		one + "  - needs: T1":   "PLAN.md:2: T1 needs itself",
		one + one:               "PLAN.md:2: T1 is already the id of the task on line 1",
		one + "- [ ] t1: b":     "differ only in case",
		one + "  - gate: mnual": `PLAN.md:2: gate: "mnual" is not known: use manual or approval (did you mean manual?)`,
		one + "  - gate: manual\n  - gate: approval":       "PLAN.md:3: gate: this task already has manual",
		one + "  - allow: tests, nochange":                 "(did you mean no-change?)",
		one + "  - access: raed":                           "(did you mean read?)",
		one + "  - model: a user has a name":               "is not a name",
		one + "  - needs: none, T1":                        "none cannot go with anything else",
		one + "  - verify:\n    - go test":                 "verify: has no value",
		one + "  - verify: `go test` passes":               "with nothing after it",
		one + "  - verify: `a` and `b`":                    "with nothing after it",
		one + "  - verify: go vet &&\n      go test ./...": "runs on to the next line",
		one + "caf\xe9":                                    "PLAN.md:2: this is not UTF-8",
		inUTF16(one, false):                                "PLAN.md:1: this line holds a NUL",
		inUTF16("\ufeff"+one, false) + "\n":                "marked as UTF-16, but part of it is not",
		"- [ ] T1:":                                        "has no title",
		"- [ ] T1..2: a":                                   `cannot hold ".."`,
		"- [ ] T1.lock: a":                                 "cannot end in",
		"- [ ] 1.: a":                                      "cannot end in",
		"- [ ] -1: a":                                      "cannot start with",
		"- [ ] .1: a":                                      "cannot start with",
		"- [ ] " + strings.Repeat("1", 101) + ": a":        "at most 100 bytes",
		"    - [ ] a":                                      "indent it less",
	} {
		if _, err := Parse("PLAN.md", []byte(source), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", source, err, want)
		}
	}
	if _, err := Parse("PLAN.md", nil, Options{}); !errors.Is(err, ErrNoTasks) {
		t.Errorf("an empty plan gives %v", err)
	}
}

func TestDerivedIDs(t *testing.T) {
	titles := []string{
		"Add C", "Add C++", "Fix: the parser", "10:30 sync", "ログイン", "Вход", "Step", "Step 2",
		strings.Repeat("long ", 99),
	}
	together := mustParse(t, "- [ ] "+strings.Join(titles, "\n- [x] ")+"\n- [ ] Step\n- [ ] T1\n- [ ] T1: named")
	for i, title := range titles {
		alone := mustParse(t, "- [ ] "+title).Tasks[0]
		if alone.ID != together.Tasks[i].ID || alone.Title != strings.TrimSpace(title) || len(alone.ID) > 40 {
			t.Errorf("%q is %s alone and %s among others", alone.Title, alone.ID, together.Tasks[i].ID)
		}
	}
	// Journals and commit trailers hold these, so they can never change.
	if got := ids(together); !strings.HasPrefix(got, "add-c add-c-fa243e ") ||
		!strings.HasSuffix(got, " step.2 t1.2 T1") {
		t.Errorf("got %s", got)
	}
}

func TestIndependent(t *testing.T) {
	p, err := Parse("PLAN.md", []byte("- [ ] a\n  - needs: b, c b\n- [ ] b\n- [ ] c"), Options{Independent: true})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(p.Tasks[0].Needs, p.Tasks[1].Needs, p.Tasks[2].Needs); got != "[b c] [] []" {
		t.Errorf("needs are %s", got)
	}
}

func TestFind(t *testing.T) {
	p := mustParse(t, sample)
	if task, err := p.Find("t2"); err != nil || task != &p.Tasks[1] {
		t.Errorf("got %v, %v", task, err)
	}
	if _, err := p.Find("T22"); !errors.Is(err, ErrNoTask) || !strings.Contains(err.Error(), "did you mean T2?") {
		t.Errorf("got %v", err)
	}
}

func chain(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "- [ ] T%d: Do a thing\n  Some words about it.\n  - verify: `true`\n", i+1)
	}
	return b.String()
}

func TestLongCycle(t *testing.T) {
	_, err := Parse("PLAN.md", []byte("- [ ] T0: a\n  - needs: T99999\n"+chain(99_999)), Options{})
	if err == nil || !strings.Contains(err.Error(), "T99996 -> (99991 more) -> T4") {
		t.Errorf("got %.300v", err)
	}
}

func BenchmarkParse(b *testing.B) {
	for _, n := range []int{100, 10_000, 100_000} {
		data := []byte(chain(n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse("PLAN.md", data, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
