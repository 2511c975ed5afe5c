package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ralph/internal/git"
	"ralph/internal/glob"
	"ralph/internal/workspace/disk"
	"ralph/internal/workspace/gitdir"
	"ralph/internal/workspace/output"
	"ralph/internal/workspace/setup"
)

// stage puts a workspace's files in a scratch index, and so their objects in the
// user's repository. It starts from the workspace's own index, which tells what
// was added although it is ignored, or left out although it is not.
type stage struct {
	w     *Workspace
	ctx   context.Context
	cmd   git.Cmd
	base  string
	made  func() setup.Result
	rules output.Rules
	never []string // paths that ralph or setup put there

	tree       string       // of all that may be work
	changes    []git.Change // from base to tree
	unmerged   []string
	submodules stagedSubmodules
	nested     []string // repositories that are no submodules
	links      []string // into the user's checkout or a workspace
	data       []string // binary copies and settings that have been written to
}

// withStage calls use with the workspace's files staged. With trackedOnly it adds no new file.
func (w *Workspace) withStage(ctx context.Context, base string, trackedOnly bool, use func(*stage) error) (err error) {
	// The workspace's own index may be broken, and a worktree of format 1 has no other.
	for _, start := range []string{filepath.Join(w.gitDir(), "index"), w.indexOf(""), ""} {
		staged := false
		err = w.filesCmd(ctx, "").WithScratchIndex(func(cmd git.Cmd, index string) (err error) {
			s := &stage{w: w, ctx: ctx, cmd: cmd, base: base, made: sync.OnceValue(w.setupCache().Last)}
			s.rules = output.Rules{Dir: w.dir, Repo: w.repo, Tree: w.Tree, Folders: w.Folders, Keep: w.Keep}
			s.submodules = stagedSubmodules{w: w, stage: s}
			if start == "" {
				err = cmd.Run("read-tree", base)
			} else {
				err = git.CopyIndex(start, index)
			}
			if err == nil {
				err = s.fill(index, trackedOnly)
			}
			if staged = err == nil; staged {
				err = use(s)
			}
			return err
		})
		if staged || errors.Is(err, git.ErrEnded) || w.Loan != nil {
			break
		}
	}
	return err
}

// filesCmd saves the files of a folder in the user's repository.
func (w *Workspace) filesCmd(ctx context.Context, folder string) git.Cmd {
	dir := w.dir.Join(folder)
	cmd := w.pool.gitDirs.FilesCmd(ctx, w.repo.GitDir, dir, w.Role == ForChecks)
	if w.Loan != nil { // the user's settings are the right ones for their own disk
		cmd = w.repo.Cmd.WithContext(ctx).In(dir).WithEnv("GIT_DIR="+w.repo.GitDir, "GIT_WORK_TREE="+dir)
	}
	return cmd.Durably().WithConfig("core.fsyncMethod=batch", "core.fsmonitor=false", "core.sparseCheckout=false")
}

func (s *stage) fill(index string, trackedOnly bool) (err error) {
	w := s.w
	edited, untouched := s.editedCopies()
	for _, path := range edited {
		// A binary one is a database, say, which the tests have written to.
		if slices.Contains(w.Local, path) || disk.IsBinary(w.dir.Join(path)) {
			s.data = append(s.data, path)
		}
	}
	edited = slices.DeleteFunc(edited, func(path string) bool { return slices.Contains(s.data, path) })
	s.never = slices.Concat(untouched, s.data, w.Made, w.pool.Shared.untouchedAside(w), []string{Outbox})
	if s.cmd, err = w.ignoring(s.cmd, index+".exclude", s.never); err != nil {
		return err
	}
	if err := errors.Join(s.rereadStaged(index), s.followRenames()); err != nil {
		return err
	}
	if err := s.add(trackedOnly); err != nil {
		return err
	}
	if len(edited) > 0 && !trackedOnly {
		if err := s.cmd.WithFields(edited).Run("update-index", "--add", "-z", "--stdin"); err != nil {
			return err
		}
	}
	if err := s.write(s.submodules.moved()); err != nil {
		return err
	}
	if undo := s.notWork(untouched); len(undo) > 0 {
		return s.write(git.Undone(undo))
	}
	return nil
}

