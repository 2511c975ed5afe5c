// Package setup keeps what a project's setup commands made in a workspace, for as long as their
// inputs stay the same and nothing has written to it. Files that have been added to it since are
// deleted. A store passes copies on to other workspaces.
//
// The store takes its copy before any agent or check can touch it. Copies are reflinks where the
// disk has them, and never hard links, through which one workspace could alter another.
//
// Setup runs in each workspace instead when a copy would not do: its output holds the workspace's
// path, as a virtualenv does; it leaves no file there; it names RALPH_SLOT, or a tool that keeps an
// environment elsewhere; or a cache or copy path is already where its output goes.
//
// On Linux, its inputs include the files that it opens or links to, and the names in the folders that
// it lists. At the top and beside a manifest, which most tools list for nothing, a new name counts only
// if setup has read a file of that type. So it is in every folder that a plain install lists, such as
// cargo fetch, or npm ci where no install script runs: it looks for manifests, which are inputs
// anyway. A test for a file that is not there is not seen.
package setup
