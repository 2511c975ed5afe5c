package core

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph/internal/work"
)

// fieldsOf lists the JSON fields of a type, with those of each object in braces.
func fieldsOf(t reflect.Type) (fields []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]() {
		return nil
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch inner := fieldsOf(field.Type); {
		case field.Anonymous && name == "":
			fields = append(fields, inner...)
		case inner != nil:
			fields = append(fields, cmp.Or(name, field.Name)+"{"+strings.Join(inner, " ")+"}")
		default:
			fields = append(fields, cmp.Or(name, field.Name))
		}
	}
	slices.Sort(fields)
	return fields
}

// Users' journals hold these names. Add to them, and change none.
func TestStoredNamesNeverChange(t *testing.T) {
	const (
		failure = "failure{carried conflict denied output preexisting race summary}"
		omitted = "omitted{count kind paths ref tree worker}"
		usage   = "usage{cost_usd estimate input output partial}"
		changes = "work{base carried commit markers paths reverts}"
		windows = "windows{five_hour{reset_at used} seven_day{reset_at used}}"
		proof   = "proof{checks evidence grave lesser on owes_old_tests pending untested}"
	)
	want := map[string]struct {
		event  Event
		fields string
	}{
		"RunStarted": {RunStarted{}, "at branch flags id repository " +
			"rules{agent best_of checks escalate{agent model} fallback fleet follows guard hooks " +
			"max_attempts max_cost max_limit_wait max_parallel_checks max_parallel_turns max_tokens max_turns " +
			"model only panes passive reserve review_fallback reviewer self_readers shared start_early unchecked} " +
			"spent{cost_usd estimate input output partial}"},
		"RunEnded": {RunEnded{}, "cut{session task " + usage + "}"},
		"Stopping": {Stopping{}, "cause reason"},
		"Disowned": {Disowned{}, ""},
		"Planned": {Planned{}, "earlier exact formerly order " +
			"specs{agent ahead best_of branch checkpoint described digest gate id mark may_cut_tests may_not_change " +
			"may_touch_protected model names needs priority read_only title verify waits}"},
		"Moved":   {Moved{}, "branch tip"},
		"Paused":  {Paused{}, "agent at ending reason reset_at used"},
		"Resumed": {Resumed{}, "agent"},

		"Measured":     {Measured{}, "agent " + windows},
		"SplitRefused": {SplitRefused{}, "question task"},

		"Began":    {Began{}, "agent budget delegated executor id model onto outlives placed{worker} shared step task under"},
		"Placed":   {Placed{}, "task worker"},
		"Stumbled": {StepAbandoned{}, "error task"},
		"Faulted":  {FailureNoted{}, failure + " task"},
		"Opened":   {Opened{}, "desk{base conflicts path shared shown state tree} task"},
		"TurnEnded": {TurnEnded{}, "agent already_done ending error final incomplete kept " + omitted +
			" parts question reset_at session subject task text titles unmerged " + usage + " " + windows + " withheld"},
		"Collected": {Collected{}, "lost obsolete " + omitted + " plan_edit ref task tree " + changes},
		"Released":  {Released{}, "task"},
		"Merged": {Merged{}, "candidate{before commit " + failure + " files findings onto passed " + proof +
			" reworded secrets size target tree} task"},
		"Verdict": {VerdictGiven{}, "agent early judged step task verdict{decision " + failure +
			" findings message " + proof + " ref secrets " +
			"turn{ending error reset_at session text " + usage + " " + windows + "} unread " + changes + "}"},
		"Judged": {VerdictCounted{}, failure + " task"},
		"Landed": {Landed{}, "commit task"},
		"Held":   {Held{}, "hold{cause paths reason} task"},
		"Freed":  {Freed{}, "task"},

		"TriesBegan":  {TriesBegan{}, "authors{agent model} task"},
		"Picked":      {Picked{}, "ranked task"},
		"TurnCounted": {TurnCounted{}, "task"},
		"Joined":      {Joined{}, "task"},
		"Branched":    {Branched{}, "task"},

		"Reread":  {Reread{}, ""},
		"SetMode": {SetMode{}, "mode"},
		"Retry":   {Retry{}, "message over question task work"},
		"Send":    {Send{}, "task text"},
		"Verify":  {Verify{}, "task"},
		"Approve": {Approve{}, "over question task work"},
		"Reject":  {Reject{}, "feedback over question task work"},
		"Undo":    {Undo{}, "cascade commits task"},
		"Redo":    {Redo{}, "subject task " + changes},
		"Received": {Received{}, "agent attempts digest " + failure +
			" from gave_up message over question ref remarks subject task withheld words worked " + changes},
		"Visit":    {Visit{}, "task"},
		"Presence": {Presence{}, "task there"},
		"Talked":   {Talked{}, "agent ending error id reset_at session task text " + usage + " " + windows},
		"Discard":  {Discard{}, "remark task"},
		"Choose":   {Choose{}, "task " + changes},
		"Note":     {Note{}, "over question task text work"},
		"Forget":   {Forget{}, "task"},
		"Said":     {Said{}, "prompt text"},
	}
	if got, want := slices.Sorted(maps.Keys(stored)), slices.Sorted(maps.Keys(want)); !slices.Equal(got, want) {
		t.Errorf("the stored events are\n%v, want\n%v", got, want)
	}
	for name, pinned := range want {
		if got := Name(pinned.event); got != name {
			t.Errorf("%T is stored as %q, want %q", pinned.event, got, name)
		}
		if got, err := Decode(name, []byte("{}")); err != nil || !reflect.DeepEqual(got, pinned.event) {
			t.Errorf("%s is read as %#v, %v", name, got, err)
		}
		if got := strings.Join(fieldsOf(reflect.TypeOf(pinned.event)), " "); got != pinned.fields {
			t.Errorf("the fields of %s are\n%s, want\n%s", name, got, pinned.fields)
		}
	}
}

func decode(t *testing.T, line string) Event {
	t.Helper()
	name, data, _ := strings.Cut(line, " ")
	e, err := Decode(name, []byte(data))
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return e
}

func TestFormat1sTurnsGetTheirExecutors(t *testing.T) {
	for _, c := range []struct {
		rules, began, executor string
		outlives               bool
	}{
		{`{}`, ``, "process", false},
		{`{"panes":true}`, ``, "tmux", true},
		{`{"fleet":true}`, ``, "temporal", true},
		{`{}`, `,"delegated":true`, "operator", true},
		{`{"panes":true}`, `,"delegated":true`, "operator", true},
		{`{"fleet":true}`, `,"delegated":true`, "operator", true},
	} {
		s := New()
		for _, line := range []string{
			`RunStarted {"id":"run","rules":` + c.rules + `}`,
			`Planned {"specs":[{"id":"T1","mark":"open"}],"order":["T1"]}`,
			`Began {"task":"T1","step":"open","id":"open-T1"}`,
			`Opened {"task":"T1","desk":{"path":"/there"}}`,
			`Began {"task":"T1","step":"turn","id":"turn-T1"` + c.began + `}`,
			`RunEnded {}`,
		} {
			s.Apply(decode(t, line))
		}
		task := s.Tasks["T1"]
		if outlived := task.Doing() == work.StepTurn; task.Turn.Executor != c.executor || outlived != c.outlives {
			t.Errorf("%+v: the executor is %q, and the turn outlived its run: %v", c, task.Turn.Executor, outlived)
		}
	}
}
