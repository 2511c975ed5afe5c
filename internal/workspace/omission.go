package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/work"
)

// stashed is kept as long as an omission is, and is no news to the agent.
const stashed work.OmissionKind = "stash"

// IsOmission reports whether a ref holds one.
func IsOmission(ref string) bool {
	kinds := []work.OmissionKind{
		work.OmittedIgnored, work.OmittedLocal, work.OmittedLink, work.OmittedNested, work.OmittedSubmodule, work.OmittedBranch, stashed,
	}
	return slices.Contains(kinds, work.OmissionKind(ref[strings.LastIndexByte(ref, '-')+1:]))
}

func (s *stage) keepOmissions() (all []work.Omission, err error) {
	ignored, local, err := s.ignoredFiles()
	edited, editErr := s.editedSubmodules()
	if err := errors.Join(err, editErr); err != nil {
		return nil, err
	}
	all = []work.Omission{{Kind: work.OmittedIgnored, Paths: ignored}, {Kind: work.OmittedLocal, Paths: append(local, s.data...)}, {Kind: work.OmittedLink, Paths: s.links}}
	all = slices.DeleteFunc(all, func(o work.Omission) bool { return len(o.Paths) == 0 })
	s.nested = slices.DeleteFunc(s.nested, func(path string) bool { return !s.w.isFolder(path) })
	for _, path := range slices.Compact(slices.Sorted(slices.Values(append(s.nested, s.w.linkedWorktrees()...)))) {
		all = append(all, work.Omission{Kind: work.OmittedNested, Paths: []string{path}})
	}
	for _, path := range edited {
		all = append(all, work.Omission{Kind: work.OmittedSubmodule, Paths: []string{path}})
		if err := s.keepOwnCommits(path); err != nil {
			return nil, err
		}
	}
	for i := range all {
		o := &all[i]
		if o.Tree, err = s.w.storeOmission(s.ctx, *o); err == nil {
			_, o.Ref, err = s.keep(o.Tree, "-"+string(o.Kind))
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (w *Workspace) storeOmission(ctx context.Context, o work.Omission) (tree string, err error) {
	isRepository, folder := o.Kind == work.OmittedNested || o.Kind == work.OmittedSubmodule, ""
	if isRepository {
		folder = o.Paths[0]
	}
	err = w.filesCmd(ctx, folder).WithScratchIndex(func(cmd git.Cmd, index string) (err error) {
		if cmd, err = w.ignoring(cmd, index+".exclude", nil); err != nil {
			return err
		}
		if !isRepository {
			err = cmd.WithFields(o.Paths).Run("update-index", "--add", "--remove", "-z", "--stdin")
		} else if err = cmd.Run("add", "--all", "--ignore-errors"); git.ExitCode(err) == 1 {
			err = nil // it has a repository with no commit inside it
		}
		if err == nil {
			tree, err = cmd.WriteTree(nil)
		}
		return err
	})
	return tree, err
}

// Restore puts back the files of an omission, where the workspace has none by their names.
func (w *Workspace) Restore(ctx context.Context, tree string) error {
	return w.filesCmd(ctx, "").WithScratchIndex(func(cmd git.Cmd, _ string) error {
		if err := cmd.Run("read-tree", tree); err != nil {
			return err
		}
		if err := cmd.Run("checkout-index", "--all", "--quiet"); git.ExitCode(err) < 0 { // it fails for each that it leaves alone
			return err
		}
		return nil
	})
}

// ignoredKept bounds how many ignored files are taken for source. More is some tool's output.
const ignoredKept = 2000

// ignoredFiles returns the new files that an ignore rule hides, less build output.
func (s *stage) ignoredFiles() (source, local []string, err error) {
	tops, err := listIgnored(s.cmd)
	twins := s.newTwins()
	for _, top := range tops {
		_ = filepath.WalkDir(s.w.file(top), func(full string, d fs.DirEntry, err error) error {
			path := full[len(s.w.Path)+1:]
			switch {
			case err != nil:
			case len(source)+len(local) >= ignoredKept:
				return fs.SkipAll
			case d.IsDir() && (s.isNever(path+"/") && !s.isInMade(path+"/") || s.w.isOutputFolder(path)):
				return fs.SkipDir
			case !d.Type().IsRegular() || s.isNever(path) && !s.isAgentsOwn(path) || s.w.isOutput(path):
			case isLocal(path) || twins.madeFrom(path):
				local = append(local, path)
			default:
				source = append(source, path)
			}
			return nil
		})
	}
	return source, local, err
}

// linkedWorktrees lists those that the agent has added, wherever they are, from the workspace's top.
func (w *Workspace) linkedWorktrees() (paths []string) {
	entries, _ := os.ReadDir(w.file(".git/worktrees"))
	for _, entry := range entries {
		own := w.file(".git/worktrees/" + entry.Name())
		link := strings.TrimSpace(string(firstBytes(own + "/gitdir")))
		if !filepath.IsAbs(link) {
			link = filepath.Join(own, link)
		}
		top, _ := filepath.EvalSymlinks(w.Path)
		back := strings.TrimSpace(string(firstBytes(link)))
		path, err := filepath.Rel(top, filepath.Dir(link))
		if err == nil && w.Loan == nil && strings.HasSuffix(back, filepath.Base(top)+"/.git/worktrees/"+entry.Name()) {
			paths = append(paths, path)
		}
	}
	return paths
}

// linksHome reports whether a link leaves the tree for the user's repository or
// a workspace. Landed, it would point at itself, or at nothing.
func (w *Workspace) linksHome(path string) bool {
	target, err := os.Readlink(w.file(path))
	if err != nil || !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(filepath.Dir(path), target)) {
		return false
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(w.file(path)), target)
	}
	resolved, _ := filepath.EvalSymlinks(target)
	pool, _ := filepath.EvalSymlinks(w.pool.Dir)
	for _, home := range []string{w.repo.Checkout + "/", w.repo.Common + "/", w.pool.Dir + "/" + slotPrefix, pool + "/" + slotPrefix} {
		if strings.HasPrefix(target+"/", home) || strings.HasPrefix(resolved+"/", home) {
			return true
		}
	}
	return false
}
