package secret

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"ralph/internal/git"
)

const (
	lfsPointer = "version https://git-lfs.github.com/spec/"
	pieceSize  = 1 << 20
)

var errBinary = errors.New("the file is binary")

// InLarge finds the secrets that a change adds to a text file that is over MaxSize or kept in Git LFS.
// Blob is the new version as git stores it, unless that is over MaxSize.
func InLarge(repo *git.Repo, c git.Change, size int, blob string) ([]Found, error) {
	inLFS := strings.HasPrefix(blob, lfsPointer)
	if size <= MaxSize && !inLFS {
		return nil, nil
	}
	search := func(e git.Entry) ([]Found, error) {
		s := &searcher{path: c.Path}
		args := []string{"cat-file", "blob", e.ID}
		if inLFS {
			args = []string{"cat-file", "--filters", "--path=" + c.Path, e.ID}
		}
		if err := repo.Cmd.Stream(s, args...); err != nil && !s.binary {
			return nil, err
		}
		return s.flush(), nil
	}
	found, err := search(c.New)
	if len(found) == 0 || c.Old.Absent() {
		return found, err
	}
	had, err := search(c.Old)
	return slices.DeleteFunc(found, func(f Found) bool {
		return slices.ContainsFunc(had, func(old Found) bool { return slices.Equal(old.Parts, f.Parts) })
	}), err
}

// A searcher reads a file in pieces that overlap by the longest secret.
type searcher struct {
	path   string
	piece  []byte
	lines  int // before the piece
	found  []Found
	binary bool
}

func (s *searcher) Write(p []byte) (int, error) {
	if bytes.IndexByte(p, 0) >= 0 {
		s.binary = true
		return 0, errBinary
	}
	s.piece = append(s.piece, p...)
	if len(s.piece) >= pieceSize {
		s.flush()
	}
	return len(p), nil
}

func (s *searcher) flush() []Found {
	for _, f := range Added(s.path, "", string(s.piece)) {
		f.Line += s.lines
		s.found = append(s.found, f)
	}
	done := max(0, len(s.piece)-longestKey)
	s.lines += bytes.Count(s.piece[:done], []byte("\n"))
	s.piece = append(s.piece[:0], s.piece[done:]...)
	return s.found
}
