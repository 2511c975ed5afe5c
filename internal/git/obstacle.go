package git

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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

var lockName = text.Regexp(`'([^']*\.lock)': File exists`)

// lockObstacle turns a failure to take one of git's locks into an *Obstacle.
func lockObstacle(err error) error {
	if !isContended(err) {
		return err
	}
	match := lockName().FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	return &Obstacle{"another git command holds " + match[1] + "; let it finish, or delete the file if none is running", []string{filepath.Dir(match[1])}}
}

// locked fails as git would if a lock that a landing needs is taken. The
// branch's holder may be nil.
func (r *Repo) locked(holder *checkout, branch string) error {
	needed := []string{filepath.Join(r.Common, heads, branch)}
	if holder != nil {
		needed = append(needed, filepath.Join(holder.gitDir, "index"), filepath.Join(holder.gitDir, "HEAD"))
	}
	for _, file := range needed {
		if exists(file + ".lock") {
			return lockTaken(file)
		}
	}
	return nil
}

func lockTaken(file string) error {
	return &Error{Command: "update-ref", Stderr: "'" + file + ".lock': File exists"}
}

// refusal is an obstacle that only trying to land revealed. It stands until the
// checkout changes, or a waiting run would try again without end.
type refusal struct {
	obstacle  *Obstacle
	condition string
}

func (c *checkout) condition() string {
	status, _ := c.line("status", "--porcelain")
	return status
}

// Obstructed returns what stands in a landing's way now, or nil. It writes
// nothing, so it does not stir those who watch the checkout.
func (r *Repo) Obstructed(l Landing) error {
	holder, err := r.holder(l.Branch)
	if err := errors.Join(err, lockObstacle(r.locked(holder, l.Branch))); err != nil || holder == nil {
		return err
	}
	// Once the branch has moved, this landing is void, and only its successor can tell.
	if tip, err := r.Tip(l.Branch); err != nil || tip != l.From {
		return err
	}
	stored, _ := r.refusals.Load(l.To)
	if last, ok := stored.(refusal); ok && last.condition == holder.condition() {
		return last.obstacle
	}
	_, err = r.clearWay(holder, l.in(holder, r))
	return err
}

// operation names what the user is in the middle of, if anything.
func (c *checkout) operation() string {
	for _, state := range [][2]string{{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"rebase-apply", "git am"}} {
		if exists(filepath.Join(c.gitDir, state[0])) {
			return state[1]
		}
	}
	return ""
}

// untouched reports whether each file that a landing changes is, in the index and
// byte for byte on disk, as the landing expects it. When in doubt it says no.
func (r *Repo) untouched(c *checkout, index *plainIndex, l Landing) bool {
	const worthReading = 1 << 20
	changes, err := r.Changes(l.From, l.Files)
	return err == nil && c.operation() == "" && !slices.ContainsFunc(changes, func(change Change) bool {
		if index.entry(change.Path) != change.Old {
			return true
		}
		if change.Old.Absent() {
			return index.clashes(change.Path) || c.occupants(change.Path, nil) != nil
		}
		file := filepath.Join(c.dir, change.Path)
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > worthReading {
			return true
		}
		have, readErr := os.ReadFile(file)
		id, want, err := r.contents(change.Old.ID)
		return readErr != nil || err != nil || id == "" || !bytes.Equal(have, want)
	})
}

// way is what to do to a checkout's index before git will update its files.
type way struct {
	arrived []string // entries to set
	hidden  hidden   // files to reveal
}

// clearWay returns an *Obstacle if the landing would overwrite anything of the
// user's. Git's own test is not enough: it overwrites ignored files in silence.
// A file that already is what would land is no obstacle, and is returned as an
// index entry to set. That is how a half-done landing is picked up.
func (r *Repo) clearWay(c *checkout, l Landing) (w way, err error) {
	if operation := c.operation(); operation != "" {
		return w, &Obstacle{"you are in the middle of a " + operation + "; finish or abort it", []string{c.gitDir}}
	}
	changes, err := r.Changes(l.From, l.Files)
	if err != nil || len(changes) == 0 {
		return w, err
	}
	status, err := c.fields("status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return w, err
	}
	dirty := map[string]string{} // path to git's two letters, for the index and the file
	var inTheWay []string
	for _, line := range status {
		if dirty[line[3:]] = line[:2]; strings.Contains(line[:2], "U") || line[:2] == "AA" || line[:2] == "DD" {
			inTheWay = append(inTheWay, line[3:]) // git updates nothing while any conflict is open
		}
		// A file that is only in the index is not on disk to be found, and git would drop it.
		if line[:2] == "AD" && slices.ContainsFunc(changes, func(c Change) bool { return c.clashesWith(line[3:]) }) {
			inTheWay = append(inTheWay, line[3:])
		}
	}
	leaving := map[string]bool{}
	for _, change := range changes {
		leaving[change.Path] = change.New.Absent()
	}
	if w.hidden, err = c.hiddenFiles(true); err != nil {
		return w, err
	}
	w.hidden = w.hidden.only(func(path string) bool { _, changing := leaving[path]; return changing })
	for _, change := range changes {
		letters, edited := dirty[change.Path]
		if !edited && w.hidden.has(change.Path) && !c.holds(change.Path, change.Old) {
			letters, edited = " M", true
		}
		var loose []string
		if change.Old.Absent() && !change.New.isSubmodule() {
			loose = c.occupants(change.Path, leaving)
		}
		switch {
		case !edited && len(loose) == 0:
		case c.holds(change.Path, change.New) && (!edited || letters[0] == ' ' || letters[1] == ' '):
			w.arrived = append(w.arrived, change.New.at(change.Path))
		case edited:
			inTheWay = append(inTheWay, change.Path)
		default:
			inTheWay = append(inTheWay, loose...)
		}
	}
	if len(inTheWay) > 0 {
		return w, c.filesObstacle(inTheWay)
	}
	return w, nil
}

// clashesWith reports whether the change needs a folder where the file is, or
// puts a file where one of its folders is.
func (c Change) clashesWith(file string) bool {
	return !c.New.Absent() && (within(c.Path, file+"/") || within(file, c.Path+"/"))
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

// holds reports whether the checkout's file is the given one.
func (c *checkout) holds(file string, want Entry) bool {
	full := filepath.Join(c.dir, file)
	info, err := os.Lstat(full)
	var id string
	switch {
	case err != nil || info.IsDir():
		return want.Absent()
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(full)
		id, _ = c.withStdin([]byte(target)).line("hash-object", "--stdin")
	case info.Mode().IsRegular():
		id, _ = c.line("hash-object", "--", file)
	}
	return id == want.ID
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
