package workspace

import (
	"context"
	"maps"
	"path"
	"slices"

	"ralph/internal/git"
)

// No list of manifests says that `make` reads the source. So ralph watches what
// setup reads, and runs it again when any of that changes.

// reads are the tracked files that setup has read. "DIR/*.EXT" stands for those
// of a type that it read in a folder that it listed, and "*" for all.
type reads map[string]bool

func sameType(file string) string { return path.Dir(file) + "/*" + path.Ext(file) }

// watch adds what is read during a call.
func (r reads) watch(ctx context.Context, w *Workspace, call func() error) error {
	var files []string
	folders := map[string]bool{".": true}
	for _, f := range w.folders(ctx) {
		index, err := f.git().ReadIndex()
		if err != nil {
			return err
		}
		for _, file := range index.Paths() {
			files = append(files, f.path+file)
			for dir := path.Dir(f.path + file); !folders[dir]; dir = path.Dir(dir) {
				folders[dir] = true
			}
		}
	}
	stop := watchReads(w.Path, slices.Collect(maps.Keys(folders)))
	err := call()
	opened, complete := stop()
	r["*"] = r["*"] || !complete
	for _, file := range files {
		if !opened[file] {
			continue
		}
		if r[file] = true; opened[path.Dir(file)+"/"] && path.Dir(file) != "." { // nearly every tool lists the top
			r[sameType(file)] = true
		}
	}
	return err
}

func (r reads) affectedBy(c git.Change) bool {
	inNewFolder := c.Old.Absent() && r[path.Dir(path.Dir(c.Path))+"/*"+path.Ext(c.Path)]
	return r["*"] || r[c.Path] || r[sameType(c.Path)] || inNewFolder || c.New.IsSubmodule()
}
