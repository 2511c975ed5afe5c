// Package evidence works out what a project's own checks show of a change: whether its tests need
// its code, and whether the old tests accept that code. It chooses the runs and reads their
// results. A Runner makes them, and no model takes part.
//
// The new tests run on the old code if the work changes both. The old tests run on the new code if
// it changes or removes tests, fixtures or golden files. If a new file of tests calls a new
// function, and yet the checks pass without that function, a third run breaks the older tests
// nearby, to see whether the checks run any of them. Any other file that the runner does not find
// only leaves the work unproven.
//
// If the checks fail on the old code anyway, work is proven only where their output blames a new
// test file. With no checks nothing is proven, and that alone is no doubt.
//
// Evidence rejects nothing, since a sound refactor is unproven too. It chooses what gets a second
// look.
package evidence
