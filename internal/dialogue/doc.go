// Package dialogue is what ralph and an agent say to each other: a turn's prompt, and its outbox.
// docs/custom-agents.md has the outbox's format.
//
// Every prompt offers "incomplete:" and "already-done:", so that an agent has an honest way out. A
// repair's prompt also says to report a test that seems wrong, and not to change it.
//
// A task is split only once, and a part once more. Beyond that, or where the plan cannot hold the
// parts, the agent's list goes to a person as a question.
package dialogue
