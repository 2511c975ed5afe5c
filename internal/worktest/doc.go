// Package worktest has a conformance suite for each of the five interfaces in package work, and a
// real repository to run them in. A suite is its interface's contract, and an implementation runs
// it from its own package:
//
//	func TestMain(m *testing.M) { worktest.Main(m) }
//
//	func TestConformance(t *testing.T) {
//		worktest.Judge{
//			Config: `protect = ["README"]`,
//			New:    func(p *worktest.Project) work.Judge { return guard.New(p.Env, noChecks) },
//			Bad:    "echo more >>README", Decision: work.HoldForPerson, Evidence: "README",
//		}.Test(t)
//	}
//
// [Main] lets the test binary act as a keeper, and fails the package if a goroutine outlives its
// tests. [New] replaces the process's environment with a made-up user's, so a test that calls it
// cannot be parallel. [Project.Wrote] stands for a turn. The Temporal executor needs a server and
// ralph-fleet, so it runs its suite from e2e/fleet_conformance_test.go.
package worktest
