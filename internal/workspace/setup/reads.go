package setup

import (
	"maps"
	"path"
	"slices"

	"ralph/internal/git"
)

// No list of manifests says that `make` reads the source. So ralph watches what
// setup reads, and runs it again when any of that changes.

// Reads are the tracked files that setup has read. "DIR/*.EXT" stands for those
// of a type that it read in a folder that it listed, and "*" for all.
type Reads map[string]bool

func sameType(file string) string { return path.Dir(file) + "/*" + path.Ext(file) }

// Watch adds which of the files below dir are read during a call.
func (r Reads) Watch(dir string, files []string, call func() error) error {
	folders := map[string]bool{".": true}
	for _, file := range files {
		for dir := path.Dir(file); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	stop := watchReads(dir, slices.Collect(maps.Keys(folders)))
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

func (r Reads) affectedBy(c git.Change) bool {
	inNewFolder := c.Old.Absent() && r[path.Dir(path.Dir(c.Path))+"/*"+path.Ext(c.Path)]
	return r["*"] || r[c.Path] || r[sameType(c.Path)] || inNewFolder || c.New.IsSubmodule()
}
