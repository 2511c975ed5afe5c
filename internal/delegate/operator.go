package delegate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"ralph/internal/text"
)

// Open is a request that has no answer yet.
type Open struct {
	Request
	Project string `json:"project"`
	// Awaited is false if whoever asked has died. A run uses the answer when it is
	// started again.
	Awaited bool `json:"awaited"`
}

// List returns the open requests of all the checkout's projects, oldest first.
func List(top string) []Open {
	all := []Open{}
	for _, f := range folders(top) {
		for id := range f.files() {
			// Remove takes the request first, so it is read last. A malformed answer can still be put right.
			if _, _, err := f.answer(id); err == nil {
				continue
			}
			open := Open{Project: f.Project, Awaited: f.awaited(id)}
			if data, err := f.read(f.requestFile(id)); err == nil && json.Unmarshal(data, &open.Request) == nil {
				open.ID = id
				open.Metadata.RequestFile, open.Metadata.ResponseFile = f.requestFile(id), f.responseFile(id)
				all = append(all, open)
			}
		}
	}
	slices.SortFunc(all, func(a, b Open) int {
		return cmp.Or(cmp.Compare(a.Timestamp, b.Timestamp), cmp.Compare(a.Task, b.Task), cmp.Compare(a.ID, b.ID))
	})
	return all
}

// Respond answers an open request, and returns it. The id is only ever compared,
// so it cannot name a file elsewhere.
func Respond(top, id string, answer Answer) (Open, error) {
	var ids []string
	for _, open := range List(top) {
		if open.ID == id {
			f := Folder{top, open.Project}
			file, err := f.publish(f.responseFile(id), encode(answer, ""))
			if err != nil {
				return open, fmt.Errorf("cannot write the answer: %w", err)
			}
			return open, file.Close()
		}
		if open.Task == id {
			return Open{}, fmt.Errorf("%s is a task; the id of its request is %s", id, open.ID)
		}
		ids = append(ids, open.ID)
	}
	return Open{}, fmt.Errorf("no request %q is open%s. It may have been answered, timed out or withdrawn,\n"+
		"so leave its workspace alone. See what is open with: ralph delegate list",
		text.Line(id, 80), text.Suggest(id, ids))
}
