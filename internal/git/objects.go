package git

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// object is what git knows by a name. Its id is "" if that is nothing.
type object struct {
	id, kind string
	size     int
	data     string
}

// lookUp asks git for an object's id and size, and for the verb "contents" its bytes too.
func (r *Repo) lookUp(verb, rev string) (o object, err error) {
	err = r.reader.ask(verb+" "+rev+"\x00", func(out *bufio.Reader) error {
		header, err := out.ReadString('\n')
		if err != nil {
			return err
		}
		// A missing object's name is echoed, line breaks and all.
		if rest, missing := strings.CutPrefix(rev+" missing\n", header); missing {
			_, err = out.Discard(len(rest))
			return err
		}
		if _, err := fmt.Sscan(header, &o.id, &o.kind, &o.size); err != nil || verb != "contents" {
			return err
		}
		var data strings.Builder
		data.Grow(o.size + 1)
		if _, err = io.CopyN(&data, out, int64(o.size)+1); err == nil {
			o.data = data.String()[:o.size]
		}
		return err
	})
	if err != nil {
		return object{}, fmt.Errorf("%s: %w", rev, err)
	}
	return o, nil
}

// read returns a whole object.
func (r *Repo) read(rev string) (object, error) {
	if id, followed := r.follow(rev); followed && id == "" {
		return object{}, nil
	} else if followed {
		rev = id
	}
	if o, ok := r.recent.get(rev); ok {
		return o, nil
	}
	o, err := r.lookUp("contents", rev)
	r.recent.put(o)
	return o, err
}

func (r *Repo) contents(rev string) (id string, data []byte, err error) {
	o, err := r.read(rev)
	if o.id == "" {
		return "", nil, err
	}
	return o.id, []byte(o.data), err
}

// Resolve returns the id of the object that rev names, or "" if there is none.
func (r *Repo) Resolve(rev string) (string, error) {
	if id, followed := r.follow(rev); followed {
		return id, nil
	}
	o, err := r.lookUp("info", rev)
	return o.id, err
}

// TreeOf returns a commit's tree.
func (r *Repo) TreeOf(commit string) (string, error) {
	tree, err := r.Resolve(commit + "^{tree}")
	if err == nil && tree == "" {
		err = fmt.Errorf("commit %s is not in the repository", commit)
	}
	return tree, err
}

// ReadFile returns a file in a commit or tree, or nil if it is not there.
func (r *Repo) ReadFile(tree, path string) ([]byte, error) {
	_, data, err := r.contents(tree + ":" + path)
	return data, err
}

// Sizes returns the size of each file on either side of the changes, by its id.
// Submodules have none.
func (r *Repo) Sizes(changes []Change) (map[string]int, error) {
	sizes := map[string]int{}
	for _, change := range changes {
		for _, e := range []Entry{change.Old, change.New} {
			if e.Absent() || e.isSubmodule() {
				continue
			}
			o, err := r.lookUp("info", e.ID)
			if err != nil {
				return nil, err
			}
			sizes[e.ID] = o.size
		}
	}
	return sizes, nil
}
