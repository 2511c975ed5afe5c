package core

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// Event is a fact about a run. Events are stored, so their names and JSON
// fields are a file format: add to them, and never rename.
type Event interface{ apply(*State) }

// On names the item that an event is about.
type On struct {
	Task string `json:"task"`
}

func (o On) item() string { return o.Task }

// TaskOf returns the item that e is about, or "".
func TaskOf(e Event) string {
	if on, ok := e.(interface{ item() string }); ok {
		return on.item()
	}
	return ""
}

// Name is the stored name of e's type.
func Name(e Event) string { return reflect.TypeOf(e).Name() }

var decoders = map[string]func([]byte) (Event, error){
	"RunStarted": decode[RunStarted], "RunEnded": decode[RunEnded], "Stopping": decode[Stopping],
	"Planned": decode[Planned], "Moved": decode[Moved], "Paused": decode[Paused], "Resumed": decode[Resumed],
	"Disowned": decode[Disowned],

	"Began": decode[Began], "Opened": decode[Opened], "TurnEnded": decode[TurnEnded],
	"Collected": decode[Collected], "Released": decode[Released], "Stumbled": decode[Stumbled],
	"Faulted": decode[Faulted], "Placed": decode[Placed],

	"Hooked": decode[Hooked], "Merged": decode[Merged], "Checked": decode[Checked], "Judged": decode[Judged],
	"Landed": decode[Landed], "Held": decode[Held], "Freed": decode[Freed], "Reviewed": decode[Reviewed],

	"Reread": decode[Reread], "SetMode": decode[SetMode], "Retry": decode[Retry], "Send": decode[Send],
	"Verify": decode[Verify], "Approve": decode[Approve], "Reject": decode[Reject], "Undo": decode[Undo],
	"Visit": decode[Visit], "Presence": decode[Presence], "Talked": decode[Talked], "Redo": decode[Redo],

	"Discard": decode[Discard], "Forget": decode[Forget], "Said": decode[Said], "Received": decode[Received],
}

func decode[E Event](data []byte) (Event, error) {
	var e E
	err := json.Unmarshal(data, &e)
	return e, err
}

// Decode rebuilds a stored event from its name and JSON.
func Decode(name string, data []byte) (Event, error) {
	decoder, ok := decoders[name]
	if !ok {
		return nil, fmt.Errorf("unknown event %q", name)
	}
	return decoder(data)
}
