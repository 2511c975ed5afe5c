package git

import (
	"io/fs"
	"strings"
	"sync"
)

// recent holds the objects that were last read or written. An object never
// changes, and the steps of a task ask for the same few again and again.
type recent struct {
	mu      sync.Mutex
	objects map[string]object
	size    int
}

const recentSize = 1 << 20 // bytes

func (c *recent) get(id string) (object, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o, ok := c.objects[id]
	return o, ok
}

func (c *recent) put(o object) {
	size := len(o.id) + o.size
	if o.id == "" || size > recentSize/2 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += size; c.objects == nil || c.size > recentSize {
		c.objects, c.size = map[string]object{}, size
	}
	c.objects[o.id] = o
}

// cutID splits a whole object id, of either length, off the start of s.
func cutID(s string) (id, rest string) {
	rest = strings.TrimLeft(s, "0123456789abcdef")
	if length := len(s) - len(rest); length == 40 || length == 64 {
		return s[:length], rest
	}
	return "", s
}

// follow resolves ID^{commit}, ID^{tree} and ID:PATH through recent objects.
// It leaves all other names, and anything unusual or amiss, to git.
func (r *Repo) follow(rev string) (id string, followed bool) {
	id, rest := cutID(rev)
	path, isPath := strings.CutPrefix(rest, ":")
	if id == "" || rest != "^{commit}" && rest != "^{tree}" && (!isPath || !fs.ValidPath(path) || path == ".") {
		return "", false
	}
	o, _ := r.read(id)
	switch {
	case rest == "^{"+o.kind+"}":
		return o.id, true
	case o.kind == "commit":
		id, _ = cutID(strings.TrimPrefix(o.data, "tree "))
	case o.kind != "tree" || !isPath:
		return "", false
	}
	if !isPath {
		return id, id != ""
	}
	found := treeEntry{mode: folderMode}
	for name := range strings.SplitSeq(path, "/") {
		if found.mode != folderMode {
			return "", false
		}
		tree, _ := r.read(id)
		if tree.kind != "tree" {
			return "", false
		}
		if found = findEntry(tree, name); found.name == "" {
			return "", true
		}
		id = found.id()
	}
	return id, found.mode != submoduleMode
}
