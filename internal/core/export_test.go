package core

// Scheduler is package schedule, which imports this one. So an external test hands it to the world.
var Scheduler struct {
	Next     func(*State) Event
	Unwanted func(*State) []string
}

func (s *State) Next() Event        { return Scheduler.Next(s) }
func (s *State) Unwanted() []string { return Scheduler.Unwanted(s) }
