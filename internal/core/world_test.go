package core

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// world stands in for the engine, git, the agents and the user. It does each
// step that the core asks for, with luck drawn from a seed, and fails the test
// as soon as the core breaks a rule.
type world struct {
	t    *testing.T
	rand *rand.Rand
	seed uint64

	state   *State
	journal []Event
	rules   Rules
	runs    int
	steps   map[string]Began // in flight

	plan     []Spec
	tip      string
	commits  map[string]commit
	passed   map[string]bool   // trees that a check has passed
	onBranch map[string]bool   // items whose work is on the branch
	approved map[string]bool   // since their last turn
	flagged  map[string]string // what the guard found in a candidate
	shown    map[string]string // the finding that an item waits with
	cleared  map[string]string // the one that a person has approved
	reviewed map[string]bool   // work that the reviewer has passed
	checks   int
	now      time.Time
	reviews  int
	calm     bool // nothing goes wrong and nobody interferes
}

type commit struct{ parent, item string }

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		t: t, rand: rand.New(rand.NewPCG(seed, 1)), seed: seed, state: New(), steps: map[string]Began{},
		tip: "root", commits: map[string]commit{}, passed: map[string]bool{}, onBranch: map[string]bool{}, approved: map[string]bool{},
		flagged: map[string]string{}, shown: map[string]string{}, cleared: map[string]string{}, reviewed: map[string]bool{},
	}
	w.rules = Rules{MaxParallelTurns: 1 + w.rand.IntN(4), MaxParallelChecks: 1 + w.rand.IntN(4), MaxAttempts: 1 + w.rand.IntN(3)}
	w.rules.Unchecked = seed%4 == 3 // only a hint, so it must be safe when wrong
	w.now = time.Unix(1e9, 0).UTC()
	return w
}

func (w *world) chance(percent int) bool  { return w.rand.IntN(100) < percent }
func (w *world) mishap(percent int) bool  { return !w.calm && w.chance(percent) }
func (w *world) fresh(kind string) string { return fmt.Sprint(kind, w.rand.Uint32()) }

func (w *world) require(ok bool, format string, args ...any) {
	w.t.Helper()
	if ok {
		return
	}
	for _, e := range w.journal[max(0, len(w.journal)-40):] {
		data, _ := json.Marshal(e)
		w.t.Log(Name(e), string(data))
	}
	state, _ := json.Marshal(w.state)
	w.t.Log(string(state))
	w.t.Fatalf("seed %d, rules %+v: %s", w.seed, w.rules, fmt.Sprintf(format, args...))
}

func (w *world) addTask() {
	spec := Spec{ID: fmt.Sprint("T", len(w.plan)+1), Mark: Open, ReadOnly: w.mishap(8), MayNotChange: w.mishap(8)}
	for _, earlier := range w.plan {
		if w.chance(20) {
			spec.Needs = append(spec.Needs, earlier.ID)
		}
	}
	if w.mishap(15) {
		spec.Gate = []Gate{ManualGate, ApprovalGate}[w.rand.IntN(2)]
	}
	w.plan = append(w.plan, spec)
}

func (w *world) spec(id string) *Spec {
	return &w.plan[slices.IndexFunc(w.plan, func(s Spec) bool { return s.ID == id })]
}

func (w *world) record(e Event) {
	it, before := w.state.Items[TaskOf(e)], Item{}
	if it != nil {
		before = it.Clone()
	}
	w.journal = append(w.journal, e)
	w.state.Apply(e)
	switch e := e.(type) {
	case Send, Reject:
		kept := func(remark string) bool { return strings.Contains(remark, before.Message) }
		w.require(kept(it.Message) || slices.ContainsFunc(it.Remarks, kept), "%s lost the message %q", it.ID, before.Message)
	case Began:
		if w.rules.MaxCost > 0 && it.spending() {
			w.require(it.Share > 0 && w.state.unshared() > -w.state.roundingError(), "%s has $%f, which leaves $%f", it.ID, it.Share, w.state.unshared())
		}
		w.require(e.Step != StepTurn || it.Turn.Session == "" || !before.Afresh && before.Turn.Agent == e.Agent, "%s goes on with the wrong conversation", it.ID)
	case TurnEnded:
		w.require(!e.Ending.TurnedAway() || it.Attempts == before.Attempts-1, "%s paid for being turned away", it.ID)
		held := it.Mark != Open || it.Hold != nil && it.Hold.Cause == Operator
		w.require(e.Ending != Unanswered || held && it.Attempts == before.Attempts-1, "%s does not wait, at no attempt, for its late operator", it.ID)
	case Reviewed:
		if before.Successor != nil { // the id is now another task's
			break
		}
		objected := e.Ending == Finished && e.Objection() != nil
		w.require(it.Attempts == before.Attempts && (objected || it.Worked == before.Worked), "%s paid for a review that gave no verdict", it.ID)
		w.reviewed[e.Work] = w.reviewed[e.Work] || e.Ending == Finished && !objected
	case Approve:
		if before.Approval == Due {
			w.cleared[it.ID] = w.shown[it.ID]
		}
	case Judged:
		if e.Failure == nil && !before.Undo {
			w.shown[it.ID] = w.flagged[before.Candidate.Commit]
			w.require(it.approved() == before.approved() || w.shown[it.ID] != "", "%s lost its approval by passing", it.ID)
		}
	}
}