// write makes sure itself that the changed files are stored. Git would look for every file in their folders.
func (s *stage) write(entries []git.Change) (err error) {
	if s.tree, err = s.cmd.WriteTree(entries, "--missing-ok"); err != nil {
		return err
	}
	if s.changes, err = s.w.repo.Changes(s.base, s.tree); err != nil {
		return err
	}
	for _, c := range s.changes {
		if !c.New.IsFile() {
			continue
		}
		if id, err := s.w.repo.Resolve(c.New.ID); id == "" {
			return cmp.Or(err, errors.New("the repository lacks the contents of "+c.Path))
		}
	}
	return nil
}

// rereadStaged has git read again each file that someone else's git has staged or
// been told to overlook. Those objects are not in the user's repository, and may
// have been through other filters.
func (s *stage) rereadStaged(index string) error {
	w := s.w
	sparse := git.Exists(filepath.Join(w.gitDir(), gitdir.SparsePatterns))
	if disk.Same(index, w.indexOf("")) {
		for _, sub := range w.Submodules {
			if !sub.Nested {
				laidOut := git.Staged{Entry: git.Submodule(sub.Commit), Path: sub.Path}
				s.submodules.entries = append(s.submodules.entries, laidOut)
			}
		}
		if !sparse {
			return nil
		}
	}
	if sparse && w.Loan == nil { // a sparse index names whole folders, whose trees may be only the workspace's
		theirs := git.Alternate(filepath.Join(w.gitDir(), "objects"))
		if err := s.cmd.WithEnv(theirs).Run("update-index", "--force-write-index"); err != nil {
			return err
		}
	}
	entries, err := s.cmd.ReadIndex()
	if err != nil {
		return err
	}
	if sparse {
		if entries, err = s.restoreSparse(entries); err != nil {
			return err
		}
	}
	leftOff := func(e git.Staged) bool { return sparse && e.SkipWorktree && !w.dir.Has(e.Path) }
	s.unmerged = entries.Only(func(e git.Staged) bool { return e.Unmerged }).Paths()
	s.submodules.entries = entries.Only(func(e git.Staged) bool { return e.IsSubmodule() && !e.Unmerged })
	staged, err := s.cmd.Changes("diff-index", "--cached", "-z", "--no-renames", "--diff-filter=AMT", s.base)
	var offDisk []string // edited, and then left out of a sparse workspace: there is no file to read
	staged = slices.DeleteFunc(staged, func(c git.Change) bool {
		e, _ := entries.Find(c.Path)
		if leftOff(e) && e.IsFile() {
			offDisk = append(offDisk, e.ID)
		}
		return leftOff(e) || e.IsSubmodule()
	})
	if offDisk != nil {
		_ = s.copyObjects(s.theirs(""), offDisk...) // write finds any that is still missing
	}
	present := entries.Only(func(e git.Staged) bool { return !leftOff(e) })
	return errors.Join(err, s.cmd.Reveal(present), s.cmd.SetEntries(staged))
}

// restoreSparse marks again the files that ralph left out of a sparse workspace.
// `git read-tree` forgets that, and they would seem to have been deleted.
func (s *stage) restoreSparse(entries git.Index) (git.Index, error) {
	w := s.w
	ours, _ := s.cmd.WithIndex(w.indexOf("")).ReadIndex()
	if w.dir.Has(".git/config.worktree") { // the agent has chosen its own patterns
		return entries, nil
	}
	var forgotten git.Index
	for i, e := range entries {
		if laidOut, _ := ours.Find(e.Path); laidOut.SkipWorktree && !e.SkipWorktree && !w.dir.Has(e.Path) {
			entries[i].SkipWorktree = true
			forgotten = append(forgotten, entries[i])
		}
	}
	return entries, s.cmd.Hide(forgotten)
}

// followRenames drops the files whose names have changed only in case, where
// the file system would go on finding them under the old one.
func (s *stage) followRenames() error {
	lent := s.w.Loan != nil
	if !lent && !s.w.pool.gitDirs.IgnoresCase() || lent && !s.w.repo.Config().Bool("core.ignorecase", false) {
		return nil
	}
	names, err := s.cmd.WithConfig("core.ignorecase=false").Fields("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil || names == nil {
		return err
	}
	entries, err := s.cmd.ReadIndex()
	var renamed []git.Change
	for _, e := range entries {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, e.Path) }) {
			renamed = append(renamed, git.Change{Path: e.Path, New: e.Entry}.Removal())
		}
	}
	return errors.Join(err, s.cmd.SetEntries(renamed))
}

