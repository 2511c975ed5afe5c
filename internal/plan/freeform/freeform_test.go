package freeform_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ralph/internal/plan"
)

// read returns the titles of a file's tasks, with a "+" before each that is done, and its warnings.
func read(t *testing.T, name, source string) (p *plan.Plan, titles string) {
	t.Helper()
	p, err := plan.Parse(name, []byte(source), plan.Options{})
	if err != nil {
		t.Fatalf("%v\nin %q", err, source)
	}
	var all []string
	for _, task := range p.Tasks {
		all = append(all, map[plan.Mark]string{plan.Done: "+", plan.Skipped: "-"}[task.Mark]+task.Title)
	}
	return p, strings.Join(all, "|")
}

var shapes = []struct{ name, source, titles, warning string }{
	{"PLAN.md", "# Shop\n## Implemented\n- a\n## Not yet implemented\n- b\n- c\n## Notes\n- d", "+a|b|c", ""},
	{"PLAN.md", "# Shop\n## Pages\n- ✅ a\n- ⬜ b\n- 🚧 c\n## Stack\n- Go", "+a|b|c", ""},
	{"PLAN.md",
		"# Shop\n| ID | Task | Status |\n|---|---|---|\n| A1 | a | Done |\n| A2 | b | Pending |\n| A3 | c | |\n" +
			"| A4 | d | Cancelled |", "+a|b|c|-d", ""},
	{"PLAN.md", "# Shop\n## When\n| Phase | Weeks | Goal |\n|-|-|-|\n| 1 | 1-2 | a |\n| 2 | 3 | b |",
		"Phase 1: a|Phase 2: b", ""},
	{"PLAN.md", "# Shop\n## Progress\nDone:\n- Phase 1\n## Phase 1: a\nText\n## Phase 2: b\nText",
		"+Phase 1: a|Phase 2: b", ":4: going by this line"},
	{"PLAN.md", "# Shop\nStatus: Implemented\n## Step 1: a\n## Step 2: b", "+a|+b", ":2: going by this line"},
	{"PLAN.md", "# Shop\nPhases 1-2 are done.\n## Phase 1: a\n## Phase 2: b", "Phase 1: a|Phase 2: b",
		":2: this says that phase 1 is done"},
	{"PLAN.md", "# Shop\n## Phase 1: a\n- ✅ b\n- ✅ c\n## Phase 2: d\n- ⬜ e", "+b|+c|e", "2 headings"},
	{"PLAN.md", "# Shop\n## Phase 1 ✅\n### Step 1: a\n## Phase 2\n### Step 2: b", "+a|b", ""},
	{"PLAN.md", "# Shop\n**Step 1: a**\n- b\n\n**Step 2: c**\n- d", "a|c", ""},
	{"PLAN.md", "# Shop\n## Data flow\n### Step 1: a\n### Step 2: b\n## Phases\n### Phase 1: c\n### Phase 2: d",
		"Phase 1: c|Phase 2: d", "Step 1: a"},
	{"PLAN.md", "# Shop\n## Feature 1: a\nb\nc\n## Feature 2: d\ne\nf\n## Build order\n### Phase A\n### Phase B", "a|d",
		"Phase A"},
	{"PLAN.md", "# Shop\n## 1. Basket\nText\n## 2. Till\nText", "Basket|Till", "nothing marks the tasks"},
	{"PLAN.md", "# Shop\n## 1. Overview\n## 2. Basket\n- a\n## 3. Steps\n1. b\n2. c", "b|c",
		`background, not as tasks: "Basket"`},
	{"PLAN.md", "# Shop\n## Urgent\n### 1. [x] a\n### 2. [ ] b\n## Debt\n### [ ] c", "+a|b|c", ""},
	{"PLAN.md", "# 商店\n## 第一阶段：甲 ✅\n## 第二阶段：乙", "+阶段 1: 甲|阶段 2: 乙", ""},
	{"PLAN.md", "# Shop\n## Phase 1\n- [ ] a\n## Phase 2\nb\n## Phase 3\nc\n## Phase 4\nd",
		"Phase 1|Phase 2|Phase 3|Phase 4", "1 box"},
	{"TODO.md", "- a\n- Forms:\n  - b\n  - c\n- Add d\n  - e", "a|Forms: b|Forms: c|Add d", "3 items"},
	{"TODO.md", "# Shop\n## Basket\nIt loses items.\n## Till\nIt rounds badly.\n- a\n## Done\n- b", "+b|Basket|Till",
		"nothing marks the tasks"},
	{"TODO.md", "buy a domain\n\nTODO: tests for\n- a\nTODO: dark mode", "buy a domain|tests for|dark mode",
		"nothing marks the tasks"},
	{"TODO.md", "- [] a\n- **b** ✅ — c\n- [DONE] d\n\n-- DONE\n\nPages:\n- e", "+e|a|+b — c|+d", ""},
	{"TODO.md", "- a\nStatus: Open\n- b", "a|b", ""},
	{"TODO.md", "| Task | Status |\n|-|-|\n\x1b[1m| ab | Done |\x1b[0m", "+ab", ""},
	{"TODO.md", "- Form\n  - name\n  - date\n- Pages\n  - Add a", "Form|Pages: Add a", "3 subitems"},
	{"PLAN.md", "# Shop\n| ID | 상태 |\n|-|-|\n| AB-1 | done |\n| AB-2 | pending |\n## AB-1: a\n## AB-2: b", "+a|b",
		":4: going by"},
	{"TODO.md", "# Shop\n\n\t- a\n\t\t- b\n\t- c", "a|c", ""},
	{"TODO.md", "## Phase 1: a\n- b\n## Phase 2: c\n- d\n## Bugs\n- e", "Phase 1: a|Phase 2: c|e", ""},
	{"PLAN.md", "# Shop\n## Task: a\n- [ ] b\n- [ ] c\n## Task: d\n- [x] e", "a|+d", ""},
	{"PLAN.md", "# Shop\n## Proposed Changes\n### Pages\n#### [NEW] a.go\n#### [MODIFY] b.go\n### Forms\n#### [NEW] c.go",
		"Pages|Forms", "3 subheadings"},
	{"PLAN.md", "# Shop\n## Step 1: a\n## Step 2: b\n## Progress\nThe basket is finished.", "a|b",
		":5: this says that some work is done"},
	{"TODO.md", "## Task: a\n- [ ] b\n- [ ] c\n## Task: d\n- [ ] e\n## Till\n- [ ] f", "b|c|e|f", "2 headings"},
	{"TODO.md", "## Phase 1\n- [x] a\n## Pre-demo checklist\n- [ ] b", "+a|b", ""},
	{"TODO.md", "## Doing\n- _None_\n## Done\n- a\n## Stuck\nNo open tasks.", "+a", ""},
	{"PLAN.md", "# Shop\n## Steps\n**P0 - Add a basket. [DONE]** Text.\n\n**P1 - Add a till.** Text.\nMore.",
		"+Add a basket.|Add a till.", ""},
	{"PLAN.md", "# Shop\n**Step 1: a b.** Done.\n\n**Step 2: c d.** Text.", "+a b.|c d.", ""},
	{"TODO.md", "# ✅ Shop\n- [ ] a\n> - [x] b", "a", ""},
	{"PLAN.md", "# Shop\n## Steps\n1. ✅ a\n2. ⬜ b\n## Pending\n- c", "+a|b", "looks like work"},
	{"PLAN.md", "# Shop\n## Tools\n- Use a\n- Use b", "Use a|Use b", "nothing marks the tasks"},
	{"PLAN.md", "# Shop\n## Stage 1: a\n## Stage 2: b\n## Stage 0 notes (May)", "Stage 1: a|Stage 2: b", ""},
	{"PLAN.md", "# Shop\n## Done\n- a\n## Not yet implemented\nThese are out of scope.\n- b\n\nWanted:\n- c",
		"+a|c", ":6: this list is not taken"},
	{"PLAN.md", "# Shop\n## Done\n- a\n## Not implemented\n- b", "+a|b", `on purpose: "b" (line 5)`},
	{"PLAN.md", "# 商店\n## 已完成\n- 甲\n## 未实现\n以下后续内容不在本期范围：\n- 乙", "+甲", "rules it out"},
	{"PLAN.md", "# Shop\n## Pendientes\n- a\n- b, fuera de alcance", "a|b, fuera de alcance", "on purpose"},
	{"PLAN.md", "# Shop\n## Staged milestones (each tested)\n- **S0 — a.** b\n- **S1 — c.**", "a. b|c.", ""},
	{"PLAN.md", "# Shop\n## Release milestones\n- **R1: a**\n- **R2: b**", "a|b", ""},
	{"PLAN.md", "# Shop\n## Steps\n1. a\n2. b\n## Pending decisions\n- [ ] c", "a|b", "for a person to decide"},
	{"PLAN.md", "# Shop\n## Tareas\n- [ ] a\n## 9. Preguntas abiertas (hoy)\n- [ ] b", "a", "for a person"},
	{"PLAN.md", "# Loja\n## 1. Estado atual\n- a\n## 2. Papéis\nb\n## 3. Próximas etapas\n1. c\n2. d", "c|d", "Papéis"},
	{"PLAN.md", "# Shop\n## Steps\n1. a\n2. b\n## First cut\n- c — done\n- d — pending;", "a|b", "looks like work"},
	{"PLAN.md", "# Shop\n## Current state\n- a\n## Status\nb\n## Fallback\n- c\n## Steps\n1. d\n2. e", "d|e", ""},
	{"PLAN.md", "# Loja\n## Como funciona\n### Passo 1: a\n### Passo 2: b\n## Fase 1: c\n## Fase 2: d",
		"Fase 1: c|Fase 2: d", ""},
	{"ROADMAP.md", "## Teas\n- a\n## Phase 1\n- ✅ b\n## Phase 2\n- ⬜ c\n## Tills\n- ⬜ d\n## Next\n- e\n## Done",
		"+b|c|d|e", `not taken as tasks: "Teas"`},
}

