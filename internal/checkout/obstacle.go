package checkout

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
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
	if !git.Contended(err) {
		return err
	}
	match := lockName().FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	reason := "another git command holds " + match[1] + "; let it finish, or delete the file if none is running"
	return &Obstacle{reason, []string{filepath.Dir(match[1])}}
}

// locked fails as git would if a lock that a landing needs is taken. The
// branch's holder may be nil.
func (c *Checkout) locked(holder *worktree, branch string) error {
	needed := []string{filepath.Join(c.repo.Common, git.Heads, branch)}
	if holder != nil {
		needed = append(needed, filepath.Join(holder.GitDir, "index"), filepath.Join(holder.GitDir, "HEAD"))
	}
	for _, file := range needed {
		if git.Exists(file + ".lock") {
			return lockTaken(file)
		}
	}
	return nil
}

func lockTaken(file string) error {
	return &git.Error{Command: "update-ref", Stderr: "'" + file + ".lock': File exists"}
}

// refusal is an obstacle that only trying to land revealed. It stands until the
// checkout changes, or a waiting run would try again without end.
type refusal struct {
	obstacle *Obstacle
	status   string
}

func (w *worktree) shortStatus() string {
	status, _ := w.Line("status", "--porcelain")
	return status
}

// Obstructed returns what stands in a landing's way now, or nil. It writes
// nothing, so it does not wake those who watch the checkout.
func (c *Checkout) Obstructed(l Landing) error {
	holder, err := c.holder(c.repo.Cmd, l.Branch)
	if err := errors.Join(err, lockObstacle(c.locked(holder, l.Branch))); err != nil || holder == nil {
		return err
	}
	// Once the branch has moved, this landing is void, and only its successor can tell.
	if tip, err := c.repo.Tip(l.Branch); err != nil || tip != l.From {
		return err
	}
	stored, _ := c.refusals.Load(l.To)
	if last, ok := stored.(refusal); ok && last.status == holder.shortStatus() {
		return last.obstacle
	}
	changes, changesErr := c.repo.Changes(l.From, holder.as(l).Files)
	index, err := holder.ReadIndex()
	if err = errors.Join(changesErr, err); err == nil {
		_, err = holder.findObstacle(index, changes)
	}
	return err
}

// untouched reports whether each file that changes is, in the index and byte for
// byte on disk, as the landing expects it. When in doubt it says no.
func (w *worktree) untouched(index git.Index, changes []git.Change) bool {
	const worthReading = 1 << 20
	touched := func(change git.Change) bool {
		staged, found := index.Find(change.Path)
		if change.Old.Absent() {
			return found || clashes(index, change.Path) || w.occupants(change.Path, nil) != nil
		}
		if !found || staged.Entry != change.Old || staged.Hidden() {
			return true
		}
		info, err := os.Lstat(w.file(change.Path))
		if err != nil || !info.Mode().IsRegular() || info.Size() > worthReading {
			return true
		}
		have, readErr := os.ReadFile(w.file(change.Path))
		want, err := w.repo.ReadBlob(change.Old.ID)
		return readErr != nil || err != nil || want == nil || !bytes.Equal(have, want)
	}
	unmerged := func(s git.Staged) bool { return s.Unmerged }
	if operation, err := w.operation(); err != nil || operation != "" {
		return false
	}
	return !slices.ContainsFunc(index, unmerged) && !slices.ContainsFunc(changes, touched)
}

// clashes reports whether a new file would be where the index has a folder, or below one of its files.
func clashes(index git.Index, file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if _, found := index.Find(dir); found {
			return true
		}
	}
	next, _ := index.Find(file + "/")
	return git.Within(next.Path, file+"/")
}

// indexFix is what to do to an index before git will update its files.
type indexFix struct {
	arrived []git.Change // files that already are what would land
	hidden  git.Index
}

// findObstacle returns an *Obstacle if the changes would overwrite anything of
// the user's. Git's own test is not enough: it overwrites ignored files in silence.
// A file that has arrived is no obstacle, which is how a half-done landing is picked up.
func (w *worktree) findObstacle(index git.Index, changes []git.Change) (fix indexFix, err error) {
	if operation, err := w.operation(); err != nil {
		return fix, err
	} else if operation != "" {
		return fix, &Obstacle{"you are in the middle of a " + operation + "; finish or abort it", []string{w.GitDir}}
	}
	if len(changes) == 0 {
		return fix, nil
	}
	dirty, inTheWay, err := w.status(changes)
	if err != nil {
		return fix, err
	}
	leaving := leavingIn(changes)
	for _, change := range changes {
		code, edited := dirty[change.Path]
		// A sparse checkout's missing files are not edits.
		staged, found := index.Find(change.Path)
		if found && (staged.AssumeUnchanged || staged.SkipWorktree && git.Exists(w.file(change.Path))) {
			fix.hidden = append(fix.hidden, staged)
			if !edited && !w.holds(change.Path, change.Old) {
				code, edited = " M", true
			}
		}
		loose := w.displaced(change, leaving)
		hasOtherStaged := edited && code[0] != ' ' && code[1] != ' ' // a version that is neither HEAD's nor the file's
		switch {
		case !edited && len(loose) == 0:
		case !hasOtherStaged && w.holds(change.Path, change.New):
			fix.arrived = append(fix.arrived, change)
		case edited:
			inTheWay = append(inTheWay, change.Path)
		default:
			inTheWay = append(inTheWay, loose...)
		}
	}
	return fix, w.filesObstacle(inTheWay)
}

