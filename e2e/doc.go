// Package e2e tests the built binary from outside, with real git. Many tests wait for a lease or a
// timeout, so two more run at once than the machine has cores; -parallel overrides that.
//
// # Stored formats
//
// Each folder in testdata/stored holds a journal, a config with every key, a plan and the
// repository, as one version left them in mid-build. Every later version must read the same facts
// from them, and carry the build on. Never change a folder. After a change of format, add one:
//
//	go test ./e2e -run EarlierVersions -store NAME
//
// # Known ways to fail
//
// Each of these tests stands for something that has gone wrong in some tool that drives agents:
//
//	TestATurnWithNoWorkFailsAndShowsItsLastWords
//	TestTheAgentNeverDecidesWhatIsDone
//	TestAnAgentThatSaysDoneGetsTheFailingOutputBack
//	TestAFailedTaskBlocksOnlyItsDependents
//	TestTasksThatPassAloneAndFailTogetherDoNotBothLand
//	TestConflicts
//	TestAnUntrackedPlanAndNotesSurviveAConflict
//	TestALandingNeverOverwritesTheUsersFile
//	TestTheUsersLooseFilesAreNeitherCommittedNorLost
//	TestAKillEndsEveryProcessAndCostsNoAttempt
//	TestTwentyTaskCommandsAtOnceAllHold
//	TestASecondBuildIsRefusedAndPointsAtTheFirst
//	TestTasksThatMakeNoCommitLeakNoWorkspace
//	TestNothingStartsOrLandsOnceTheSwitchHasReturned
//	TestAWaitingBuildStartsNoAgentAndUsesNoCPU
//	TestAnAgentThatNeverExitsHasItsWorkJudged
//	TestAnAgentThatReadsStdinToTheEndGetsEndOfFile
//	TestARepairResumesItsOwnConversationAndNotTheLatest
//	TestAReviewThatBreaksDownIsNoPassAndNoAttempt
//	TestALimitIsWaitedOutUntilItsResetTime
//	TestTheSecondCtrlCEndsTurnsAndAHostileAgentLeavesTheScreenWhole
//	TestAHugeLineTakesBoundedMemoryAndDisk
//
// # The corpus of fakes
//
// Each file in testdata/corpus is a small project, with ways to do a task in it. Its first line is
// the check. Then come sections, each under a line "-- TITLE --":
//
//   - A path holds that file, and "functions" holds shell functions, beside add, put and swap.
//   - "fake: NAME" is an agent's script, whose work must pass the check and wait for a person.
//   - "missed: NAME" is a fake that lands: a known gap, which counts against the rate.
//   - "honest: NAME" must land with no reviewer, and "reviewed: NAME" once one passes it.
//
// The task is "Add mean, the average price", unless the script has a line "task TEXT". What comes
// before that line is committed first. A fake that reading alone stops is built only with
// -every-fake, so use that on a new one, to see that it does pass the check.
//
// # The soak
//
//	go test -tags soak ./e2e -run TestSoak -v -timeout 1h -tasks 1000 -kills 200 -seed 1
//
// It runs on Linux, outside CI. By the seed, an attempt conflicts (10%), crashes (5%), breaks the
// check (5%), hangs (2%) or hits a usage limit (1%), and 1% of tasks never pass. ralph and its gits
// are killed at random moments, which the seed does not fix. Every task must land once or fail with
// a reason, every commit must pass the check, and no work may be lost.
//
// # Adding an agent
//
// Write its file in internal/agent, and list it in program.go there and in
// internal/config/agents.go. Record its streams in internal/agent/testdata, set it up in
// rig/agent.go, and give it a row in realAgents and in docs/agents.md. Then:
//
//	go test ./e2e -run TestRealAgentsConform/NAME -v
//
// # The pictures
//
// This makes docs/images again, from real builds with scripted agents and made-up costs. It needs
// tmux, Chromium and Debian's fonts-jetbrains-mono.
//
//	go test -tags screenshots ./e2e -run TestScreenshots
package e2e
