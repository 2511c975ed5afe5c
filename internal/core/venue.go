package core

// Venue is where a turn takes place. Every venue but Child keeps one contract:
// the turn is started by its id, goes on when its run dies, and has one durable
// outcome, which the next run picks up by that id.
type Venue int

// The venues.
const (
	Child   Venue = iota // a process of the run
	Pane                 // its task's tmux pane
	Request              // a request to the operator, in a file
	Fleet                // a worker on another machine
)

// Venue says where the turn takes place.
func (t *Turn) Venue() Venue {
	switch {
	case t.Delegated:
		return Request
	case t.InPane:
		return Pane
	case t.Remote:
		return Fleet
	}
	return Child
}

// Outlives reports whether the turn goes on when its run dies, for the next to pick up.
func (t *Turn) Outlives() bool { return t.Venue() != Child }

// Placed says which of the fleet's workers has an item's step, in the course of
// that step. With no worker, the step waits for one.
type Placed struct {
	On
	Worker string `json:"worker,omitempty"`
}

func (e Placed) apply(s *State) {
	it := s.Items[e.Task]
	it.Worker, it.Unplaced = e.Worker, e.Worker == ""
}

// withdrawn reports whether the item's turn waits for a worker, and may no
// longer start when one comes.
func (s *State) withdrawn(it *Item) bool {
	stopping := s.Run.Stop != nil && s.Run.Stop.Cause != BrokenBase
	return it.Step == StepTurn && it.Unplaced && (stopping || s.Mode == Interactive && !it.Send)
}
