// Package toolchain finds a project's setup and checks. It also knows what makes a workspace differ
// from the user's checkout in the eyes of a language's tools, and how to close the gap. A new
// toolchain is an entry in tools.go, and its cache one in caches.go.
//
// A just, task or make target takes the place of the tools that it calls, or of all in its folder
// if it names none. It gives way to them if its program is not installed, or if it uses Docker or
// sudo or rewrites files. A script that watches, publishes, deploys or fixes is never a check. What
// it calls is followed within the same file, but shell scripts are not read.
//
// An editable Python install imports from the user's checkout wherever it runs, so tests in a
// workspace would judge the wrong code. PYTHONPATH and a sitecustomize module point it at the
// workspace, and leave the user's environment as it is.
package toolchain
