package fleet

import (
	"cmp"
	"fmt"
	"strings"

	"ralph/internal/text"
)

// Offer is what a worker says that it can do.
type Offer struct {
	Name       string   `json:"name"`
	Agents     []string `json:"agents,omitempty"`
	Slots      int      `json:"slots,omitempty"`
	CheckSlots int      `json:"check_slots,omitempty"`
}

// Capacity is all but the name, in words.
func (o Offer) Capacity() string {
	return fmt.Sprintf("%s (%s) and %s at once", text.Count(o.Slots, "turn"),
		cmp.Or(strings.Join(o.Agents, ", "), "no agent"), text.Count(o.CheckSlots, "check"))
}

// Awaited says what a job with no worker waits for.
func Awaited(agent string) string {
	if agent == "" {
		return "no worker is free to run checks"
	}
	return "no free worker has the agent " + agent
}
