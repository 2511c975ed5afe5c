package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Worktree is one of a repository's checkouts, as git lists it. Its folder may be in other hands.
type Worktree struct {
	Dir    string
	Branch string // "" on a detached HEAD
	IsGone bool   // its folder is, and git may prune it
}

// Worktrees lists those of the repository that cmd runs in, the main one first.
func Worktrees(cmd Cmd) (all []Worktree, err error) {
	fields, err := cmd.Fields("worktree", "list", "--porcelain", "-z")
	for _, field := range fields {
		if dir, found := strings.CutPrefix(field, "worktree "); found {
			all = append(all, Worktree{Dir: dir})
		} else if branch, found := strings.CutPrefix(field, "branch "+Heads); found {
			all[len(all)-1].Branch = branch
		} else if strings.HasPrefix(field, "prunable") {
			all[len(all)-1].IsGone = true
		}
	}
	return all, err
}

// Internals are the paths of those of a checkout's own files for which git has no command.
type Internals struct {
	GitDir                 string // the checkout's own
	Common                 string // shared by all worktrees
	Index, PackedRefs      string
	Packs, Linked          string // the folders of the packs, and of the other worktrees' git directories
	RebaseApply            string // is there during `git am` too
	RebaseMerge, Sequencer string
}

// Locate asks git for the top folder of the checkout that cmd runs in, and for its internals.
func Locate(cmd Cmd) (top string, _ Internals, _ error) {
	paths, more, err := locate(cmd)
	if err != nil {
		return "", paths, err
	}
	return more[0], paths, nil
}

// locate also returns the top folder, and what rev-parse prints for some more options, a line for each.
func locate(cmd Cmd, options ...string) (_ Internals, more []string, _ error) {
	args := []string{"rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"}
	for name := range strings.FieldsSeq("index packed-refs objects/pack worktrees rebase-apply rebase-merge sequencer") {
		args = append(args, "--git-path", name)
	}
	out, err := cmd.Line(slices.Concat(args, []string{"--show-toplevel"}, options)...)
	l := strings.Split(out, "\n")
	if err != nil {
		return Internals{}, nil, err
	} else if len(l) != 10+len(options) {
		return Internals{}, nil, errors.New("this git is too old; install git 2.38 or later")
	}
	return Internals{l[0], l[1], l[2], l[3], l[4], l[5], l[6], l[7], l[8]}, l[9:], nil
}

// Rebasing returns the git directory of a worktree that is in the middle of a rebase of the branch, or "".
// It reads git's own file, as git's shell prompt does: no command tells this, and "git rebase --abort"
// would take back whatever has landed on the branch meanwhile.
func (i Internals) Rebasing(branch string) string {
	linked, _ := os.ReadDir(i.Linked)
	gitDirs := []string{i.Common}
	for _, entry := range linked {
		gitDirs = append(gitDirs, filepath.Join(i.Linked, entry.Name()))
	}
	for _, gitDir := range gitDirs {
		for _, state := range []string{"rebase-merge", "rebase-apply"} {
			name, _ := os.ReadFile(filepath.Join(gitDir, state, "head-name"))
			if strings.TrimSpace(string(name)) == Heads+branch {
				return gitDir
			}
		}
	}
	return ""
}

// Symref returns the branch that a symbolic ref leads to, or "" if the ref is no such.
func Symref(cmd Cmd, ref string) string {
	target, _ := cmd.Line("symbolic-ref", "-q", ref)
	return strings.TrimPrefix(target, Heads)
}
