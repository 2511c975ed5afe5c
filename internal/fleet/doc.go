// Package fleet is what a build and its workers say to each other. It links no Temporal: package
// temporal carries these messages, in ralph-fleet alone.
//
// A job is one turn, review or run of the checks, and goes two ways. Its Order and its Report, with
// the code and the log, are messages on a git remote. Temporal holds only who has the job and the
// ids of those messages, so a payload is small whatever the size of a prompt or a log. Heartbeats
// carry the latest live events, and may skip some. They are encrypted with a key that travels only
// through git.
//
// A worker holds a job under a lease, whose token is greater than any before it. Each lease pushes
// to its own ref, and Temporal takes a result only from the current one, so a late result never
// lands. If Temporal loses a job, a new turn goes on from the last snapshot on the remote, and a
// turn that had finished is not repeated.
//
// What the guard takes for a secret is never pushed, nor is an edit to a copy of an uncommitted
// file. Work that has one on the build's machine is checked there. If a landed commit that the
// remote lacks has one, workers get the other files without the history.
//
// A repair resumes its conversation only on the same worker. Each running turn also has a workspace
// on the build's machine, with files only.
package fleet