// status returns git's two-character code for each edited file, and the files that are
// in the way although the changes leave them alone.
func (w *worktree) status(changes []git.Change) (dirty map[string]string, inTheWay []string, err error) {
	lines, err := w.Fields("status", "--porcelain", "-z", "-uno", "--no-renames", "--ignore-submodules=all")
	dirty = map[string]string{}
	for _, line := range lines {
		code, file := line[:2], line[3:]
		dirty[file] = code
		displaces := func(c git.Change) bool {
			return !c.New.Absent() && (git.Within(c.Path, file+"/") || git.Within(file, c.Path+"/"))
		}
		conflict := strings.Contains(code, "U") || code == "AA" || code == "DD" // git then updates nothing
		// A file that is only in the index is not on disk to be found, and git would drop it.
		if conflict || code == "AD" && slices.ContainsFunc(changes, displaces) {
			inTheWay = append(inTheWay, file)
		}
	}
	return dirty, inTheWay, err
}

// leaving has the files that are about to be deleted, by their paths in lower case.
type leaving map[string][]string

func leavingIn(changes []git.Change) leaving {
	all := leaving{}
	for _, change := range changes {
		if key := strings.ToLower(change.Path); change.New.Absent() {
			all[key] = append(all[key], change.Path)
		}
	}
	return all
}

// isLeaving knows a file by any name that the file system takes for it.
func (w *worktree) isLeaving(file string, all leaving) bool {
	return slices.ContainsFunc(all[strings.ToLower(file)], func(other string) bool {
		return other == file || w.ignoresCase(file, other)
	})
}

// ignoresCase reports whether two names that differ only in case are one entry of a folder.
func (w *worktree) ignoresCase(file, other string) bool {
	dir := w.Dir
	for name := range strings.SplitSeq(file, "/") {
		entries, _ := os.ReadDir(dir)
		if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
			return git.Exists(w.file(file)) && git.Exists(w.file(other))
		}
		dir = filepath.Join(dir, name)
	}
	return false
}

// displaced returns what git does not track, and would destroy in making a change.
func (w *worktree) displaced(change git.Change, all leaving) []string {
	if !change.New.IsFile() {
		return nil
	}
	if change.Old.Absent() || change.Old.IsSubmodule() && !w.isSpare(change) {
		return w.occupants(change.Path, all)
	}
	return nil
}

// isSpare reports whether a submodule's folder holds nothing that is not also in
// its repository, and that repository is elsewhere.
func (w *worktree) isSpare(submodule git.Change) bool {
	if info, err := os.Lstat(w.file(submodule.Path + "/.git")); err != nil || info.IsDir() {
		return false
	}
	inside := w.In(w.file(submodule.Path))
	status, err := inside.Line("status", "--porcelain", "--untracked-files=all", "--ignored", "--ignore-submodules=none")
	head, _ := inside.Line("rev-parse", "HEAD")
	return err == nil && status == "" && head == submodule.Old.ID && !git.Exists(filepath.Join(inside.Dir, ".gitmodules"))
}

// occupants returns what is on disk where a new file would go, or where one of
// its folders would, and is not about to be deleted.
func (w *worktree) occupants(file string, all leaving) (found []string) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(w.file(dir)); err == nil && !info.IsDir() {
			if w.isLeaving(dir, all) {
				return nil
			}
			return []string{dir}
		}
	}
	_ = filepath.WalkDir(w.file(file), func(full string, d fs.DirEntry, err error) error {
		if name := strings.TrimPrefix(full, w.Dir+"/"); err == nil && !d.IsDir() && !w.isLeaving(name, all) {
			found = append(found, name)
		}
		return nil
	})
	return found
}

// holds reports whether the worktree's file is the given one.
func (w *worktree) holds(file string, want git.Entry) bool {
	info, err := os.Lstat(w.file(file))
	var id string
	switch {
	case err != nil || info.IsDir():
		return want.Absent()
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(w.file(file))
		id, _ = w.WithStdin([]byte(target)).Line("hash-object", "--stdin")
	case info.Mode().IsRegular():
		id, _ = w.Line("hash-object", "--", file)
	}
	return id == want.ID
}

// filesObstacle returns nil if no files are in the way.
func (w *worktree) filesObstacle(files []string) error {
	if len(files) == 0 {
		return nil
	}
	slices.Sort(files)
	files = slices.Compact(files)
	folders := []string{w.GitDir}
	for _, file := range files {
		for dir := file; dir != "."; {
			dir = path.Dir(dir)
			folders = append(folders, w.file(dir))
		}
	}
	slices.Sort(folders)
	reason := "you have uncommitted changes in " + text.Files(files) + "; commit or move them"
	return &Obstacle{reason, slices.Compact(folders)}
}
