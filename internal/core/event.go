package core

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// Event is a fact about a run.
type Event interface{ apply(*State) }

// On names the task that an event is about.
type On struct {
	Task string `json:"task"`
}

func (o On) about() string { return o.Task }

// TaskOf returns the task that e is about, or "".
func TaskOf(e Event) string {
	if on, ok := e.(interface{ about() string }); ok {
		return on.about()
	}
	return ""
}

// stored has each event under its name in the journal. Those names and the JSON
// fields are a file format: add to them, and change none. Go's names are free.
var stored = map[string]Event{
	"RunStarted": RunStarted{}, "RunEnded": RunEnded{}, "Stopping": Stopping{}, "Disowned": Disowned{},
	"Planned": Planned{}, "Moved": Moved{}, "Paused": Paused{}, "Resumed": Resumed{}, "Measured": Measured{},

	"Began": Began{}, "Placed": Placed{}, "Stumbled": StepAbandoned{}, "Faulted": FailureNoted{},
	"Opened": Opened{}, "TurnEnded": TurnEnded{}, "Collected": Collected{}, "Released": Released{},
	"Merged": Merged{}, "Verdict": VerdictGiven{}, "Judged": VerdictCounted{}, "TurnCounted": TurnCounted{},
	"Landed": Landed{}, "Held": Held{}, "Freed": Freed{}, "Branched": Branched{},
	"TriesBegan": TriesBegan{}, "Picked": Picked{}, "Joined": Joined{}, "SplitRefused": SplitRefused{},

	"Reread": Reread{}, "SetMode": SetMode{}, "Retry": Retry{}, "Send": Send{}, "Verify": Verify{},
	"Approve": Approve{}, "Reject": Reject{}, "Undo": Undo{}, "Redo": Redo{}, "Received": Received{},
	"Visit": Visit{}, "Presence": Presence{}, "Talked": Talked{}, "Discard": Discard{}, "Forget": Forget{}, "Said": Said{},
	"Choose": Choose{}, "Note": Note{},
}

var storedNames = func() map[reflect.Type]string {
	names := map[reflect.Type]string{}
	for name, e := range stored {
		names[reflect.TypeOf(e)] = name
	}
	return names
}()

// Name returns the name that e is stored under.
func Name(e Event) string { return storedNames[reflect.TypeOf(e)] }

// Decode rebuilds a stored event from its name and JSON.
func Decode(name string, data []byte) (Event, error) {
	if stored[name] == nil {
		return nil, fmt.Errorf("unknown event %q", name)
	}
	e := reflect.New(reflect.TypeOf(stored[name]))
	err := json.Unmarshal(data, e.Interface())
	return e.Elem().Interface().(Event), err
}
