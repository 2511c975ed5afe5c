// Package plan reads a file of tasks and writes progress back into it. Everything but ReadFile,
// Edit and Reader is a pure function on bytes. docs/plans.md has the native format.
//
// The packages below it are its own. A reader in format turns a textfile into a document,
// leniently, through outline or value, and freeform and words where Markdown follows no tool's rules.
// Then graph gives the tasks their ids and needs, in the same way for all formats.
//
// Every format keeps these rules:
//
//   - The format is told from the content, and no encoding is guessed.
//   - Nothing is left out in silence: a box or an entry that is no task gets a warning.
//   - An edit keeps every other byte, the encoding and the line ends. A tick changes only a status
//     and those of its parents, and writes no timestamp, so the tool that made the file still reads
//     it.
//   - An edit takes a lock and replaces the file atomically, keeping its mode and any link to it.
//   - Another tool's prose is never run as a command.
//   - Order passes through finished tasks: in a chain of three whose second is done, the third
//     waits for the first.
//   - Below the limits in textfile and graph, time and memory grow in step with the size.
//
// The native format refuses a bad id or an unknown need. Other formats only warn, since their own
// tools accept such files.
//
// A task is known by its title, its description and the nearest heading, so a new task under an old
// id inherits no work. What a person has told it follows it through a rewording; see identity.go.
package plan
