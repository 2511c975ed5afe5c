package workspace

import (
	"context"
	"errors"
	"slices"

	"ralph/internal/workspace/setup"
)

func (w *Workspace) setupCache() setup.Cache {
	return setup.Cache{Dir: w.dir, File: w.privateFile("made"), Made: w.Made, Copied: w.Copied, Keep: w.Keep}
}

// A Watch notes what is read in a workspace during a call that runs a command.
type Watch func(command string, call func())

// SetUp calls run, unless Reset has kept what it made last time or that can be copied.
// With a nil run, it only copies. Run gets a nil Watch if what setup reads is known.
func (w *Workspace) SetUp(ctx context.Context, l Layout, run func(Watch) error) (err error) {
	here := func() error { return w.runSetup(ctx, l, run) }
	switch {
	case l.Setup == w.Setup:
	case l.Sharing != nil && run != nil:
		err = newSharedSetup(ctx, w, l).setUp(l, here)
	case l.Sharing != nil:
		_, err = newSharedSetup(ctx, w, l).copyIn(l)
	case run != nil:
		err = here()
	}
	w.dir.MakeFolders(w.Bare) // a reset removes them, and a copy has none
	return err
}

// runSetup notes what run makes, which is never work, and undoes what it does to tracked files.
func (w *Workspace) runSetup(ctx context.Context, l Layout, run func(Watch) error) error {
	var reads setup.Reads
	var watch Watch
	if !l.SetupIsKnown {
		files, err := trackedFiles(w.folders(ctx))
		if err != nil {
			return err
		}
		reads = setup.NewReads(files, w.setupCache().Last().Seen)
		watch = func(command string, call func()) { reads.Watch(w.Path, files, command, call) }
	}
	setupErr := run(watch)
	if ctx.Err() != nil {
		return errors.Join(setupErr, ctx.Err())
	}
	w.Made, w.Bare = nil, nil
	for _, f := range w.folders(ctx) {
		made, err := f.listMade()
		if err != nil {
			return err
		}
		w.Made = append(w.Made, made...)
		others, err := f.git().Fields("ls-files", "-z", "--others", "--directory")
		if err != nil {
			return err
		}
		for _, path := range others {
			w.Bare = append(w.Bare, w.dir.EmptyFolders(f.path+path, w.Made)...)
		}
	}
	err := w.setupCache().Store(w.Tree, reads)
	if err == nil && setupErr == nil {
		w.Setup = l.Setup
	}
	return errors.Join(setupErr, err, w.save())
}

func trackedFiles(folders []folder) (files []string, err error) {
	for _, f := range folders {
		index, err := f.git().ReadIndex()
		if err != nil {
			return nil, err
		}
		for _, file := range index.Paths() {
			files = append(files, f.path+file)
		}
	}
	return files, nil
}

// listMade undoes what has been done to the folder's tracked files, and lists the others.
func (f folder) listMade() (made []string, err error) {
	if err := f.git().Run("checkout-index", "--all", "--force", "--index", "--quiet"); err != nil {
		return nil, err
	}
	cmd, err := f.w.ignoring(f.git(), f.w.privateFile("exclude"), below(f.path, f.w.Copied))
	// Ignored folders are taken whole. Elsewhere only the files are, so that
	// the agent's own files beside them still count.
	ignored, ignoredErr := listIgnored(cmd)
	loose, looseErr := cmd.Fields("ls-files", "-z", "--others", "--exclude-standard")
	for _, path := range slices.Concat(ignored, loose) {
		if !slices.Contains(f.w.Copied, f.path+path) {
			made = append(made, f.path+path)
		}
	}
	return made, errors.Join(err, ignoredErr, looseErr)
}
