package journal

import (
	"encoding/json"

	"ralph/internal/core"
	"ralph/internal/work"
)

// decode rebuilds a stored event of any format.
func decode(name string, data []byte) (core.Event, error) {
	if upgrade, old := format1Events[name]; old {
		return upgrade(data)
	}
	return core.Decode(name, data)
}

// format1Events has an event for each judge, where there is now one for all. Nothing in it may change.
var format1Events = map[string]func([]byte) (core.Event, error){
	"Hooked": func(data []byte) (core.Event, error) {
		var e struct {
			core.On
			work.Amendment
			Refusal *work.Failure
		}
		err := json.Unmarshal(data, &e)
		v := work.SendBackIf(e.Refusal)
		v.Amendment = e.Amendment
		return core.VerdictGiven{On: e.On, Step: work.StepAmend, Verdict: v}, err
	},
	"Checked": func(data []byte) (core.Event, error) {
		var e struct {
			core.On
			Failure *work.Failure
			Early   bool
		}
		err := json.Unmarshal(data, &e)
		v := work.SendBackIf(e.Failure)
		return core.VerdictGiven{On: e.On, Step: work.StepTest, Verdict: v, Early: e.Early}, err
	},
	"Reviewed": func(data []byte) (core.Event, error) {
		var e struct {
			core.On
			work.Outcome
			Agent, Work string
		}
		err := json.Unmarshal(data, &e)
		v := e.AsReview()
		return core.VerdictGiven{On: e.On, Step: work.StepRead, Agent: e.Agent, Judged: e.Work, Verdict: v}, err
	},
}