// start begins a run. If one is under way, that is a crash: only the journal
// survives, and it must fold to the state that the dead run had.
func (w *world) start() {
	reloaded := New()
	for _, e := range w.journal {
		data, _ := json.Marshal(e)
		decoded, err := Decode(Name(e), data)
		w.require(err == nil, "%v", err)
		reloaded.Apply(decoded)
	}
	before, _ := json.Marshal(w.state)
	after, _ := json.Marshal(reloaded)
	w.require(string(before) == string(after), "the journal folds to\n%s\nbut the state was\n%s", after, before)
	w.state = New()
	w.require(json.Unmarshal(after, w.state) == nil, "the snapshot does not load")

	attempts := map[string]int{}
	for id, began := range w.steps {
		if began.Step == StepLand && w.chance(50) {
			w.land(id) // it got that far, and could not say so
		}
		if began.Step == StepTurn && !w.rules.Panes && !began.Delegated {
			attempts[id] = w.state.Items[id].Attempts - 1
		}
	}
	w.runs++
	w.record(RunStarted{ID: fmt.Sprint("run", w.runs), Rules: w.rules, At: w.now})
	for id, want := range attempts {
		w.require(w.state.Items[id].Attempts == want, "%s lost an attempt to a crash", id)
	}
	for id, it := range w.state.Items {
		w.require(it.Hold == nil || it.Hold.Cause != Operator, "%s still waits for an operator that was late last time", id)
		w.require(!w.steps[id].Delegated || it.Step == StepTurn, "%s lost its request to a crash", id)
	}
	maps.DeleteFunc(w.steps, func(id string, _ Began) bool { return w.state.Items[id].Step == "" })
	w.look()
	w.askAgain()
	w.decide()
}

// askAgain is a person who repeats the command that a crash cut short as it landed.
func (w *world) askAgain() {
	for _, id := range w.state.Queue {
		var in Intent = Approve{On{id}}
		if w.state.Items[id].Undo {
			in = Undo{On: On{id}, Cascade: true}
		}
		if w.mishap(50) {
			w.require(w.state.Refusal(in) == nil, "%s of %s is refused: %v", Name(in), id, w.state.Refusal(in))
			w.approved[id] = true
			w.record(in)
		}
	}
}

func (w *world) inFlight(step Step) (n int) {
	for _, began := range w.steps {
		if began.Step == step {
			n++
		}
	}
	return n
}

func (w *world) look() {
	if w.tip != w.state.Tip {
		w.record(Moved{w.tip})
	}
	if change, ok := w.state.Replan(slices.Clone(w.plan)); ok {
		w.record(change)
	}
}

func (w *world) decide() {
	if w.inFlight(StepLand) == 0 {
		w.look()
	}
	for n := 0; ; n++ {
		w.require(n < 1000, "the core never stops deciding")
		e := w.state.Next()
		if e == nil {
			w.oweNothing()
			return
		}
		if began, ok := e.(Began); ok {
			w.allow(began)
			began.Delegated = began.Step == StepTurn && w.chance(30)
			w.steps[began.Task], e = began, began
		}
		w.record(e)
	}
}

