// Package version says which version of ralph this is.
package version

import "runtime/debug"

// released is set by the linker, as .goreleaser.yaml asks.
var released string

// String returns the version of a release or, failing that, the one that Go
// made from the repository's tag or commit.
func String() string {
	if released != "" {
		return released
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "v0.0.0-dev"
}
