package git

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ralph/internal/text"
)

// Obstacle is something of the user's that stands in a landing's way.
type Obstacle struct {
	Reason string
	Paths  []string // folders in which a change could remove it
}

func (o *Obstacle) Error() string { return o.Reason }

var lockName = regexp.MustCompile(`'([^']*\.lock)': File exists`)

func (r *Repo) lockObstacle(err error) error {
	match := lockName.FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	return &Obstacle{"another git command holds " + match[1] + "; let it finish, or delete the file if none is running", []string{filepath.Dir(match[1])}}
}

// Obstructed returns what stands in a landing's way now, or nil. It writes
// nothing, so it does not stir those who watch the checkout.
func (r *Repo) Obstructed(l Landing) error {
	for _, file := range []string{filepath.Join(r.GitDir, "index"), filepath.Join(r.GitDir, "HEAD"), filepath.Join(r.Common, heads, l.Branch)} {
		if exists(file + ".lock") {
			return r.lockObstacle(errors.New("'" + file + ".lock': File exists"))
		}
	}
	holder, err := r.holder(l.Branch)
	if err == nil && holder != nil {
		_, err = r.clearWay(holder, l.in(holder, r))
	}
	return err
}

// clearWay returns an *Obstacle if the landing would overwrite anything of the
// user's. Git's own test is not enough: it overwrites ignored files in silence.
// A file that already is what would land is no obstacle, and is returned as an
// index entry to set. That is how a half-done landing is picked up.
func (r *Repo) clearWay(c *checkout, l Landing) (arrived []string, err error) {
	for _, state := range [][2]string{{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"rebase-apply", "git am"}} {
		if exists(filepath.Join(c.gitDir, state[0])) {
			return nil, &Obstacle{"you are in the middle of a " + state[1] + "; finish or abort it", []string{c.gitDir}}
		}
	}
	changes, err := r.Changes(l.From, l.Files)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	status, err := c.fields("status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	dirty := map[string]string{} // path to git's two letters, for the index and the file
	var inTheWay []string
	for _, line := range status {
		if dirty[line[3:]] = line[:2]; strings.Contains(line[:2], "U") || line[:2] == "AA" || line[:2] == "DD" {
			inTheWay = append(inTheWay, line[3:]) // git updates nothing while any conflict is open
		}
	}
	leaving := map[string]bool{}
	for _, change := range changes {
		leaving[change.Path] = change.New.Absent()
	}
	for _, change := range changes {
		letters, edited := dirty[change.Path]
		var loose []string
		if change.Old.Absent() && !change.New.isSubmodule() {
			loose = c.occupants(change.Path, leaving)
		}
		switch {
		case !edited && len(loose) == 0:
		case c.holds(change) && (!edited || letters[0] == ' ' || letters[1] == ' '):
			arrived = append(arrived, change.New.at(change.Path))
		case edited:
			inTheWay = append(inTheWay, change.Path)
		default:
			inTheWay = append(inTheWay, loose...)
		}
	}
	if len(inTheWay) > 0 {
		return nil, c.filesObstacle(inTheWay)
	}
	return arrived, nil
}

// occupants returns what is on disk where a new file would go, or where one of
// its folders would, and is not about to be deleted.
func (c *checkout) occupants(file string, leaving map[string]bool) (found []string) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(c.dir, dir)); err == nil && !info.IsDir() {
			if leaving[dir] {
				return nil
			}
			return []string{dir}
		}
	}
	_ = filepath.WalkDir(filepath.Join(c.dir, file), func(full string, d fs.DirEntry, err error) error {
		if name := strings.TrimPrefix(full, c.dir+"/"); err == nil && !d.IsDir() && !leaving[name] {
			found = append(found, name)
		}
		return nil
	})
	return found
}

// holds reports whether the checkout's file is already the change's new one.
func (c *checkout) holds(change Change) bool {
	full := filepath.Join(c.dir, change.Path)
	info, err := os.Lstat(full)
	var id string
	switch {
	case err != nil || info.IsDir():
		return change.New.Absent()
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(full)
		id, _ = c.withStdin([]byte(target)).line("hash-object", "--stdin")
	case info.Mode().IsRegular():
		id, _ = c.line("hash-object", "--", change.Path)
	}
	return id == change.New.ID
}

func (c *checkout) filesObstacle(files []string) *Obstacle {
	slices.Sort(files)
	files = slices.Compact(files)
	folders := []string{c.gitDir}
	for _, file := range files {
		for dir := file; dir != "."; {
			dir = path.Dir(dir)
			folders = append(folders, filepath.Join(c.dir, dir))
		}
	}
	slices.Sort(folders)
	names := strings.Join(files[:min(len(files), 5)], ", ")
	if len(files) > 5 {
		names += " and " + text.Count(len(files)-5, "more file")
	}
	return &Obstacle{"you have uncommitted changes in " + names + "; commit or move them", slices.Compact(folders)}
}
