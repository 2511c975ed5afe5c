package git

import (
	"io/fs"
	"strings"
	"sync"
)

// recent holds the objects that were last read or written. An object never
// changes, and the steps of a task ask for the same few again and again. It can
// be pruned, though, so that it is here does not prove that it is stored.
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

// follow resolves ID^{commit}, ID^{tree} and ID:PATH through recent objects, to ""
// for a path that is not there. It leaves other names, and anything amiss, to git.
func (r *Repo) follow(rev string) (id string, followed bool) {
	id, rest := cutID(rev)
	if id == "" {
		return "", false
	}
	switch path, isPath := strings.CutPrefix(rest, ":"); {
	case rest == "^{commit}":
		o, _ := r.read(id)
		return o.id, o.kind == "commit"
	case rest == "^{tree}":
		return r.followToTree(id)
	case isPath && fs.ValidPath(path) && path != ".":
		if tree, followed := r.followToTree(id); followed {
			return r.followPath(tree, path)
		}
	}
	return "", false
}

func (r *Repo) followToTree(id string) (tree string, followed bool) {
	o, _ := r.read(id)
	if o.kind == "commit" {
		tree, _ = cutID(strings.TrimPrefix(o.data, "tree "))
		return tree, tree != ""
	}
	return o.id, o.kind == "tree"
}

func (r *Repo) followPath(tree, path string) (id string, followed bool) {
	o, _ := r.read(tree)
	if o.kind != "tree" {
		return "", false
	}
	name, below, nested := strings.Cut(path, "/")
	e := findEntry(o, name)
	if nested && e.mode == folderMode {
		return r.followPath(e.id(), below)
	}
	return e.id(), e.name == "" || !nested && e.mode != submoduleMode
}
