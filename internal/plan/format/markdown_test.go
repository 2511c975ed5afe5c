package format_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"ralph/internal/plan"
	"ralph/internal/plan/outline"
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

func mustParse(t *testing.T, source string) *plan.Plan {
	t.Helper()
	p, err := plan.Parse("PLAN.md", []byte(source), plan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func ids(p *plan.Plan) string {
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
	want := &plan.Plan{Path: "PLAN.md", Format: "markdown", Context: context, Tasks: []plan.Task{
		{ID: "T1", Title: "Add the user table", Line: 5, Mark: plan.Done},
		{
			ID: "T2", Title: "Add the endpoint 🔑", Line: 6, Mark: plan.Open, Needs: []string{"T1"},
			Body:   "It takes JSON.\n- a plain bullet\n  - [ ] a nested box",
			Verify: []string{`go test ./auth -run 'A|B' && echo *ok* \& &amp;`, "test -f a_b_c"},
		},
		{ID: "T3", Title: "Write the guide", Line: 12, Mark: plan.Skipped, Needs: []string{"T1"}, Gate: "approval"},
		{ID: "T4", Title: "Survey sessions", Line: 16, Mark: plan.Open, ReadOnly: true, Agent: "codex", Model: "Big-1"},
	}}
	want.Tasks[2].Allow.NoChange, want.Tasks[2].Allow.Protected = true, true
	// Journals store these, so a task keeps its state only while they stay the same.
	for i, digest := range []string{"c89d15bc651ce842", "137b6407b63657c1", "37da1ec5c50da7d7", "93412678b584f745"} {
		want.Tasks[i].Heading, want.Tasks[i].Digest = "Login", digest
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
		_, err := plan.Parse("PLAN.md", []byte(source), plan.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", source, err, want)
		}
	}
	if _, err := plan.Parse("PLAN.md", nil, plan.Options{}); !errors.Is(err, plan.ErrNoTasks) {
		t.Errorf("an empty plan gives %v", err)
	}
}

// seed makes a property test repeatable, unless -rapid.seed asks for another run.
func seed(t *testing.T) {
	t.Helper()
	if f := flag.Lookup("rapid.seed"); f.Value.String() == "0" {
		if err := f.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTickChangesNothingElse(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "part") }
		// Each task's mark stands between two parts of the text.
		parts := []string{pick("", "# Plan 🗺\n\n", "---\nk: v\n---\n", "<!--\n- [ ] T0: no\n-->\n")}
		var marks []string
		for i := range rapid.IntRange(1, 8).Draw(t, "tasks") {
			parts[i] += pick("- ", "* ", "+\t", "7. ") + "["
			marks = append(marks, pick(" ", "x", "-"))
			parts = append(parts, "] "+pick(fmt.Sprintf("T%d: ", i), "")+pick("Twin", "日本語 😀", "Mind [ ] and [x]")+"\n"+
				pick("", "\t- [ ] nested\n", "\t- needs: none\n", "\n```\n- [ ] no\n```\n", "\nProse  \n\n"))
		}
		save := savings[pick(slices.Sorted(maps.Keys(savings))...)]
		file := func() []byte {
			s := parts[0]
			for i, mark := range marks {
				s += mark + parts[i+1]
			}
			return []byte(save(s))
		}

		before := file()
		p, err := plan.Parse("PLAN.md", before, plan.Options{})
		if err != nil || len(p.Tasks) != len(marks) {
			t.Fatalf("%q reads as %+v, %v", before, p, err)
		}
		i := rapid.IntRange(0, len(marks)-1).Draw(t, "task")
		mark := plan.Mark(pick("open", "done", "skipped"))
		marks[i] = outline.Signs[mark]
		if got, err := plan.SetMark("PLAN.md", before, plan.Options{}, p.Tasks[i].ID, mark); err != nil ||
			!bytes.Equal(got, file()) {
			t.Fatalf("got %q, %v\nwant %q", got, err, file())
		}
	})
}

// FuzzPlan holds that any valid plan can be ticked and added to with no other effect.
func FuzzPlan(f *testing.F) {
	for _, save := range savings {
		f.Add([]byte(save(sample)), "- [x] T9: b\nneeds: none\n```")
	}
	f.Add([]byte("> a\n1. [ ] b\n\n\t<!--\n- - [ ] c\n-\n"), "")
	f.Fuzz(func(t *testing.T, data []byte, hostile string) {
		before, err := plan.Parse("PLAN.md", data, plan.Options{})
		if err != nil {
			return
		}
		n := len(before.Tasks)
		draft := plan.Draft{Title: hostile, Body: hostile}
		if out, _, err := plan.Add("PLAN.md", data, plan.Options{}, draft); err == nil {
			after := mustParse(t, string(out))
			if len(after.Tasks) != n+1 || !reflect.DeepEqual(after.Tasks[:n], before.Tasks) {
				t.Fatalf("adding to %q gave %q", data, out)
			}
		}
		before.Tasks[n-1].Mark = plan.Skipped
		out, err := plan.SetMark("PLAN.md", data, plan.Options{}, before.Tasks[n-1].ID, plan.Skipped)
		if before.Format != plan.Native {
			return // fuzzFormat has the others
		}
		after := mustParse(t, string(out))
		for i := range min(n, len(after.Tasks)) { // a need may now pass through the task
			after.Tasks[i].Needs = before.Tasks[i].Needs
		}
		if err != nil || !reflect.DeepEqual(after, before) {
			t.Fatalf("ticking %q gave %q, %v", data, out, err)
		}
	})
}
