package provision

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/toolchain"
	"ralph/internal/workspace"
)

// Setup is the commands that make a workspace ready.
type Setup struct {
	Commands []string
	From     []string // the files that they were detected from, if they were
}

func setupFor(env *project.Env, tree string) (s Setup) {
	if s.Commands = env.Config.Setup; s.Commands == nil {
		s.Commands, s.From = toolchain.DetectSetup(env.Repo.Files(tree))
	}
	return s
}

// sharing is nil where each workspace is known to need a run of its own.
func (s Setup) sharing(env *project.Env, tree string) *workspace.Sharing {
	if env.Trial || len(s.Commands) == 0 || toolchain.MakesVenv(s.Commands) {
		return nil
	}
	return &workspace.Sharing{InPlace: func() bool {
		files, err := env.Repo.Cmd.List(tree)
		return err != nil || toolchain.SetsUpElsewhere(s.Commands, files.Paths(), env.Repo.Files(tree))
	}}
}

// setupInputs remembers those of the last tree, as listing a large one costs far more than comparing two.
type setupInputs struct {
	mu              sync.Mutex
	tree, sum       string
	commands, paths []string
}

// digest changes with the commands and the files that they are known to read. It is "" if there are none.
func (in *setupInputs) digest(env *project.Env, s Setup, tree string) (string, error) {
	if len(s.Commands) == 0 {
		return "", nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	among := func(paths []string) []string {
		return toolchain.SetupInputs(s.Commands, env.Config.SetupInputs, paths, env.Repo.Files(tree))
	}
	if slices.Equal(in.commands, s.Commands) {
		changes, err := env.Repo.Changes(in.tree, tree)
		// An input that has changed is then listed twice.
		if err == nil && slices.Equal(among(slices.Concat(in.paths, git.Paths(changes))), in.paths) {
			in.tree = tree
			return in.sum, nil
		}
	}
	files, err := env.Repo.Cmd.List(tree)
	if err != nil {
		return "", err
	}
	in.tree, in.commands, in.paths = tree, s.Commands, among(files.Paths())
	digest := sha256.New()
	fmt.Fprintf(digest, "%q", s.Commands)
	for _, path := range in.paths {
		file, _ := files.Find(path)
		fmt.Fprintf(digest, "%q %v", path, file.Entry)
	}
	in.sum = fmt.Sprintf("%.8x", digest.Sum(nil))
	return in.sum, nil
}
