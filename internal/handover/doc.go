// Package handover takes work that has not landed from one clone to another, through their remote.
//
// Work is matched by the plan's path and the task's id, title and description. Jobs and loops push
// only their branch. In a pushed commit, as a pre-push hook sees it, the project's files are under
// files/. Verdicts and approvals do not travel, so the other clone judges the work anew. Secrets
// and edits to uncommitted files stay behind, and the other clone holds the task for that.
//
// "build" and "diff" fetch work that is newer than what was pushed before. Commands that act on a
// task fetch only if this clone has none, so that an approval is for what "diff" showed. Work that
// exists only in this clone is never replaced. If two clones push work for one task, both are kept
// until it lands, and the later one is fetched.
//
// Without --push-work, a remote that fails or is slow counts as having no work.
package handover
