package core

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph/internal/work"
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
	folded  *State // from the journal alone
	read    int    // how many events that has had
	rules   Rules
	runs    int
	steps   map[string]Began // in flight

	plan     []work.Spec
	tip      string
	commits  map[string]commit
	passed   map[string]bool        // trees that a check has passed
	onBranch map[string]bool        // tasks whose work is on the branch
	approved map[string]bool        // since their last turn
	flagged  map[string]string      // what the guard found in a candidate
	shown    map[string]string      // the finding that a task waits with
	cleared  map[string]string      // the one that a person has approved
	reviewed map[string]bool        // work that the reviewer has passed
	seen     map[string]string      // the version that a person has approved
	proofs   map[string]*work.Proof // what the runs show, by Task.Judged
	doubted  map[string]string      // the work whose grave doubt a task waits with
	excused  map[string]string      // the work whose grave doubt a person has approved
	told     map[string][]string    // all that people have said to a task
	stoodOn  map[string]string      // the unlanded commit under a task's latest step
	checks   int
	now      time.Time
	reviews  int
	hard     *hardness  // nil unless there are tries and splits
	early    *earliness // nil unless tasks start early
	calm     bool       // nothing goes wrong and nobody interferes
}

type commit struct{ parent, task string }

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		t: t, rand: rand.New(rand.NewPCG(seed, 1)), seed: seed, state: New(), folded: New(), steps: map[string]Began{},
		tip: "root", commits: map[string]commit{}, passed: map[string]bool{},
		onBranch: map[string]bool{}, approved: map[string]bool{},
		flagged: map[string]string{}, shown: map[string]string{}, cleared: map[string]string{}, reviewed: map[string]bool{},
		seen: map[string]string{}, proofs: map[string]*work.Proof{},
		doubted: map[string]string{}, excused: map[string]string{}, stoodOn: map[string]string{},
	}
	w.rules = Rules{
		MaxParallelTurns: 1 + w.rand.IntN(4), MaxParallelChecks: 1 + w.rand.IntN(4), MaxAttempts: 1 + w.rand.IntN(3),
	}
	w.rules.Unchecked = seed%4 == 3 // only a hint, so it must be safe when wrong
	w.now, w.told = time.Unix(1e9, 0).UTC(), map[string][]string{}
	return w
}

func (w *world) chance(percent int) bool  { return w.rand.IntN(100) < percent }
func (w *world) mishap(percent int) bool  { return !w.calm && w.chance(percent) }
func (w *world) fresh(kind string) string { return fmt.Sprint(kind, w.rand.Uint32()) }

func (w *world) require(ok bool, format string, args ...any) {
	if ok {
		return
	}
	w.t.Helper()
	for _, e := range w.journal[max(0, len(w.journal)-40):] {
		data, _ := json.Marshal(e)
		w.t.Log(Name(e), string(data))
	}
	state, _ := w.state.Snapshot()
	w.t.Log(string(state))
	w.t.Fatalf("seed %d, rules %+v: %s", w.seed, w.rules, fmt.Sprintf(format, args...))
}

func (w *world) addTask() {
	spec := work.Spec{
		ID: fmt.Sprint("T", len(w.plan)+1), Mark: work.Open, ReadOnly: w.mishap(8), MayNotChange: w.mishap(8),
	}
	for _, earlier := range w.plan {
		if w.chance(20) || w.early != nil && w.chance(30) {
			spec.Needs = append(spec.Needs, earlier.ID)
		}
	}
	if w.mishap(15) {
		spec.Gate = []work.Gate{work.ManualGate, work.ApprovalGate}[w.rand.IntN(2)]
	}
	if w.early != nil && len(w.plan)%3 < 2 {
		spec.Names = []string{"shared.go"}
	}
	w.plan = append(w.plan, spec)
}

func (w *world) spec(id string) *work.Spec {
	return &w.plan[slices.IndexFunc(w.plan, func(s work.Spec) bool { return s.ID == id })]
}

func (w *world) view(t *work.Task) Task { return Task{t, w.state} }

