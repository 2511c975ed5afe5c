// Package pulls keeps a run's pull request in step with its branch, and turns what happens on the
// forge into tasks. It runs none of them: the engine does.
//
// A Follower works beside the loop. It pushes and posts, and writes an issue, red CI, a review or a
// commit to merge as a task in the scope's project.Pull, a file that source/followup reads. So
// "status" and "approve" need no forge.
//
// A build of issues is one run. source/issues lists the tasks of every issue, each with its branch
// and what it waits for, and target/branches lands them. The schedule decides which starts, and
// only then is its issue claimed, by creating a ref that only one ralph can. Between visits to the
// forge, the run sees one consistent copy of each issue.
//
// An issue's text is frozen when it is first read. If someone with no write access has edited it
// since the label, it needs a new label. In a private repository Gitea hides edits, so there any
// change to an outsider's issue counts. HTML comments and invisible characters are removed, and
// lines such as "verify:" set nothing.
//
// A hidden marker in each post keeps it from being made twice after a kill. An outage or a rate
// limit is waited out, and one issue's refusal does not stop the others.
//
// A CI job that fails on the base too is left alone. A job's log is read only from the forge's
// host, and with no token if it is on another port. Of a merge, the guard reads only what an agent
// did to git's own result.
package pulls
