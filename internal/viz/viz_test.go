package viz

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ralph/internal/core"
	"ralph/internal/status"
)

// plan makes a status from lines of an id and its needs. A leading x is done.
func plan(lines ...string) status.Status {
	s, done := status.Status{Plan: "PLAN.md", Counts: status.Counts{Total: len(lines)}}, map[string]bool{}
	for _, line := range lines {
		line, finished := strings.CutPrefix(line, "x")
		ids := strings.Fields(line)
		done[ids[0]] = finished
		s.Tasks = append(s.Tasks, status.TaskStatus{ID: ids[0], Title: "Work", State: core.Ready, Needs: ids[1:]})
	}
	for i := range s.Tasks {
		task := &s.Tasks[i]
		unmet := slices.DeleteFunc(slices.Clone(task.Needs), func(id string) bool { return done[id] })
		if done[task.ID] {
			task.State = core.Done
			s.Counts.Done++
		} else if len(unmet) > 0 {
			task.State, task.Blocked = core.Blocked, new(core.ByDependency)
			task.Reason = "needs " + strings.Join(unmet, ", ")
		}
	}
	return s
}

func chain(size, done int) status.Status {
	lines := []string{"T1"}
	for i := 2; i <= size; i++ {
		lines = append(lines, fmt.Sprintf("T%d T%d", i, i-1))
	}
	for i := range done {
		lines[i] = "x" + lines[i]
	}
	return plan(lines...)
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

const basicKey = "\nNumbers are layers. Lines lead down to what needs a task; nothing needs a ■.\n"

func TestAFanOutAndAFanInTakeOneLaneEach(t *testing.T) {
	same(t, Text(plan("xT1", "T2 T1", "T3 T1", "T4 T1", "T5 T2 T3 T4", "T6"), Options{}), `
PLAN.md: 1 of 6 done

1 ●      T1  done                 Work
  │ ■    T6  ready                Work
  │
2 ├>●─╮  T2  ready                Work
  ├>●─┤  T3  ready                Work
  ╰>●─┤  T4  ready                Work
  ╭───╯
3 ■      T5  BLOCKED(dependency)  Work (needs T2, T3, T4)
`+basicKey)
}

func TestNeedsAreSaidWhenLanesRunOut(t *testing.T) {
	same(t, Text(plan("xT1", "xT2", "T3 T1", "T4 T2"), Options{Width: 50}), `
PLAN.md: 2 of 4 done

1 ●    T1  done   Work
  │ ○  T2  done   Work
  │
2 ■    T3  ready  Work
  ■    T4  ready  Work (after T2)

Numbers are layers. Lines lead down to what needs
a task; nothing needs a ■.
○ had no room for a line: what needs it names it.
`)
}

func TestAStuckTaskSaysWhyAndWhatToType(t *testing.T) {
	s := plan("T1", "T2", "T3")
	s.Tasks[0] = status.TaskStatus{
		ID: "T1", Title: "Ask", State: core.Blocked, Blocked: new(core.ByManual),
		Reason: "the agent asks: which\n\x1b[2Jport?", Next: "ralph task retry T1 -m ANSWER",
	}
	s.Tasks[1] = status.TaskStatus{
		ID: "T2", Title: "Break", State: core.Failed, Reason: "make failed\nits output", Next: "ralph task retry T2",
	}
	s.Tasks[2] = status.TaskStatus{
		ID: "T3", Title: strings.Repeat("日本", 30), State: core.Blocked, Blocked: new(core.ByMode),
		Next: "ralph run mode auto",
	}
	same(t, Text(s, Options{}), `
PLAN.md: 0 of 3 done

1 ■  T1  BLOCKED(manual)  Ask
       the agent asks: which port?
       next: ralph task retry T1 -m ANSWER
  ■  T2  failed           Break
       make failed
       next: ralph task retry T2
  ■  T3  BLOCKED(mode)    `+strings.Repeat("日本", 13)+`…
       next: ralph run mode auto
`+basicKey)
}

func TestFinishedWorkFoldsAwayOnALargePlan(t *testing.T) {
	same(t, Text(chain(200, 198), Options{}), `
PLAN.md: 198 of 200 done
198 finished tasks folded away (--all shows everything)

199 ●  T199  ready                Work (after T198)
    │
200 ■  T200  BLOCKED(dependency)  Work (needs T199)
`+basicKey)
	same(t, Text(chain(200, 200), Options{}),
		"PLAN.md: 200 of 200 done\n200 finished tasks folded away (--all shows everything)\n")
}

func TestACroppedPictureKeepsRunningWorkInSight(t *testing.T) {
	s := plan("xT1", "T2", "T3", "T4", "T5", "T6", "T7", "T8 T7")
	s.Tasks[4].State = core.Running
	same(t, Text(s, Options{Height: 6}), `
PLAN.md: 1 of 8 done
1 finished task folded away (--all shows everything)
… 3 more above: 3 ready
  ■  T5  running              Work
  ■  T6  ready                Work
… 2 more below: 1 ready, 1 BLOCKED(dependency)
`)
}

func TestLongIDsAreNeverCut(t *testing.T) {
	id := strings.Repeat("語1", 25)
	picture := Text(plan(id, "T2 "+id), Options{Width: 60})
	for line := range strings.Lines(picture) {
		if columns(line) > 60 {
			t.Errorf("%q is too wide", line)
		}
	}
	if got := strings.Count(picture, "語"); got != 50 {
		t.Errorf("%d of 50 characters are there:\n%s", got, picture)
	}
}

func TestExportsEscapeTitles(t *testing.T) {
	s := plan("xend", "T2 end")
	s.Tasks[1].Title = "\"] <b>&lt; `x` %% direction TB\x1b[0m\n\\N\\"
	same(t, Mermaid(s), `
flowchart TD
  n1["end: Work<br>done"]
  n2["T2: #34;#93; #60;b#62;#38;lt#59; #96;x#96; #37;#37; direction#32;TB #92;N#92;<br>ready"]
  n1 --> n2
  style n1 fill:#d3f0d3,color:#000
  style n2 fill:#ffffff,color:#000
`)
	same(t, DOT(s), `
digraph plan {
  node [shape=box, style="rounded,filled"];
  "end" [label="end: Work\ndone", fillcolor="#d3f0d3"];
  "T2" [label="T2: \"] <b>&amp;lt; `+"`x`"+` %% direction TB \\N\\\nready", fillcolor="#ffffff"];
  "end" -> "T2";
}
`)
}