func (w *world) record(e Event) {
	t, before := w.state.Tasks[TaskOf(e)], work.Task{}
	if t != nil {
		before = t.Clone()
	}
	w.journal = append(w.journal, e)
	w.hard.before(w, e)
	check := w.early.before(w, e)
	w.state.Apply(e)
	check()
	switch e := e.(type) {
	case Send:
		w.told[t.ID] = append(w.told[t.ID], e.Text)
	case Note:
		w.told[t.ID] = append(w.told[t.ID], e.Text)
	case Retry:
		w.told[t.ID] = append(w.told[t.ID], e.Message)
	case Reject:
		w.told[t.ID] = append(w.told[t.ID], e.Feedback)
	case Began:
		if e.Kind == work.StepTurn {
			w.requireTold(t)
		}
		if w.rules.MaxCost > 0 && w.view(t).spending() {
			w.require(t.Step.Budget > 0 && unshared(w.state) > -w.state.Run.roundingError(),
				"%s has $%f, which leaves $%f", t.ID, t.Step.Budget, unshared(w.state))
		}
		w.require(e.Kind != work.StepTurn || t.Turn.Session == "" || !before.Repeats.Afresh && before.Turn.Agent == e.Agent,
			"%s goes on with the wrong conversation", t.ID)
	case TurnEnded:
		w.require(!e.Ending.TurnedAway() || t.Attempts == before.Attempts-1, "%s paid for being turned away", t.ID)
		w.require(e.Incomplete == "" || t.Mark != work.Open || t.Hold() != nil && !w.view(t).WantsTurn(),
			"%s goes on, though its agent gave up", t.ID)
		held := t.Mark != work.Open || t.Hold() != nil && t.Hold().Cause == work.Operator
		w.require(e.Ending != work.Unanswered || held && t.Attempts == before.Attempts-1,
			"%s does not wait, at no attempt, for its late operator", t.ID)
	case VerdictGiven:
		if e.Step != work.StepRead || before.Successor != nil { // the id is now another task's
			break
		}
		objected := e.Verdict.Decision == work.SendBack
		excused := objected && before.Early.SentBack != "" && t.Attempts == before.Attempts-1 // its base was repaired
		unpaid := excused || t.Attempts == before.Attempts && (objected || t.Judging() == before.Judging())
		w.require(unpaid, "%s paid for a review that gave no verdict", t.ID)
		w.reviewed[e.Judged] = w.reviewed[e.Judged] || e.Verdict.Turn.Ending == work.Finished && e.Verdict.Turn.Text == passes
	case Approve:
		w.seen[t.ID] = e.Work
		if before.Approval() == work.Due {
			w.cleared[t.ID], w.excused[t.ID] = w.shown[t.ID], w.doubted[t.ID]
		}
	case VerdictCounted:
		if e.Failure == nil && !before.Undoing() {
			w.shown[t.ID] = w.flagged[before.Candidate.Commit]
			if w.doubted[t.ID] = ""; w.isGrave(&before) {
				w.doubted[t.ID] = before.Judged()
			}
			w.require(w.view(t).approved() == w.view(&before).approved() || w.shown[t.ID]+w.doubted[t.ID] != "",
				"%s lost its approval by passing", t.ID)
		}
	}
}

// requireTold holds a turn to all that was ever said to its task, and to those that it is a part of.
func (w *world) requireTold(t *work.Task) {
	task := w.state.ActionOn(t.ID, work.Definition{}).Task
	prompt := strings.Join(task.EarlierRemarks(), "\n") + task.Remark()
	for id, all := range w.told {
		for _, words := range all {
			concerns := id == t.OwnID() || strings.HasPrefix(t.ID, id+".")
			w.require(!concerns || strings.Contains(prompt, words), "%s is not told %q", t.ID, words)
		}
	}
}

