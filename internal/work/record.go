package work

// Record is a task as it passes from one scope to another. It is stored, so a Task's JSON names must stay.
type Record struct {
	Task  Task      `json:"task"`
	Phase FlatPhase `json:"phase"`
}

// RecordOf leaves out what stays with the task's own scope: its step, its workspace and its tries.
func RecordOf(t *Task) *Record {
	kept := t.Clone()
	kept.Step, kept.Workspace, kept.Occupied, kept.Successor = nil, nil, false, nil
	kept.Candidate, kept.Tries, kept.Asked = nil, Tries{}, Asked{}
	return &Record{kept, t.FlatPhase()}
}

// Restore returns the task.
func (r *Record) Restore() *Task {
	t := r.Task.Clone()
	t.Phase = r.Phase.Phase()
	return &t
}
