package checkout

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
)

// An image is some of the checkout's paths exactly as they are on disk, which a
// tree cannot say: it has no folders of its own, one permission bit, and
// contents that filters have been through. With each path it has all its folders.
type image map[string]node

// node is what is at one path.
type node struct {
	exists bool
	mode   fs.FileMode
	data   string // a file's blob, or a link's target
}

func (n node) isDir() bool  { return n.exists && n.mode.IsDir() }
func (n node) isFile() bool { return n.exists && n.mode.IsRegular() }

// like is equality, apart from the permissions of folders.
func (n node) like(other node) bool { return n == other || n.isDir() && other.isDir() }

// paths are in order, so a folder comes before what it holds.
func (im image) paths() []string { return slices.Sorted(maps.Keys(im)) }

// images takes, stores and lays out images of the user's checkout.
type images struct{ repo *git.Repo }

// touched lists all that git may make or remove in carrying out the changes.
func (s images) touched(changes []git.Change) []string {
	all := image{}
	for _, change := range changes {
		for name := change.Path; name != "."; name = path.Dir(name) {
			all[name] = node{}
		}
		if !change.Old.Absent() || change.New.IsSubmodule() {
			continue
		}
		// Empty folders give way to a new file.
		_ = filepath.WalkDir(filepath.Join(s.repo.Checkout, change.Path), func(full string, _ fs.DirEntry, _ error) error {
			all[strings.TrimPrefix(full, s.repo.Checkout+"/")] = node{}
			return nil
		})
	}
	return all.paths()
}

// capture takes an image of paths, which are in order and include their folders.
func (s images) capture(paths []string) (image, error) {
	im := image{}
	var files []string
	for _, name := range paths {
		im[name] = node{}
		if dir := path.Dir(name); dir != "." && !im[dir].isDir() { // never look through a link
			continue
		}
		full := filepath.Join(s.repo.Checkout, name)
		info, err := os.Lstat(full)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		n := node{exists: true, mode: info.Mode()}
		if n.isFile() {
			files = append(files, name)
		} else if n.mode&fs.ModeSymlink != 0 {
			if n.data, err = os.Readlink(full); err != nil {
				return nil, err
			}
		}
		im[name] = n
	}
	for some := range slices.Chunk(files, 200) {
		ids, err := s.repo.Cmd.Line(append([]string{"hash-object", "-w", "--no-filters", "--"}, some...)...)
		if err != nil {
			return nil, err
		}
		for i, id := range strings.Fields(ids) {
			im[some[i]] = node{true, im[some[i]].mode, id}
		}
	}
	return im, nil
}

const (
	imageRefs    = "refs/ralph/undo/"
	manifestName = "manifest"
	manifestLine = "%t %o %q %q\n"
)

// keep takes an image and stores it as a commit, which a ref holds against gc.
func (s images) keep(paths []string) (im image, commit string, err error) {
	if im, err = s.capture(paths); err != nil {
		return nil, "", err
	}
	var manifest []byte
	blobs := map[string]string{}
	for _, name := range paths {
		n := im[name]
		manifest = fmt.Appendf(manifest, manifestLine, n.exists, uint32(n.mode), n.data, name)
		if n.isFile() {
			blobs[n.data] = "100644 blob " + n.data + "\t" + n.data + "\n"
		}
	}
	listing := strings.Join(slices.Collect(maps.Values(blobs)), "")
	commit, err = s.repo.CommitBlobs(listing, map[string][]byte{manifestName: manifest}, "HEAD", "Files kept for undo")
	if err != nil {
		return nil, "", err
	}
	return im, commit, s.repo.SaveRefs(git.Ref{Name: imageRefs + commit, ID: commit})
}

func (s images) read(commit string) (image, error) {
	manifest, err := s.repo.ReadFile(commit, manifestName)
	if err == nil && manifest == nil {
		err = fmt.Errorf("the files that were kept as %s%s are no longer in the repository", imageRefs, commit)
	}
	im := image{}
	for line := range strings.Lines(string(manifest)) {
		var n node
		var name string
		if _, err := fmt.Sscanf(line, manifestLine, &n.exists, (*uint32)(&n.mode), &n.data, &name); err != nil {
			return nil, fmt.Errorf("%s%s: %w", imageRefs, commit, err)
		}
		im[name] = n
	}
	return im, err
}
