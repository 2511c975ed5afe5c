package git

import (
	"strconv"
	"strings"
)

// Sizes returns the size of each file on either side of the changes, by its id.
// Submodules have none.
func (r *Repo) Sizes(changes []Change) (map[string]int, error) {
	var ids []byte
	for _, change := range changes {
		for _, e := range []Entry{change.Old, change.New} {
			if !e.Absent() && !e.isSubmodule() {
				ids = append(ids, e.ID+"\n"...)
			}
		}
	}
	sizes := map[string]int{}
	if ids == nil {
		return sizes, nil
	}
	out, err := r.shell.withStdin(ids).output("cat-file", "--batch-check=%(objectname) %(objectsize)")
	for line := range strings.Lines(string(out)) {
		id, size, _ := strings.Cut(strings.TrimSpace(line), " ")
		sizes[id], _ = strconv.Atoi(size) // a missing object is as good as empty
	}
	return sizes, err
}
