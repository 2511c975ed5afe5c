package git

import (
	"cmp"
	"os"
)

// Found makes dir a repository, if it is none, and commits what is in it, less
// dependency folders and .env files, as the user.
func Found(dir, message string) error {
	cmd := newCmd(dir)
	if cmd.Run("rev-parse", "--git-dir") != nil {
		branch, _ := cmd.Line("config", "init.defaultBranch")
		if err := cmd.Run("init", "--quiet", "--initial-branch="+cmp.Or(branch, "main")); err != nil {
			return err
		}
	}
	r, err := Open(dir)
	if err != nil {
		return err
	}
	defer r.Close()
	if _, err := r.Identity(); err != nil {
		return err
	}
	files, err := r.Cmd.Fields("ls-files", "-z", "--others", "--exclude-standard",
		"-x", "node_modules/", "-x", ".venv/", "-x", "/target/", "-x", "__pycache__/", "-x", ".env*")
	if err == nil && len(files) > 0 {
		err = r.Cmd.WithFields(files).Run("add", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	if err != nil {
		return err
	}
	return r.Cmd.Run("commit", "--quiet", "--allow-empty", "--message", message)
}

// Init makes dir a repository with everything in it as its first commit, made
// by a local identity that owes nothing to the user's configuration.
func Init(dir, name, email, message string) error {
	cmd := newCmd(dir)
	for _, args := range [][]string{
		{"init", "--quiet", "--initial-branch=main"},
		{"config", "user.name", name},
		{"config", "user.email", email},
		{"config", "commit.gpgSign", "false"},
		{"config", "core.autocrlf", "false"},
		{"config", "core.excludesFile", os.DevNull},
		{"config", "core.hooksPath", os.DevNull},
		{"add", "--all", "--force"},
		{"commit", "--quiet", "--message", message},
	} {
		if err := cmd.Run(args...); err != nil {
			return err
		}
	}
	return nil
}