func TestShapes(t *testing.T) {
	for _, c := range shapes {
		for _, source := range []string{c.source, "\ufeff" + strings.ReplaceAll(c.source, "\n", "\r\n")} {
			p, titles := read(t, c.name, source)
			warnings := strings.Join(p.Warnings, "\n")
			if titles != c.titles || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
				t.Errorf("%q: got %q, and %q", source, titles, warnings)
			}
		}
		if _, titles := read(t, c.name, strings.ToUpper(c.source)); titles != strings.ToUpper(c.titles) {
			t.Errorf("%q in upper case: got %q", c.source, titles)
		}
	}
}

// Whatever is ticked or reopened, a file has the same tasks, and only the lines of that one change.
func TestTicksKeepTheReading(t *testing.T) {
	for _, c := range shapes {
		first, _ := read(t, c.name, c.source)
		source, want := c.source, slices.Clone(first.Tasks)
		for _, mark := range []plan.Mark{plan.Done, plan.Open, plan.Done} {
			for i, task := range first.Tasks {
				out, err := plan.SetMark(c.name, []byte(source), plan.Options{}, task.ID, mark)
				if err != nil {
					t.Fatal(err)
				}
				want[i].Mark = mark
				before, after := strings.Split(source, "\n"), strings.Split(string(out), "\n")
				for n, line := range after {
					if line != before[n] && n+1 != task.Line && (n < task.Line || n > task.Line+strings.Count(task.Body, "\n")) {
						t.Errorf("marking %s in %q changed line %d", task.ID, source, n+1)
					}
				}
				source = string(out)
				p, _ := read(t, c.name, source)
				same := func(a, b plan.Task) bool { return a.ID == b.ID && a.Digest == b.Digest && a.Mark == b.Mark }
				if !slices.EqualFunc(p.Tasks, want, same) {
					t.Fatalf("with %s %s, %q reads as %+v", task.ID, mark, source, p.Tasks)
				}
			}
		}
	}
}

