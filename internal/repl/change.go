package repl

import (
	"strings"

	"ralph/internal/git"
	"ralph/internal/render"
	"ralph/internal/text"
)

// change is the difference between two commits, ready to show.
type change struct {
	from, to string
	files    []git.FileStat
	patch    string
}

// patchSize bounds the diff that is held and shown at once.
const patchSize = 8 << 20

func (r *repl) changeOf(from, to string) (c change, err error) {
	c = change{from: from, to: to}
	if c.files, err = r.project.Repo.Stats(from, to); err == nil {
		c.patch, err = r.patchOf(c)
	}
	return c, err
}

// patchOf returns the diff of all of a change, or of some paths.
func (r *repl) patchOf(c change, paths ...string) (string, error) {
	var patch head
	err := r.project.Repo.Diff(&patch, c.from, c.to, paths...)
	if patch.cut {
		patch.kept.WriteString("\n\\ The rest is too long to show: git diff " + render.Short(c.from) + " " + render.Short(c.to) + "\n")
	}
	return patch.kept.String(), err
}

// head keeps the first patchSize bytes that are written to it.
type head struct {
	kept strings.Builder
	cut  bool
}

func (h *head) Write(p []byte) (int, error) {
	n := min(len(p), patchSize-h.kept.Len())
	h.kept.Write(p[:n])
	h.cut = h.cut || n < len(p)
	return len(p), nil
}

// uncommitted is what the user's files hold that their last commit does not.
func (r *repl) uncommitted() (change, error) {
	now, err := r.project.Checkout.Uncommitted()
	if err != nil {
		return change{}, err
	}
	last, err := r.project.Repo.Resolve(now + "^")
	if err != nil {
		return change{}, err
	}
	return r.changeOf(last, now)
}

// proposed is the proposal, and has no files if there is none.
func (r *repl) proposed() (change, error) {
	p, err := r.Proposal()
	if p == nil {
		return change{}, err
	}
	return r.changeOf(p.Base, p.Commit)
}

func (c change) size() string { return text.Count(len(c.files), "file") }

func (c change) paths() (paths []string) {
	for _, file := range c.files {
		paths = append(paths, file.Paths()...)
	}
	return paths
}

// show prints a change's files, and its diff as draw does.
func (r *repl) show(title string, c change, draw func(*render.Stream, string) error) error {
	return r.page(func(out *render.Stream) error {
		out.Printf("\n%s\n", out.Paint(render.Bold, title))
		render.Stats(out, c.files)
		out.Printf("\n")
		defer out.Printf("\n")
		return draw(out, c.patch)
	})
}