// start begins a run. If one is under way, that is a crash: only the journal
// survives, and it must fold to the state that the dead run had.
func (w *world) start() {
	for _, e := range w.journal[w.read:] {
		data, _ := json.Marshal(e)
		decoded, err := Decode(Name(e), data)
		w.require(err == nil, "%v", err)
		w.folded.Apply(decoded)
	}
	w.read = len(w.journal)
	before, _ := w.state.Snapshot()
	after, _ := w.folded.Snapshot()
	w.require(string(before) == string(after), "the journal folds to\n%s\nbut the state was\n%s", after, before)
	loaded, err := FromSnapshot(after)
	w.require(err == nil, "the snapshot does not load: %v", err)
	for id, t := range loaded.Tasks {
		w.require(reflect.DeepEqual(t.Phase, w.state.Tasks[id].Phase), "the snapshot loses the phase of %s", id)
	}
	w.state = loaded

	attempts := map[string]int{}
	for id, began := range w.steps {
		if began.Kind == work.StepLand && w.chance(50) {
			w.land(id) // it got that far, and could not say so
		}
		if began.Kind == work.StepTurn && !began.Outlives {
			attempts[id] = w.state.Tasks[id].Attempts - 1
		}
	}
	w.runs++
	w.record(RunStarted{ID: fmt.Sprint("run", w.runs), Rules: w.rules, At: w.now})
	for id, want := range attempts {
		w.require(w.state.Tasks[id].Attempts == want, "%s lost an attempt to a crash", id)
	}
	for id, t := range w.state.Tasks {
		w.require(t.Hold() == nil || t.Hold().Cause != work.Operator,
			"%s still waits for an operator that was late last time", id)
		w.require(!w.steps[id].Outlives || t.Doing() == work.StepTurn, "%s lost its turn to a crash", id)
	}
	maps.DeleteFunc(w.steps, func(id string, _ Began) bool { return w.state.Tasks[id].Doing() == "" })
	w.look()
	w.askAgain()
	w.decide()
}

// askAgain is a person who repeats the command that a crash cut short as it landed.
func (w *world) askAgain() {
	for _, id := range w.state.Queue {
		var in Intent = Approve{On: On{id}}
		if w.state.Tasks[id].Undoing() {
			in = Undo{On: On{id}, Cascade: true}
		}
		if w.mishap(50) {
			w.require(w.state.Refusal(in) == nil, "%s of %s is refused: %v", Name(in), id, w.state.Refusal(in))
			w.approved[id] = true
			w.record(in)
		}
	}
}

func (w *world) inFlight(step work.StepKind) (n int) {
	for _, began := range w.steps {
		if began.Kind == step {
			n++
		}
	}
	return n
}

func (w *world) look() {
	if w.tip != w.state.Tip {
		w.record(Moved{Tip: w.tip})
	}
	defs := make([]work.Definition, len(w.plan))
	for i, spec := range w.plan {
		defs[i].Spec = spec
	}
	if change, ok := w.state.Replan(defs); ok {
		w.record(change)
	}
}

func (w *world) decide() {
	if w.inFlight(work.StepLand) == 0 {
		w.look()
		w.writeParts()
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
			if began.Kind == work.StepTurn {
				began.Executor, began.Outlives = w.executor()
			}
			w.steps[began.Task], e = began, began
		}
		w.record(e)
	}
}

func (w *world) executor() (name string, outlives bool) {
	switch {
	case w.chance(30):
		return "operator", true
	case w.rules.Panes:
		return "tmux", true
	}
	return "process", false
}

// oweNothing requires that a run at rest keeps no person's command waiting.
func (w *world) oweNothing() {
	s := w.state
	ranking := s.Ranking()
	for rank, t := range ranking.tasks {
		kind := kindOf(t)
		current := ranking.kinds.Next(kind, rank) == rank && t.Task == s.Tasks[t.ID] && len(ranking.tasks) == len(s.Tasks)
		w.require(current, "the ranking is out of date on %s", t.ID)
		seen := kind == active || !t.WantsQueue() && !t.WantsWorkspace() && (kind == fresh || !t.WantsTurn())
		w.require(seen, "the ranking overlooks %s", t.ID)
	}
	if len(w.steps) > 0 || w.state.Run.Stop != nil {
		return
	}
	if agent, waits := w.state.AwaitedAgent(); waits {
		w.require(w.state.Pauses[agent].Until.Sub(w.now) <= w.rules.MaxLimitWait, "the run waits too long for %s", agent)
		return
	}
	for _, t := range w.state.Tasks {
		w.require(!w.state.Owed(t), "the run rests, and owes %s something", t.ID)
	}
}

