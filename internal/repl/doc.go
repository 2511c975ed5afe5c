// Package repl is the conversation that "ralph" alone holds: a thin face on a chat.Chat. One
// dialogue serves a terminal and a pipe alike.
//
// Nothing that was typed or pasted before a question showed can answer it, and no agent or editor
// reads piped lines. Control characters in a diff are spelled out, and every path is listed first,
// so that a proposal cannot hide a change.
//
// The user's edits since a proposal are merged with it. On a conflict nothing changes, and the
// agent is given both sides. /commit takes only the files of applied proposals, less any that adds
// a secret.
package repl
