package e2e

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph/e2e/rig"
)

// fleetConfig is a repository's config for a fleet. It defines no agent: those
// are the workers' own. A test that wants more keys puts them before it.
const fleetConfig = `agent = "scripted"
runner = "temporal"
[fleet]
snapshot_every = "200ms"
`

// shortLease is for the tests that wait for one to run out.
const shortLease = 8 * time.Second

// workersAgents is each worker's own config.
const workersAgents = `[agents.scripted]
command = ["sh", "-c", ". \"$SIDE/agent.sh\""]
[agents.rare]
command = ["sh", "-c", ". \"$SIDE/agent.sh\""]
[agents.streaming]
command = ["sh", "-c", ". \"$SIDE/agent.sh\""]
format = "claude"
`

// fleet is a project with a bare remote, and the workers that have cloned that.
type fleet struct {
	*project
	server  *rig.Temporal
	remote  string
	workers map[string]*worker
}

// worker has a home and a clone of its own. Its scripts know it as $WORKER.
type worker struct {
	*process
	env   rig.Env
	clone string
}

func newFleet(t *testing.T, server *rig.Temporal, committed files) *fleet {
	t.Helper()
	rig.FleetBinary(t)
	all := files{".ralph/config.toml": fleetConfig}
	maps.Copy(all, committed)
	f := &fleet{project: newProject(t, all), server: server, workers: map[string]*worker{}}
	// Its name is the fleet's, so tests can share a server.
	f.remote = filepath.Join(f.side, filepath.Base(t.Name())+".git")
	f.env["TEMPORAL_ADDRESS"], f.env["REMOTE"] = server.Address, f.remote
	f.sh(`git init -q --bare "$REMOTE" && git remote add origin "$REMOTE" && git push -q origin main`)
	return f
}

// machine makes a worker's home and clone.
func (f *fleet) machine(name string) *worker {
	f.t.Helper()
	w := &worker{env: rig.NewEnv(f.t)}
	w.clone = filepath.Join(w.env["HOME"], "clone")
	w.env["RALPH_SANDBOX_PATHS"] = f.side
	maps.Copy(w.env, rig.Env{
		"SIDE": f.side, "WORKER": name, "TEMPORAL_ADDRESS": f.server.Address, "MODEL_API_KEY": rig.Key,
	})
	f.write(files{w.env["HOME"] + "/.config/ralph/config.toml": workersAgents})
	w.env.Run(f.t, w.env["HOME"], "git", "clone", "-q", f.remote, w.clone)
	f.workers[name] = w
	return w
}

// hire starts a worker, on its old machine if it has one, and waits until it is ready.
func (f *fleet) hire(name string, args ...string) *worker {
	f.t.Helper()
	w := f.workers[name]
	if w == nil {
		w = f.machine(name)
	}
	w.process = f.startCommand(w.env.Command(w.clone, rig.FleetBinary(f.t),
		slices.Concat([]string{"worker", "--name", name}, args)...))
	f.hears(w.process, "ready for")
	return w
}

func (f *fleet) hears(r *process, phrase string) {
	f.t.Helper()
	f.await(phrase, func() bool { return strings.Contains(words(r.output()), phrase) })
}

// workerOf waits until status shows a task on a worker, and returns its name.
func (f *fleet) workerOf(id string) (name string) {
	f.t.Helper()
	f.await(id+" to be on a worker", func() bool {
		var status struct{ Tasks []struct{ ID, Worker string } }
		if err := json.Unmarshal([]byte(f.env.Run(f.t, f.dir, rig.Binary(f.t), "status", "--json")), &status); err != nil {
			f.t.Fatal(err)
		}
		for _, task := range status.Tasks {
			if task.ID == id {
				name = task.Worker
			}
		}
		return name != ""
	})
	return name
}

func (f *fleet) remoteRefs() string {
	return f.sh(`git -C "$REMOTE" for-each-ref --format='%(refname)' refs/ralph`)
}

// everPushed is the contents of every object that the remote was sent.
func (f *fleet) everPushed() string {
	return f.sh(`git -C "$REMOTE" cat-file --batch-all-objects --batch`)
}

// snapshotHas waits until Temporal knows of a pushed snapshot that has a file.
func (f *fleet) snapshotHas(file string) {
	f.t.Helper()
	f.await("a snapshot with "+file, func() bool {
		for ref := range strings.FieldsSeq(f.remoteRefs()) {
			parcel := f.sh(`cd "$REMOTE" && git cat-file -e ` + ref + `:files/` + file + ` 2>/dev/null && ` +
				`git rev-parse ` + ref + ` || true`)
			if parcel != "" && strings.Contains(f.history(ref), parcel) {
				return true
			}
		}
		return false
	})
}

func jobOf(ref string) string { return filepath.Dir(strings.TrimPrefix(ref, "refs/ralph/fleet/")) }

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{24,}=*`)

// history is all that Temporal holds of the job that a ref belongs to: its
// events, and its last heartbeat.
func (f *fleet) history(ref string) string {
	id := jobOf(ref)
	held := f.server.Ask(f.t, "workflow", "describe", "-o", "json", "-w", id) +
		f.server.Ask(f.t, "workflow", "show", "-o", "json", "-w", id)
	for i := 0; i < len(held); { // payloads are in base64, and so are bytes within them
		at := base64Run.FindStringIndex(held[i:])
		if at == nil {
			break
		}
		decoded, _ := base64.StdEncoding.DecodeString(held[i+at[0] : i+at[1]])
		held, i = held+"\n"+string(decoded), i+at[1]
	}
	return held
}