// allow holds a decision against the rules.
func (w *world) allow(b Began) {
	s, t := w.state, w.state.Tasks[b.Task]
	_, busy := w.steps[b.Task]
	w.require(!busy, "%s has two steps in flight", b.Task)
	for id, other := range s.Tasks {
		inCheckout := other.Workspace != nil && other.Workspace.Shared || w.steps[id].Shared
		w.require(!b.Shared || !inCheckout, "%s takes the checkout from %s", b.Task, id)
	}
	byHand := t.Writing().Sent || t.Undoing() || w.approved[t.ID]
	switch b.Kind {
	case work.StepTurn:
		w.require(t.Title == w.spec(t.OwnID()).Title || w.inFlight(work.StepLand) > 0,
			"%s is a task that has left the plan", t.ID)
		w.require(w.inFlight(work.StepTurn) < w.rules.MaxParallelTurns, "too many turns")
		w.require(t.Mark == work.Open && (len(s.Unmet(t)) == 0 || w.rules.StartEarly && t.Turn == nil),
			"%s is not ready for a turn", t.ID)
		w.require(t.Writing().Sent || s.Mode == Auto && t.Gate != work.ManualGate && !t.Occupied,
			"%s started against the person's will", t.ID)
		w.require(t.Writing().Sent || t.Attempts-t.Forgiven < w.rules.MaxAttempts, "%s is past its attempts", t.ID)
		w.require(t.Workspace.Shared == (w.rules.Shared && !t.ReadOnly), "%s is in the wrong kind of workspace", t.ID)
		w.allowAgent(b, t)
		w.approved[t.ID] = false
	case work.StepMerge:
		w.require(!w.rules.Amends || t.Undoing() || t.Verdicts.Amended != nil, "%s skips the hooks", t.ID)
	case work.StepTest:
		w.require(w.inFlight(work.StepTest) < w.rules.MaxParallelChecks, "too many checks")
		w.checks++
	case work.StepRead:
		w.require(w.passed[t.Candidate.Tree] && !t.Undoing(), "%s is reviewed before it has passed the checks", t.ID)
		w.require(s.Pauses.Available(b.Agent), "%s goes to a reviewer that is paused", t.ID)
		w.allowReader(b, t)
		w.reviews++
	case work.StepOpen:
		w.require(b.Onto == s.Tip || w.rules.StartEarly && (s.Unmet(t) != nil || t.Names != nil),
			"%s would start from work that has not landed", t.ID)
	case work.StepRelease:
		w.require(!t.Workspace.Is(work.Unsaved), "%s's workspace is given up unsaved", t.ID)
	case work.StepLand:
		found := w.flagged[t.Candidate.Commit]
		w.require(found == "" || w.approved[t.ID] && found == w.cleared[t.ID], "%s would land past the guard", t.ID)
		w.require(w.rules.Reader == "" || t.Undoing() || t.Judged() == "" || w.reviewed[t.Judged()],
			"%s would land unreviewed", t.ID)
		w.allowProof(t)
		w.require(t.Approval() != work.Given || w.seen[t.ID] == "" || w.seen[t.ID] == t.Version(),
			"%s would land what nobody has read", t.ID)
		w.require(w.inFlight(work.StepLand) == 0, "two landings at once")
		w.require(w.passed[t.Candidate.Tree], "%s would land unchecked", t.ID)
		w.require(byHand || s.Mode == Auto && t.Gate == "" && !t.Occupied, "%s would land without approval", t.ID)
		w.require(t.Undoing() || t.Mark == work.Open && len(s.Unmet(t)) == 0 && w.view(t).hasWork(),
			"%s is not ready to land", t.ID)
	}
}

// allowReader holds a review against the rules.
func (w *world) allowReader(b Began, t *work.Task) {
	author := cmp.Or(t.Turn, &work.Turn{Agent: w.rules.Agent}).Agent
	if w.rules.Reader != "" {
		w.require(b.Agent == w.rules.Reader || !w.state.Pauses.Available(w.rules.Reader) && b.Agent != author,
			"%s goes to the wrong reviewer", t.ID)
		return
	}
	other := func(agent string) bool {
		return agent != author && w.state.Pauses.Available(agent) && !slices.Contains(w.state.Run.Unable, agent)
	}
	mayReadOwn := slices.Contains(w.rules.SelfReaders, author) && !slices.ContainsFunc(w.rules.ReaderFallback, other)
	w.require(b.Agent != author || mayReadOwn, "%s is read by its author", t.ID)
	w.require(len(w.proofs[t.Judged()].Doubts()) > 0, "%s is reviewed with no doubt", t.ID)
}