func TestATickIsWrittenInTheFilesOwnWay(t *testing.T) {
	const table = "| Task | Status |\n|-|-|\n"
	for before, want := range map[string]string{
		"- ⬜ a":                "- ✅ a",
		"- [?] a":              "- [✅] a",
		"### [ ] a":            "### [x] a",
		table + "| a | Todo |": table + "| a | Complete |",
		table + "| a | ❌ |":    table + "| a | ✅ |",
		table + "| a | [ ] |":  table + "| a | [x] |",
		"## Done\n- a ⬜":       "## Done\n- a",
	} {
		if got, err := plan.SetMark("TODO.md", []byte(before), plan.Options{}, "a", plan.Done); string(got) != want {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}

// Work that is put after any plan is a task, is part of one, or is named in a warning.
func TestNoWorkIsLeftOutInSilence(t *testing.T) {
	for _, c := range append(shapes, struct{ name, source, titles, warning string }{name: "PLAN.md",
		source: "- [ ] a"}) {
		for _, more := range []string{
			"# Zebras\n- Add zebras\n- Add stripes", "# Remaining\n- zebras", "# Zebras\n- ⬜ zebras",
			"# Task 9: zebras",
			"# Add zebras\nText", "# Zebras\nTODO: zebras", "# Zebras\n| Task | Status |\n|-|-|\n| zebras | Open |",
		} {
			source := strings.Replace("\n"+c.source, "\n# ", "\nTitle: ", 1) + "\n\n" + more
			p, err := plan.Parse(c.name, []byte(source), plan.Options{})
			if err != nil {
				continue
			}
			said := strings.Join(p.Warnings, "\n")
			isNamed := slices.ContainsFunc(p.Tasks, func(task plan.Task) bool {
				return strings.Contains(task.Title+task.Body, "zebras")
			})
			for n := range strings.Count(more, "\n") + 1 {
				isNamed = isNamed || strings.Contains(said, fmt.Sprint("line ", strings.Count(source, "\n")+1-n))
			}
			if !isNamed {
				t.Errorf("%q: got %+v, and %q", source, p.Tasks, said)
			}
		}
	}
}

func TestANewTaskGoesAfterTheOpenWork(t *testing.T) {
	got, _, err := plan.Add("TODO.md", []byte("- a\n\n## Done\n- b\n"), plan.Options{}, plan.Draft{Title: "c"})
	if string(got) != "- a\n- T1: c\n\n## Done\n- b\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOpenWorkIsTakenAfterFinishedSteps(t *testing.T) {
	for _, steps := range []string{"## Steps\n1. ✅ a\n2. ✅ b", "## Step 1: a ✅\n## Step 2: b (done)"} {
		if _, titles := read(t, "PLAN.md", "# Shop\n"+steps+"\n## Pending\n- c\n## Notes\n- d"); titles != "+a|+b|c" {
			t.Errorf("%q: got %q", steps, titles)
		}
	}
}

func TestABoldLeadKeepsItsParagraph(t *testing.T) {
	p, _ := read(t, "PLAN.md", "## Steps\n**1. Add a till.** It rounds\nup.\n\n**2. Add a bag.** Of paper.")
	if got := p.Tasks[0].Body + "|" + p.Tasks[1].Body; got != "It rounds\nup.|Of paper." {
		t.Errorf("got %q", got)
	}
}
