// Package delegate puts prompts to an operator, an outside agent or person, and brings the answers
// back: through files, or through lines on stdout and stdin. docs/delegation.md has both formats.
//
// A request is written atomically, but an answer may not be. So a half-written one is waited for,
// and fails the attempt only once it stays malformed and unchanged. File events are backed by
// polling.
//
// An answer goes into the journal before its files are deleted. A request's id comes from its turn,
// so after a kill the same command finds it again, with any answer that came meanwhile.
//
// On stdio, an answer may leave out its id while only one request is open. Other lines are reported
// and ignored, and the end of stdin acts as a timeout.
package delegate
