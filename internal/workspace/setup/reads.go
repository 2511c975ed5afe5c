package setup

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"ralph/internal/git"
	"ralph/internal/toolchain"
)

// No list of manifests says that `make` reads the source. So ralph watches what
// setup reads, and runs it again when any of that changes.

// Reads is what setup has been seen to depend on in a tree.
type Reads struct {
	All     bool               // it could not be watched
	Files   map[string]bool    // that it read; "DIR/*.EXT" stands for those of a type, in a folder that it listed
	Types   map[string]bool    // the extensions of what it read in any folder that it listed, manifests aside
	Folders map[string]listing // every tracked one
}

// listing says which files matter when they come to a folder, or go.
type listing int

const (
	unlisted listing = iota
	// Nearly every tool lists the top and the folders that have a manifest, so only Types count there.
	// So it is wherever a plain install looks for manifests.
	listedForTypes
	listedForAll
)

func sameType(file string) string { return path.Dir(file) + "/*" + path.Ext(file) }

// NewReads starts on a tree with these files. What was read before still counts, since
// a build that is partly cached reads less the second time.
func NewReads(files []string, before Reads) Reads {
	r := Reads{Files: map[string]bool{}, Types: map[string]bool{}, Folders: map[string]listing{}}
	maps.Copy(r.Files, before.Files)
	maps.Copy(r.Types, before.Types)
	for _, file := range files {
		for folder := file; folder != "."; {
			folder = path.Dir(folder)
			r.Folders[folder] = before.Folders[folder]
		}
	}
	return r
}

// Watch adds what is read of those files, below dir, during a call that runs a command.
func (r *Reads) Watch(dir string, files []string, command string, call func()) {
	listed, programs := listedForAll, map[string]bool{}
	if root, err := os.OpenRoot(dir); err == nil {
		defer root.Close()
		if linked, plain := toolchain.PlainInstall(command, files, root.FS()); plain {
			listed = listedForTypes
			for _, file := range linked {
				programs[file], r.Files[file] = true, true
			}
		}
	}
	stop := watchReads(dir, slices.Collect(maps.Keys(r.Folders)))
	call()
	opened, complete := stop()
	r.All = r.All || !complete
	for folder := range r.Folders {
		if opened[folder+"/"] {
			r.Folders[folder] = max(r.Folders[folder], listed)
		}
	}
	for _, file := range files {
		if folder := path.Dir(file); folder == "." || toolchain.IsManifest(file) {
			r.Folders[folder] = min(r.Folders[folder], listedForTypes)
		}
	}
	for _, file := range files {
		info, err := os.Lstat(filepath.Join(dir, file))
		if !programs[file] && (opened[file] || err == nil && isLinkedTo(info)) {
			r.add(file)
		}
	}
}

func (r *Reads) add(file string) {
	r.Files[file] = true
	if listing := r.Folders[path.Dir(file)]; listing != unlisted && !toolchain.IsManifest(file) {
		r.Types[path.Ext(file)], r.Files[sameType(file)] = true, listing == listedForAll
	}
}

func (r *Reads) affectedBy(c git.Change) bool {
	if r.All || r.Files[c.Path] || r.Files[sameType(c.Path)] || c.New.IsSubmodule() {
		return true
	}
	if !c.Old.Absent() && !c.New.Absent() {
		return false
	}
	isLink := c.Old.IsLink() || c.New.IsLink() // it may lead to a manifest
	// A new file shows in the nearest folder that was there. A deleted one may take its folders with it.
	for folder := c.Path; folder != "."; {
		folder = path.Dir(folder)
		listing, wasThere := r.Folders[folder]
		if listing == listedForAll || listing == listedForTypes && (r.Types[path.Ext(c.Path)] || isLink) {
			return true
		}
		if wasThere && c.Old.Absent() {
			break
		}
	}
	return false
}