// oweNothing requires that a run at rest keeps no person's command waiting.
func (w *world) oweNothing() {
	s := w.state
	for rank, it := range s.agenda().ranked {
		kind := s.sorted.kinds[rank]
		w.require(kind == s.kindOf(it) && it == s.Items[it.ID] && len(s.sorted.kinds) == len(s.Items), "the agenda is out of date on %s", it.ID)
		w.require(kind == active || !s.wantsCheck(it) && !s.wantsDesk(it) && (kind == fresh || !s.wantsTurn(it)), "the agenda overlooks %s", it.ID)
	}
	if len(w.steps) > 0 || w.state.Run.Stop != nil {
		return
	}
	if agent, waits := w.state.AwaitedAgent(); waits {
		w.require(w.state.Pauses[agent].Until.Sub(w.now) <= w.rules.MaxLimitWait, "the run waits too long for %s", agent)
		return
	}
	for _, it := range w.state.Items {
		w.require(!w.state.Owed(it), "the run rests, and owes %s something", it.ID)
	}
}

// allow holds a decision against the rules.
func (w *world) allow(b Began) {
	s, it := w.state, w.state.Items[b.Task]
	_, busy := w.steps[b.Task]
	w.require(!busy, "%s has two steps in flight", b.Task)
	for id, other := range s.Items {
		inCheckout := other.Desk != nil && other.Desk.Shared || w.steps[id].Shared
		w.require(!b.Shared || !inCheckout, "%s takes the checkout from %s", b.Task, id)
	}
	byHand := it.Send || it.Undo || w.approved[it.ID]
	switch b.Step {
	case StepTurn:
		w.require(it.Title == w.spec(it.ID).Title || w.inFlight(StepLand) > 0, "%s is a task that has left the plan", it.ID)
		w.require(w.inFlight(StepTurn) < w.rules.MaxParallelTurns, "too many turns")
		w.require(it.Mark == Open && len(s.Unmet(it)) == 0, "%s is not ready for a turn", it.ID)
		w.require(it.Send || s.Mode == Auto && it.Gate != ManualGate && !it.Occupied, "%s started against the person's will", it.ID)
		w.require(it.Send || it.Attempts-it.Forgiven < w.rules.MaxAttempts, "%s is past its attempts", it.ID)
		w.require(it.Desk.Shared == (w.rules.Shared && !it.ReadOnly), "%s is in the wrong kind of workspace", it.ID)
		w.allowAgent(b, it)
		w.approved[it.ID] = false
	case StepMerge:
		w.require(!w.rules.Hooks || it.Undo || it.Hooked != nil, "%s skips the hooks", it.ID)
	case StepCheck:
		w.require(w.inFlight(StepCheck) < w.rules.MaxParallelChecks, "too many checks")
		w.checks++
	case StepReview:
		w.require(w.passed[it.Candidate.Tree] && !it.Undo, "%s is reviewed before it has passed the checks", it.ID)
		w.require(s.Available(b.Agent), "%s goes to a reviewer that is paused", it.ID)
		w.require(b.Agent == w.rules.Reviewer || !s.Available(w.rules.Reviewer) && (it.Turn == nil || b.Agent != it.Turn.Agent), "%s goes to the wrong reviewer", it.ID)
		w.reviews++
	case StepOpen:
		w.require(b.Onto == s.Tip, "%s would start from work that has not landed", it.ID)
	case StepRelease:
		w.require(!it.Desk.Stale, "%s's workspace is given up unsaved", it.ID)
	case StepLand:
		found := w.flagged[it.Candidate.Commit]
		w.require(found == "" || w.approved[it.ID] && found == w.cleared[it.ID], "%s would land past the guard", it.ID)
		w.require(w.rules.Reviewer == "" || it.Undo || it.Work == nil || w.reviewed[it.Work.Commit], "%s would land unreviewed", it.ID)
		w.require(w.inFlight(StepLand) == 0, "two landings at once")
		w.require(w.passed[it.Candidate.Tree], "%s would land unchecked", it.ID)
		w.require(byHand || s.Mode == Auto && it.Gate == "" && !it.Occupied, "%s would land without approval", it.ID)
		w.require(it.Undo || it.Mark == Open && len(s.Unmet(it)) == 0 && it.hasWork(), "%s is not ready to land", it.ID)
	}
}