func (w *world) isGrave(t *work.Task) bool {
	w.require(t.Judged() == "" || w.proofs[t.Judged()] != nil, "%s has a candidate that was built for other work", t.ID)
	return t.Judged() != "" && len(w.proofs[t.Judged()].Grave) > 0 && !w.reviewed[t.Judged()]
}

// allowProof holds a landing against what its runs show.
func (w *world) allowProof(t *work.Task) {
	if t.Undoing() || t.Judged() == "" {
		return
	}
	said := t.Candidate.Proof
	w.require(said.Agrees(w.proofs[t.Judged()]) && !said.Pending, "%s would land with the wrong evidence", t.ID)
	w.require(!w.isGrave(t) || w.approved[t.ID] && w.excused[t.ID] == t.Judged(),
		"%s would land unread with a grave doubt", t.ID)
	asked := t.Verdicts.Read.On == t.Judged() || w.view(t).approved() || len(w.view(t).Readers()) == 0
	w.require(len(said.Doubts()) == 0 || asked, "%s would land with a doubt that a reviewer could have read", t.ID)
}

// expect is what a merge can tell of the proof.
func (w *world) expect(t *work.Task) *work.Proof {
	on := t.Judged()
	if t.Undoing() || on == "" {
		return nil
	}
	if w.proofs[on] == nil {
		p := &work.Proof{On: on, Evidence: work.Proven}
		if w.mishap(30) {
			p.Evidence, p.Untested = work.Unproven, "code:1: untested"
		} else if w.mishap(30) {
			p.Evidence, p.Grave = work.ChangedExpectations, []string{"test:1: changed in " + on}
		}
		if w.proofs[on] = p; w.chance(30) { // it needs no run
			return p
		}
	}
	return cmp.Or(t.Proof(), &work.Proof{On: on, Evidence: work.Proven, Pending: true})
}

// allowAgent holds a turn against the pauses and the budget.
func (w *world) allowAgent(b Began, t *work.Task) {
	s, own := w.state, w.state.OwnAgent(t)
	w.require(s.Pauses.Available(b.Agent), "%s goes to %s, which is paused", t.ID, b.Agent)
	w.require(b.Agent == own || !s.Pauses.Available(own) || t.Repeats.Agents != nil,
		"%s goes to a fallback for no reason", t.ID)
	if t.Repeats.Afresh && t.Attempts > len(w.rules.Escalate) && b.Agent == t.Repeats.Agents[len(t.Repeats.Agents)-1] {
		other := func(agent string) bool { return agent != b.Agent && s.Pauses.Available(agent) }
		w.require(!slices.ContainsFunc(w.rules.Fallback, other), "%s stays with the agent that is stuck on it", t.ID)
	}
	spent := s.Run.Usage.Output // a dollar for each token
	w.require(w.rules.MaxCost == 0 || float64(spent) < w.rules.MaxCost, "%s starts past the cap on cost", t.ID)
	w.require(w.rules.MaxTokens == 0 || spent < w.rules.MaxTokens, "%s starts past the cap on tokens", t.ID)
}

// passTime is the engine's clock.
func (w *world) passTime(d time.Duration) {
	w.now = w.now.Add(d)
	for _, agent := range slices.Sorted(maps.Keys(w.state.Pauses)) {
		if !w.state.Pauses.Available(agent) && !w.now.Before(w.state.Pauses[agent].Until) {
			w.record(Resumed{agent})
		}
	}
}

// land moves the branch and ticks the plan, unless the branch has moved.
func (w *world) land(id string) bool {
	t := w.state.Tasks[id]
	for at := w.tip; at != "root"; at = w.commits[at].parent {
		if at == t.Candidate.Commit {
			return true
		}
	}
	if w.commits[t.Candidate.Commit].parent != w.tip {
		return false
	}
	w.require(t.Undoing() || !w.onBranch[id], "%s lands twice", id)
	w.tip, w.onBranch[id] = t.Candidate.Commit, !t.Undoing()
	w.spec(id).Mark = map[bool]work.Mark{false: work.Done, true: work.Open}[t.Undoing()]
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
	if w.record(result); w.state.Tasks[id].Split.Unseen != nil && w.mishap(20) {
		w.start() // the split is recorded, and not yet written
		return
	}
	w.decide()
}

