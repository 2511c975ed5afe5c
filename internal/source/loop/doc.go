// Package loop is the source of the classic loop: the prompt in a file goes to a
// fresh agent again and again, and each round is checked and landed.
//
// # The classic loop
//
//	ralph build --prompt PROMPT.md --verify 'make test'
//
// With no plan, this gives one prompt to a fresh agent again and again. Each round is checked and
// landed like a task, as `R1`, `R2` and so on. If a round fails the checks, the next agent gets its
// work and the evidence.
//
//   - It ends when | Exit code
//   - the agent creates a file named `PROJECT_COMPLETE`, which is never committed, or says
//     `already-done:`, and the checks pass | 0
//   - it [gives up](agents.md#giving-up), or its work waits for approval | 3
//   - `--max-iterations` agents have run (default 20) | 4
//   - `max_attempts` in a row have landed nothing | 1
//
// The same command carries on from there.
package loop
