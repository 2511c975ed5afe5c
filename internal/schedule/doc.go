// Package schedule decides what a run does next. Like core, it has no I/O, clock or randomness.
// Each decision is an event in the journal, so its choices can change between versions, and old
// journals still mean what they did.
//
// The longest chain of open tasks starts first. While other work is ready, a task waits for any
// that names or has changed one of its files, since a conflict costs a turn.
//
// The queue builds each candidate on those ahead of it, so checks overlap, and a failure counts
// only once all that is ahead has landed. Until it counts nothing lands past it, or it would be
// checked again. Each failure halves how far the queue runs ahead, and each pass widens it by one.
//
// A first turn may start early, on the candidates of the tasks that it needs. Work is a base and a
// commit, and only their difference is ever merged, so it brings nothing along of work that is then
// sent back. No verdict counts until its needs have landed, nor a failed turn until what it began on
// has landed or been sent back. The depth is bounded as the queue's is, and nothing starts on work
// that waits for a person or has a doubt.
//
// An error counts only in a step that stands on the tip. After any other, the task waits until the
// candidate under that step has landed or changed.
//
// A task that has lost a race is the leader (core/race.go) from the start of its repair: other work
// queues only behind it, so that it does not lose again. That work then goes before the next
// repair, so it waits for one turn at most.
//
// A cost is known only when its turn ends, so what is left of a budget is split between the turns
// that can run side by side. Only claude can be told its share. It is also the only agent that
// reports the use of a subscription, and only in the course of a turn.
//
// A pause goes by the agent program's structured errors. cline passes on a provider's words without
// the status, so an outage in unusual words costs an attempt. So does a long limit that an agent
// over ACP waits out in silence.
package schedule