func (w *world) perform(b Began, cancelled bool) Event {
	t := w.state.Tasks[b.Task]
	switch {
	case cancelled && b.Kind == work.StepTurn:
		return interrupted(b.Task, "")
	case cancelled:
		return StepAbandoned{On: b.On}
	case b.Kind != work.StepTurn && b.Kind != work.StepLand && w.mishap(1), w.breaksOnBase(b):
		return StepAbandoned{On: b.On, Error: "git broke"}
	}
	switch b.Kind {
	case work.StepOpen:
		if t.Workspace != nil {
			w.record(w.snapshot(t, w.mishap(20)))
		}
		return Opened{b.On, work.Workspace{Path: w.fresh("workspace"), Base: b.Onto, Tree: w.fresh("tree"), Shared: b.Shared}}
	case work.StepTurn:
		ended := TurnEnded{On: b.On, Agent: b.Agent}
		ended.Outcome = work.Outcome{Ending: work.Finished, Session: b.ID, Usage: work.Usage{Output: 1, Cost: new(1.0)}}
		switch {
		case w.hard != nil && w.mishap(8) && w.splittable(t) >= 0:
			ended.Parts, ended.Titles = []string{t.OwnID() + ".1", t.OwnID() + ".2"}, []string{"A", "B"}
		case w.mishap(15):
			ended.Ending = []work.Ending{
				work.Errored, work.Errored, work.Errored, work.Limited, work.Unavailable, work.LoggedOut, work.OverBudget,
			}[w.rand.IntN(7)]
		case b.Executor == "operator" && w.mishap(20):
			ended.Ending = work.Unanswered
		case w.mishap(5):
			ended.Question = "which one?"
		case w.mishap(4):
			ended.Incomplete = "the test seems wrong"
		case w.mishap(30):
			ended.AlreadyDone = "it is there"
		}
		if ended.Ending.TurnedAway() {
			ended.ResetAt = w.now.Add(time.Duration(w.rand.IntN(3)) * time.Hour)
			w.record(PauseAfter(b.Agent, ended.Outcome, w.now))
		}
		return ended
	case work.StepCollect:
		collected := w.snapshot(t, t.Turn != nil && t.Turn.Uncollected && !w.mishap(10) || w.mishap(20))
		collected.Lost = w.mishap(2)
		return collected
	case work.StepRelease:
		return Released{b.On}
	case work.StepAmend:
		if w.mishap(15) {
			return verdict(b, &work.Failure{Summary: "lint"})
		}
		return verdict(b, nil)
	case work.StepMerge:
		if w.mishap(10) || !t.Undoing() && t.Verdicts.Amended != nil && t.Verdicts.Amended.Failure != nil {
			race := w.early != nil && t.Work != nil && t.Work.Base != b.Onto
			return Merged{b.On, work.Candidate{Onto: b.Onto, Failure: &work.Failure{Summary: "conflict", Race: race}}}
		}
		c := work.Candidate{
			Onto: b.Onto, Commit: w.fresh("commit"),
			Tree: fmt.Sprint(b.Onto, t.OwnID(), cmp.Or(t.Work, &work.Work{}).Commit, t.Undoing()),
		}
		if !t.Undoing() && w.mishap(15) {
			w.flagged[c.Commit] = []string{"a test is removed", "a skip is added"}[w.rand.IntN(2)]
			c.Findings = []string{fmt.Sprint("file:", w.rand.IntN(20), ": ", w.flagged[c.Commit])}
		}
		w.commits[c.Commit], c.Proof, c.Size = commit{b.Onto, t.ID}, w.expect(t), len(w.journal)%7
		return Merged{b.On, c}
	case work.StepRead:
		return w.review(b, t)
	case work.StepTest:
		if w.mishap(20) {
			f := &work.Failure{Summary: "tests fail", Preexisting: w.chance(10)}
			if c := t.Candidate; w.early != nil && c != nil && t.Work != nil && t.Work.Base != c.Onto && !f.Preexisting {
				f.Race = w.chance(30)
			}
			return verdict(b, f)
		}
		passed := verdict(b, nil).(VerdictGiven)
		if c := t.Candidate; c != nil {
			if w.passed[c.Tree] = true; c.Proof.Owed() {
				passed.Verdict.Proof = w.proofs[c.Proof.On]
			}
		}
		return passed
	}
	if w.tip == t.Candidate.Onto && w.mishap(5) {
		return Held{b.On, work.Hold{Cause: work.InCheckout}}
	}
	if !w.land(b.Task) {
		return StepAbandoned{On: b.On}
	}
	return Landed{b.On, t.Candidate.Commit}
}

