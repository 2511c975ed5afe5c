// Package planning knows the way from an idea to a plan: which files each level reads and writes,
// what its agent is told, and what is wrong with the result. It also gathers the evidence by which
// finished work is judged. It only reads, and only through an fs.FS.
//
// People write these files too, so their prose is free. Only milestones' names, ids and the links
// between levels are read, and each in several spellings.
//
// A fault in an unattended turn's files goes back to its agent. After a conversation the same
// faults are warnings, but a secret stops the commit. A goal's task with no criteria is sent back
// only once, and only while that is cheap.
//
// Stories are planned in parallel, so each gets its own range of ids, and ids have gaps.
package planning
