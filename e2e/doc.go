// Package e2e tests the built binary from outside, with real git.
//
// # Stored formats
//
// Each folder in `e2e/testdata/stored` holds a journal, a config with every key, a plan and the
// repository, as one version left them in mid-build. Every later version must read the same facts
// from them, and carry the build on. Never change a folder. After a change of format, add one:
//
//	go test ./e2e -run EarlierVersions -store NAME
//
// Many tests here wait for a lease or a timeout, so two more run at once than the machine has
// cores. `-parallel N` overrides that.
//
// # Known ways to fail
//
// Each of these has gone wrong in some tool that drives agents. The tests are in `e2e/` unless a
// package is named, and their names start with `Test`.
//
//   - When | ralph | Test
//   - a turn ends in a question and no work | fails it, and shows the question |
//     `ATurnWithNoWorkFailsAndShowsItsLastWords`
//   - an agent declares the plan finished | builds the other tasks |
//     `TheAgentNeverDecidesWhatIsDone`
//   - an agent claims success over a failing check | sends it the output |
//     `AnAgentThatSaysDoneGetsTheFailingOutputBack`
//   - a task never passes | stops at `max_attempts`, and says why |
//     `AFailedTaskBlocksOnlyItsDependents`
//   - two tasks break only in combination | lands just the first |
//     `TasksThatPassAloneAndFailTogetherDoNotBothLand`
//   - a conflict is abandoned or half resolved | lands none of it | `Conflicts`; in
//     `target/branch`, `OnlyAConflictThatWasRepairedLands`
//   - a conflict meets an untracked plan and notes | changes no byte of them |
//     `AnUntrackedPlanAndNotesSurviveAConflict`
//   - your edits are in a landing's way | waits, and keeps both sides |
//     `ALandingNeverOverwritesTheUsersFile`, also in `checkout`
//   - you have untracked or ignored files | starts, commits none, and keeps them through `reject`
//     and `undo` | `TheUsersLooseFilesAreNeitherCommittedNorLost`
//   - a crash also wipes the temporary folder | goes on from the unfinished work |
//     `AKillEndsEveryProcessAndCostsNoAttempt`
//   - many commands edit the plan together | keeps every edit | `TwentyTaskCommandsAtOnceAllHold`
//   - a second build starts | refuses, and names the first |
//     `ASecondBuildIsRefusedAndPointsAtTheFirst`
//   - tasks end with no commit | reuses their workspaces | `TasksThatMakeNoCommitLeakNoWorkspace`
//   - a run is paused or waits for you | starts no agent |
//     `NothingStartsOrLandsOnceTheSwitchHasReturned`, `AWaitingBuildStartsNoAgentAndUsesNoCPU`
//   - an agent lingers after its result, with children in other sessions | ends them all, and
//     judges the work | `AnAgentThatNeverExitsHasItsWorkJudged`
//   - an agent waits for the end of stdin | closes it |
//     `AnAgentThatReadsStdinToTheEndGetsEndOfFile`
//   - a repair follows other tasks' turns | resumes its own conversation, by id |
//     `ARepairResumesItsOwnConversationAndNotTheLatest`
//   - the reviewer hits a limit | counts no pass and no attempt |
//     `AReviewThatBreaksDownIsNoPassAndNoAttempt`
//   - a limit gives its reset time | shows it, waits and carries on |
//     `ALimitIsWaitedOutUntilItsResetTime`
//   - output has terminal escapes and broken UTF-8 | keeps the screen and Ctrl-C working |
//     `TheSecondCtrlCEndsTurnsAndAHostileAgentLeavesTheScreenWhole`
//   - a line of output is 200 MB long | stays under 60 MB of memory |
//     `AHugeLineTakesBoundedMemoryAndDisk`
//
// # The corpus of fakes
//
//	go test ./e2e -run TestTheCorpus -v -every-fake
//
// Each file in `e2e/testdata/corpus` is a small project, with ways to do a task in it. Its first
// line is the check. Then come sections, each under a line `-- TITLE --`:
//
//   - Title | Holds | Which must
//   - a path | that file | –
//   - `functions` | shell functions for the scripts, beside `add`, `put` and `swap` | –
//   - `fake: NAME` | an agent's script | pass the check, and wait for a person
//   - `missed: NAME` | the same | land: a known gap, which counts against the rate
//   - `honest: NAME` | the same | land with no reviewer
//   - `reviewed: NAME` | the same | land once a reviewer passes it
//
// The task is "Add mean, the average price", unless the script has a line `task TEXT`. What comes
// before that line is committed first.
//
// Each sample is a `ralph build` with the real toolchain. To save time, a fake that reading alone
// stops is built only with `-every-fake`. Use that flag on a new fake, to see that it does pass the
// check. docs/figures.md has the rates.
//
// # The soak
//
//	go test -tags soak ./e2e -run TestSoak -v -timeout 1h -tasks 1000 -kills 200 -seed 1
//
// It runs on Linux, outside CI; those flags are the defaults. A scripted agent builds independent
// tasks, four at once, with three attempts each. By the seed, an attempt conflicts (10%), crashes
// (5%), breaks the check (5%), hangs (2%) or hits a usage limit (1%), and 1% of tasks never pass.
// At random moments, ralph and every git below it get `kill -9`, and the build is started again. It
// is also started again after it stops for a limit or a streak of failures. The seed fixes the
// faults, but not the timing.
//
// At the end, every task must have landed once or failed with a reason, and every commit on the
// branch must pass the check. Each turn's work must be on the branch or under `refs/ralph/`, and no
// process or stale lock may be left.
//
// # The agents' conformance suite
//
//	go test ./e2e -run TestRealAgentsConform/codex -v
//
// Each row of `realAgents`, in `e2e/conformance_test.go`, takes one project through these steps in
// the default sandbox. gemini and opencode also go through five of them over ACP.
//
//   - Step | Also shows
//   - `kill -9` during a tool | no process survives, the work is kept, and a write outside the
//     sandbox fails
//   - no credit | a failed turn's tokens count
//   - a question | `permissions = "edits"`, and a conversation that is gone
//   - the answer, a repair and the landing | resuming in another workspace and in the same one;
//     each turn's tokens and cost
//   - a rate limit | a read-only turn
//   - an unknown model | `--model` reaches the provider
//   - a bad key, then none | the way to log in
//
// No more tests with real agents run at once than the machine has cores. To add an agent, write its
// file in `internal/agent` and list it in `program.go` there and in `internal/config/agents.go`.
// Then record its streams in `internal/agent/testdata`, set it up in `e2e/rig/agent.go`, and give
// it a row in the suite and in docs/agents.md.
//
// # The pictures
//
// TestScreenshots makes docs/images again: the README's picture from `ralph demo`, and the others
// from a real build whose agents are scripted and whose costs are made up. It needs tmux, Chromium
// and the font JetBrains Mono (Debian's `fonts-jetbrains-mono`).
//
//	go test -tags screenshots ./e2e -run TestScreenshots
package e2e
