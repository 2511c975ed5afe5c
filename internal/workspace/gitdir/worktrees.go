package gitdir

import (
	"context"
	"os"
	"path/filepath"

	"ralph/internal/git"
	"ralph/internal/workspace/disk"
)

// Worktrees lists those that the agent has added, wherever they are, from the workspace's top. Git gets
// their entries in an empty repository, since the agent may have broken its own. One that git still cannot
// list is left where it is, so that the rest of the work is saved.
func (m *Maker) Worktrees(ctx context.Context, dir disk.Dir) (paths []string) {
	if !dir.Has(".git/worktrees") {
		return nil
	}
	empty, err := os.MkdirTemp("", "ralph-worktrees-")
	if err != nil {
		return nil
	}
	defer func() { _ = os.RemoveAll(empty) }()
	cmd := m.repo.Cmd.WithContext(ctx).In(empty).WithEnv("GIT_DIR=" + empty)
	top, _ := filepath.EvalSymlinks(string(dir))
	entries := filepath.Join(top, ".git", "worktrees")
	if cmd.Run("init", "--bare", "--template=") != nil || os.Symlink(entries, filepath.Join(empty, "worktrees")) != nil {
		return nil
	}
	listed, _ := git.Worktrees(cmd)
	for _, added := range listed { // the agent can make the list name any folder
		entry, _ := cmd.Line("rev-parse", "--resolve-git-dir", filepath.Join(added.Dir, ".git"))
		if path, err := filepath.Rel(top, added.Dir); err == nil && filepath.Dir(entry) == entries {
			paths = append(paths, path)
		}
	}
	return paths
}
