// Package review is the judge that has a second agent read the work.
//
// The reviewer gets the task, its criteria, the author's last words, the doubts and the diff. The
// criteria are the task as a whole and each item that its description lists. It runs read-only, in
// a check's slot, and nothing of its workspace is kept. Work is read again when it changes, but not
// when the branch moves.
//
// A review that breaks down is never a pass. With "auto" the work counts as unread, so grave doubts
// hold it. A named reviewer is asked again, at no attempt, until max_attempts in a row have broken
// down.
//
// Work that is held for a secret goes to no reviewer until a person has approved it. A named
// reviewer then reads it, with that file left out of its diff and workspace.
package review
