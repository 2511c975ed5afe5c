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
	"ralph/internal/workspace/output"
	"ralph/internal/workspace/surplus"
)

// stashed is kept as long as an omission is, and is no news to the agent.
const stashed work.OmissionKind = "stash"

// withPlanEdits ends the ref of the work as it was with the agent's edits to the plan.
const withPlanEdits = "-with-plan-edits"

// IsOmission reports whether a ref holds one.
func IsOmission(ref string) bool {
	kinds := []work.OmissionKind{
		work.OmittedIgnored, work.OmittedLocal, work.OmittedLink, work.OmittedNested,
		work.OmittedSubmodule, work.OmittedBranch, stashed,
	}
	return strings.HasSuffix(ref, withPlanEdits) ||
		slices.Contains(kinds, work.OmissionKind(ref[strings.LastIndexByte(ref, '-')+1:]))
}

func (s *stage) keepOmissions() (all []work.Omission, err error) {
	ignored, local, rest, err := s.ignoredFiles()
	edited, editErr := s.submodules.edited()
	if err := errors.Join(err, editErr); err != nil {
		return nil, err
	}
	all = []work.Omission{
		{Kind: work.OmittedIgnored, Paths: ignored},
		{Kind: work.OmittedLocal, Paths: append(local, s.data...)},
		{Kind: work.OmittedLink, Paths: s.links},
	}
	all = slices.DeleteFunc(all, func(o work.Omission) bool { return len(o.Paths) == 0 })
	s.nested = slices.DeleteFunc(s.nested, func(path string) bool { return !s.w.dir.IsFolder(path) })
	nested := s.nested
	if s.w.Loan == nil { // the checkout's worktrees are the user's
		nested = append(nested, s.w.pool.gitDirs.Worktrees(s.ctx, s.w.dir)...)
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(nested))) {
		all = append(all, work.Omission{Kind: work.OmittedNested, Paths: []string{path}})
	}
	for _, path := range edited {
		all = append(all, work.Omission{Kind: work.OmittedSubmodule, Paths: []string{path}})
		if err := s.submodules.keepOwnCommits(path); err != nil {
			return nil, err
		}
	}
	for i := range all {
		o := &all[i]
		if o.Tree, err = s.storeOmission(*o); err == nil {
			_, o.Ref, err = s.keep(o.Tree, "-"+string(o.Kind))
		}
		if err != nil {
			return nil, err
		}
	}
	if len(rest) == 0 || s.w.Loan != nil { // the checkout's ignored files stay where they are
		return all, nil
	}
	folder, err := surplus.In(s.w.pool.Dir).Keep(s.w.Claim.Owner, s.w.dir, rest)
	return append(all, work.Omission{Kind: work.OmittedSurplus, Paths: rest, Ref: folder}), err
}

func (s *stage) storeOmission(o work.Omission) (tree string, err error) {
	isRepository, folder := o.Kind == work.OmittedNested || o.Kind == work.OmittedSubmodule, ""
	if isRepository {
		folder = o.Paths[0]
	}
	err = s.w.filesCmd(s.ctx, folder).WithScratchIndex(func(cmd git.Cmd, index string) (err error) {
		if cmd, err = s.w.ignoring(cmd, index+".exclude", nil); err != nil {
			return err
		}
		if isRepository {
			tree, err = cmd.AddAll()
		} else if err = cmd.WithFields(o.Paths).Run("update-index", "--add", "--remove", "-z", "--stdin"); err == nil {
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
		// It fails for each file that it leaves alone.
		if err := cmd.Run("checkout-index", "--all", "--quiet"); git.ExitCode(err) < 0 {
			return err
		}
		return nil
	})
}

// ignoredKept bounds how many ignored files git is given.
const ignoredKept = 2000

// ignoredFiles returns the new files that an ignore rule hides, less build output. The rest are not for git.
func (s *stage) ignoredFiles() (source, local, rest []string, err error) {
	tops, err := listIgnored(s.cmd)
	twins := output.NewTwins(s.w.dir, s.cmd)
	var doubtful []string
	for _, top := range tops {
		_ = filepath.WalkDir(s.w.dir.Join(top), func(full string, d fs.DirEntry, err error) error {
			path := full[len(s.w.Path)+1:]
			switch {
			case err != nil:
			case d.IsDir() && (s.isNever(path+"/") && !s.isInMade(path+"/") || s.rules.IsOutputFolder(path)):
				return fs.SkipDir
			case d.IsDir() && s.rules.MayBeTools(path):
				doubtful = append(doubtful, path+"/")
			case !d.Type().IsRegular() || s.isNever(path) && !s.isAgentsOwn(path) || s.rules.IsOutput(path):
			case len(source)+len(local) >= ignoredKept || withinAny(path, doubtful) || s.rules.IsData(path):
				rest = append(rest, path)
			case output.IsLocal(path) || twins.IsGenerated(path):
				local = append(local, path)
			default:
				source = append(source, path)
			}
			return nil
		})
	}
	return source, local, rest, err
}

// linksHome reports whether a link leaves the tree for the user's repository or
// a workspace. Landed, it would point at itself, or at nothing.
func (s *stage) linksHome(path string) bool {
	w := s.w
	target, err := os.Readlink(w.dir.Join(path))
	if err != nil || !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(filepath.Dir(path), target)) {
		return false
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(w.dir.Join(path)), target)
	}
	resolved, _ := filepath.EvalSymlinks(target)
	pool, _ := filepath.EvalSymlinks(w.pool.Dir)
	homes := []string{w.repo.Checkout + "/", w.repo.Common + "/", w.pool.Dir + "/" + slotPrefix, pool + "/" + slotPrefix}
	return slices.ContainsFunc(homes, func(home string) bool {
		return strings.HasPrefix(target+"/", home) || strings.HasPrefix(resolved+"/", home)
	})
}