// allowAgent holds a turn against the pauses and the budget.
func (w *world) allowAgent(b Began, it *Item) {
	s, own := w.state, w.state.OwnAgent(it)
	w.require(s.Available(b.Agent), "%s goes to %s, which is paused", it.ID, b.Agent)
	w.require(b.Agent == own || !s.Available(own) || it.Stumped != nil, "%s goes to a fallback for no reason", it.ID)
	if it.Afresh && b.Agent == it.Stumped[len(it.Stumped)-1] {
		other := func(agent string) bool { return agent != b.Agent && s.Available(agent) }
		w.require(!slices.ContainsFunc(w.rules.Fallback, other), "%s stays with the agent that is stuck on it", it.ID)
	}
	spent := s.Run.Usage.Output // a dollar for each token
	w.require(w.rules.MaxCost == 0 || float64(spent) < w.rules.MaxCost, "%s starts past the cap on cost", it.ID)
	w.require(w.rules.MaxTokens == 0 || spent < w.rules.MaxTokens, "%s starts past the cap on tokens", it.ID)
}

// passTime is the engine's clock.
func (w *world) passTime(d time.Duration) {
	w.now = w.now.Add(d)
	for _, agent := range slices.Sorted(maps.Keys(w.state.Pauses)) {
		if !w.state.Available(agent) && !w.now.Before(w.state.Pauses[agent].Until) {
			w.record(Resumed{agent})
		}
	}
}

// land moves the branch and ticks the plan, unless the branch has moved.
func (w *world) land(id string) bool {
	it := w.state.Items[id]
	for at := w.tip; at != "root"; at = w.commits[at].parent {
		if at == it.Candidate.Commit {
			return true
		}
	}
	if w.commits[it.Candidate.Commit].parent != w.tip {
		return false
	}
	w.require(it.Undo || !w.onBranch[id], "%s lands twice", id)
	w.tip, w.onBranch[id] = it.Candidate.Commit, !it.Undo
	w.spec(id).Mark = map[bool]Mark{false: Done, true: Open}[it.Undo]
	return true
}

// finishStep ends one of the steps in flight.
func (w *world) finishStep() {
	ids := slices.Sorted(maps.Keys(w.steps))
	began := w.steps[ids[w.rand.IntN(len(ids))]]
	w.finish(began.Task, w.perform(began, slices.Contains(w.state.Unwanted(), began.Task) && w.chance(80)))
}

func (w *world) finish(id string, result Event) {
	delete(w.steps, id)
	w.record(result)
	w.decide()
}

func (w *world) perform(b Began, cancelled bool) Event {
	it := w.state.Items[b.Task]
	switch {
	case cancelled && b.Step == StepTurn:
		return TurnEnded{On: b.On, Outcome: Outcome{Ending: Interrupted}}
	case cancelled:
		return Stumbled{On: b.On}
	case b.Step != StepTurn && b.Step != StepLand && w.mishap(1):
		return Stumbled{On: b.On, Error: "git broke"}
	}
	switch b.Step {
	case StepOpen:
		if it.Desk != nil {
			w.record(w.snapshot(it, w.mishap(20)))
		}
		return Opened{b.On, Desk{Path: w.fresh("desk"), Base: b.Onto, Tree: w.fresh("tree"), Shared: b.Shared}}
	case StepTurn:
		ended := TurnEnded{On: b.On, Agent: b.Agent, Outcome: Outcome{Ending: Finished, Session: b.ID, Usage: Usage{Output: 1, Cost: new(1.0)}}}
		switch {
		case w.mishap(15):
			ended.Ending = []Ending{Errored, Errored, Errored, Limited, Unavailable, LoggedOut, OverBudget}[w.rand.IntN(7)]
		case b.Delegated && w.mishap(20):
			ended.Ending = Unanswered
		case w.mishap(5):
			ended.Question = "which one?"
		}
		if ended.Ending.TurnedAway() {
			ended.ResetAt = w.now.Add(time.Duration(w.rand.IntN(3)) * time.Hour)
			w.record(PauseAfter(b.Agent, ended.Outcome, w.now))
		}
		return ended
	case StepCollect:
		collected := w.snapshot(it, it.Turn != nil && it.Turn.Unjudged && !w.mishap(10) || w.mishap(20))
		collected.Lost = w.mishap(2)
		return collected
	case StepRelease:
		return Released{b.On}
	case StepHook:
		if w.mishap(15) {
			return Hooked{On: b.On, Refusal: &Failure{Summary: "lint"}}
		}
		return Hooked{On: b.On}
	case StepMerge:
		if w.mishap(10) || !it.Undo && it.Hooked != nil && it.Hooked.Refusal != nil {
			return Merged{b.On, Candidate{Onto: b.Onto, Failure: &Failure{Summary: "conflict"}}}
		}
		c := Candidate{Onto: b.Onto, Commit: w.fresh("commit"), Tree: fmt.Sprint(b.Onto, it.ID, it.Work, it.Undo)}
		if !it.Undo && w.mishap(15) {
			w.flagged[c.Commit] = []string{"a test is removed", "a skip is added"}[w.rand.IntN(2)]
			c.Findings = []string{fmt.Sprint("file:", w.rand.IntN(20), ": ", w.flagged[c.Commit])}
		}
		w.commits[c.Commit] = commit{b.Onto, it.ID}
		return Merged{b.On, c}
	case StepReview:
		return w.review(b, it)
	case StepCheck:
		if w.mishap(20) {
			return Checked{On: b.On, Failure: &Failure{Summary: "tests fail", Preexisting: w.chance(10)}}
		}
		if it.Candidate != nil {
			w.passed[it.Candidate.Tree] = true
		}
		return Checked{On: b.On}
	}
	if w.tip == it.Candidate.Onto && w.mishap(5) {
		return Held{b.On, Hold{Cause: Checkout}}
	}
	if !w.land(b.Task) {
		return Stumbled{On: b.On}
	}
	return Landed{b.On, it.Candidate.Commit}
}