// add leaves out submodules, where it would run `git status` with the agent's config.
func (s *stage) add(trackedOnly bool) error {
	add := func() error {
		args := []string{"add", "--all", "--", "."}
		if trackedOnly {
			args[1] = "--update"
		}
		for _, path := range slices.Concat(s.submodules.entries.Paths(), s.nested) {
			if s.w.dir.IsFolder(path) {
				args = append(args, ":(exclude,literal)"+path)
			}
		}
		return s.cmd.WithEnv("GIT_LITERAL_PATHSPECS=0").Run(args...)
	}
	err := add()
	if git.ExitCode(err) < 0 {
		return err
	}
	// It fails on a repository that has no commit yet.
	others, _ := s.cmd.Fields("ls-files", "-z", "--others", "--exclude-standard")
	for _, path := range others {
		if dir, isRepository := strings.CutSuffix(path, "/"); isRepository {
			s.nested = append(s.nested, dir)
		}
	}
	if s.nested == nil {
		return err
	}
	return add()
}

// notWork returns the changes that are no work, although they are staged.
func (s *stage) notWork(untouched []string) (undo []git.Change) {
	for _, c := range s.changes {
		switch {
		case slices.Contains(untouched, c.Path), slices.Contains(s.data, c.Path):
		case c.Old.Absent() && s.isNever(c.Path) && !s.isMeant(c.Path):
		case c.New.IsSubmodule() && !c.Old.IsSubmodule() && !s.submodules.isDeclared(c.Path):
			s.nested = append(s.nested, c.Path)
		case c.New.IsLink() && s.linksHome(c.Path):
			s.links = append(s.links, c.Path)
		default:
			continue
		}
		undo = append(undo, c)
	}
	isWork := func(e git.Staged) bool { return !slices.Contains(s.nested, e.Path) && !s.isNever(e.Path) }
	s.submodules.entries = s.submodules.entries.Only(isWork)
	return undo
}

func (s *stage) isNever(path string) bool {
	return withinAny(path, s.never) || s.rules.IsBuilt(path)
}

func withinAny(path string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return git.Within(path, other) })
}

// isMeant reports whether a file that is never work by its place was added on purpose.
func (s *stage) isMeant(file string) bool {
	if before, _, inside := strings.Cut("/"+file, "/node_modules/"); inside { // a test's fixture may have one
		tracked, _ := s.w.repo.Resolve(s.base + ":" + (before + "/node_modules")[1:])
		return tracked != ""
	}
	return s.isAgentsOwn(file) && !s.rules.IsOutput(file) && !s.rules.IsData(file)
}

func (s *stage) isInMade(path string) bool {
	return s.w.Loan == nil && withinAny(path, s.w.Made) && !s.rules.IsBuilt(path)
}

// isAgentsOwn reports whether a file lies among those that setup made, and is not as it left it.
func (s *stage) isAgentsOwn(file string) bool {
	info, err := os.Lstat(s.w.dir.Join(file))
	return err == nil && s.isInMade(file) && s.made().Stamps[file] != disk.Stamp(info) &&
		!slices.Contains(s.w.Copied, file)
}

// ignoring makes git ignore the workspace's dependency folders and the given
// paths, as well as all that the user's own ignore file names.
func (w *Workspace) ignoring(cmd git.Cmd, file string, paths []string) (git.Cmd, error) {
	users, _ := os.ReadFile(w.repo.ExcludesFile()) // like git, take a missing file as an empty one
	patterns := slices.Concat([]string{string(users)}, w.Folders, glob.Literal(paths))
	err := os.WriteFile(file, []byte(strings.Join(patterns, "\n")+"\n"), 0o600)
	return cmd.WithConfig("core.excludesFile=" + file), err
}

// listIgnored lists the ignored files, and as a whole each folder that a rule ignores.
func listIgnored(cmd git.Cmd) ([]string, error) { return listMatching(cmd, "--exclude-standard") }

// listMatching is listIgnored for the rules that some options of git ls-files give.
func listMatching(cmd git.Cmd, rules ...string) (ignored []string, err error) {
	paths, err := cmd.Fields(append([]string{"ls-files", "-z", "--others", "--ignored", "--directory"}, rules...)...)
	for i, path := range paths {
		if i+1 == len(paths) || !git.Within(paths[i+1], path) { // or it is listed only because all in it is
			ignored = append(ignored, path)
		}
	}
	return ignored, err
}

// IgnoredFiles lists the files in the user's checkout that git ignores, apart
// from those in ignored folders.
func (p *Pool) IgnoredFiles() []string {
	paths, _ := listIgnored(p.repo.Cmd) // only for advice
	return slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "/") })
}