// passes is the only text with which the world's reviewer passes work.
const passes = "VERDICT: PASS"

func (w *world) review(b Began, t *work.Task) Event {
	turn := work.Outcome{Ending: work.Finished, Text: passes}
	switch {
	case w.mishap(20):
		turn.Text = []string{"VERDICT: FAIL", "", passes + "\nor not"}[w.rand.IntN(3)]
	case w.mishap(25):
		turn.Ending = []work.Ending{work.Errored, work.Limited, work.LoggedOut}[w.rand.IntN(3)]
	}
	if turn.Ending.TurnedAway() {
		w.record(PauseAfter(b.Agent, turn, w.now))
	}
	v := turn.AsReview()
	if w.rules.Reader == "" && (turn.Ending == work.Errored || turn.Ending == work.Finished && turn.Text == "") {
		v = work.Verdict{Decision: work.Pass, Unread: true, Turn: &turn}
	}
	return VerdictGiven{On: b.On, Step: b.Kind, Agent: b.Agent, Judged: t.Judged(), Verdict: v}
}

// verdict ends a judge's step with a failure, or with a pass for nil.
func verdict(b Began, f *work.Failure) Event {
	return VerdictGiven{On: b.On, Step: b.Kind, Verdict: work.SendBackIf(f)}
}

func (w *world) snapshot(t *work.Task, changed bool) Collected {
	if !changed {
		return Collected{On: On{t.ID}, Snapshot: work.Snapshot{Tree: t.Workspace.Tree}}
	}
	return Collected{On: On{t.ID}, Snapshot: work.Snapshot{
		Tree: w.fresh("tree"),
		Work: &work.Work{Base: t.Workspace.Base, Commit: w.fresh("work")},
		Ref:  fmt.Sprint("ref", len(w.journal)),
	}}
}

// ask passes on a person's intent, as the engine would: never during a landing.
func (w *world) ask(in Intent) {
	if w.inFlight(work.StepLand) > 0 {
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

// approval is for the task's work as it is now.
func (w *world) approval(on On) Approve {
	if t := w.state.Tasks[on.Task]; t != nil {
		return Approve{on, Seen{Work: t.Version()}}
	}
	return Approve{On: on}
}

// interfere is the user, or the machine, doing something at a bad moment.
func (w *world) interfere() {
	on := On{w.plan[w.rand.IntN(len(w.plan))].ID}
	words := fmt.Sprint("words ", len(w.journal), ".")
	intents := []Intent{
		SetMode{Auto}, SetMode{Auto}, SetMode{Interactive},
		Retry{On: on}, Retry{On: on, Message: words}, Send{on, words}, Verify{on}, w.approval(on),
		Reject{On: on, Feedback: words}, Note{On: on, Text: words}, Visit{on},
		Presence{on, true}, Presence{on, false}, Talked{On: on}, Undo{On: on, Cascade: w.chance(50)},
	}
	switch luck := w.rand.IntN(100); {
	case luck < 15:
		w.start()
		return
	case luck < 25:
		user := w.fresh("user")
		w.commits[user], w.tip = commit{parent: w.tip}, user
	case luck < 27 && w.spec(on.Task).Mark == work.Open && w.steps[on.Task].Kind != work.StepLand:
		if w.spec(on.Task).Title = w.fresh("another"); len(w.plan) == 1 {
			delete(w.told, on.Task) // nothing is left to tell it from a new plan's task
		}
	case luck < 30:
		w.addTask()
	case luck < 35 && !w.onBranch[on.Task] && w.steps[on.Task].Kind != work.StepLand:
		w.spec(on.Task).Mark = []work.Mark{work.Open, work.Skipped}[w.rand.IntN(2)]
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