func (w *world) review(b Began, it *Item) Event {
	reviewed := Reviewed{On: b.On, Agent: b.Agent, Work: it.Work.Commit, Outcome: Outcome{Ending: Finished, Text: verdictPass}}
	switch {
	case w.mishap(20):
		reviewed.Text = []string{verdictFail, "", verdictPass + "\nor not"}[w.rand.IntN(3)]
	case w.mishap(25):
		reviewed.Ending = []Ending{Errored, Limited, LoggedOut}[w.rand.IntN(3)]
	}
	if reviewed.Ending.TurnedAway() {
		w.record(PauseAfter(b.Agent, reviewed.Outcome, w.now))
	}
	return reviewed
}

func (w *world) snapshot(it *Item, changed bool) Collected {
	if !changed {
		return Collected{On: On{it.ID}, Snapshot: Snapshot{Tree: it.Desk.Tree}}
	}
	return Collected{On: On{it.ID}, Snapshot: Snapshot{Tree: w.fresh("tree"), Work: &Work{Base: it.Desk.Base, Commit: w.fresh("work")}}}
}

// ask passes on a person's intent, as the engine would: never during a landing.
func (w *world) ask(in Intent) {
	if w.inFlight(StepLand) > 0 {
		return
	}
	w.look()
	if w.state.Refusal(in) == nil {
		if _, ok := in.(Approve); ok {
			w.approved[TaskOf(in)] = true
		}
		w.record(in)
	}
	w.decide()
}

// interfere is the user, or the machine, doing something at a bad moment.
func (w *world) interfere() {
	on := On{w.plan[w.rand.IntN(len(w.plan))].ID}
	intents := []Intent{
		SetMode{Auto}, SetMode{Auto}, SetMode{Interactive}, Retry{On: on}, Retry{on, "so"}, Send{on, "go"}, Verify{on}, Approve{on},
		Reject{On: on}, Visit{on}, Presence{on, true}, Presence{on, false}, Talked{On: on}, Undo{On: on, Cascade: w.chance(50)},
	}
	switch luck := w.rand.IntN(100); {
	case luck < 15:
		w.start()
		return
	case luck < 25:
		user := w.fresh("user")
		w.commits[user], w.tip = commit{parent: w.tip}, user
	case luck < 27 && w.spec(on.Task).Mark == Open && w.steps[on.Task].Step != StepLand:
		w.spec(on.Task).Title = w.fresh("another")
	case luck < 30:
		w.addTask()
	case luck < 35 && !w.onBranch[on.Task] && w.steps[on.Task].Step != StepLand:
		w.spec(on.Task).Mark = []Mark{Open, Skipped}[w.rand.IntN(2)]
	case luck > 92:
		w.passTime(time.Hour)
	case luck < 38:
		w.ask(Stopping{Cause: []StopCause{Requested, Aborted}[w.rand.IntN(2)]})
	default:
		w.ask(intents[w.rand.IntN(len(intents))])
	}
	w.decide()
}

// runOut finishes steps until none is left.
func (w *world) runOut() {
	for n := 0; len(w.steps) > 0; n++ {
		w.require(n < 10000, "the run never ends")
		w.finishStep()
	}
}
