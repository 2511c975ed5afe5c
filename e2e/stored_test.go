package e2e

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"ralph/internal/config"
)

// Each folder in storedDir is what some version left in a repository. Never
// change one: add another.
const storedDir = "testdata/stored"

var store = flag.String("store", "", "keep what this version writes in "+storedDir+"/`NAME`")

const journalFile = ".git/ralph/journal.db"

// query runs SQL on the journal, and returns the first column.
func (p *project) query(statement string, args ...any) (column []string) {
	p.t.Helper()
	db, err := sql.Open("sqlite", p.path(journalFile))
	if err != nil {
		p.t.Fatal(err)
	}
	defer db.Close()
	rows, err := db.Query(statement, args...)
	if err != nil {
		p.t.Fatal(err)
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		column = append(column, "")
		err = rows.Scan(&column[len(column)-1])
	}
	if err != nil || rows.Err() != nil {
		p.t.Fatal(err, rows.Err())
	}
	return column
}

// places maps the folders that a stored journal names to the project's own.
func (p *project) places() map[string]string {
	return map[string]string{"/stored/checkout": p.dir, "/stored/home": p.env["HOME"]}
}

func (p *project) replaceInJournal(old, with string) {
	p.t.Helper()
	for _, update := range p.query(`SELECT format(
		'UPDATE %s SET %s = CAST(replace(%s, ?1, ?2) AS %s) WHERE instr(CAST(%s AS TEXT), ?1)',
		t.name, c.name, c.name, c.type, c.name)
		FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.type IN ('TEXT', 'BLOB')`) {
		p.query(update, old, with)
	}
}

// restored is a project as a stored version left it, less its workspaces and logs.
func restored(t *testing.T, dir string) *project {
	t.Helper()
	p := newProject(t, nil)
	p.env["STORED"], _ = filepath.Abs(dir)
	p.sh(`git fetch -q --update-head-ok "$STORED/repository.bundle" '+refs/*:refs/*'; git reset -q --hard
		mkdir .git/ralph; cp "$STORED/journal.db" .git/ralph; cp "$STORED/config.toml" .ralph; cp "$STORED/PLAN.md" .`)
	for stored, own := range p.places() {
		p.replaceInJournal(stored, own)
	}
	return p
}

// facts is what every version must make of a journal, however it words that.
func (p *project) facts() string {
	p.t.Helper()
	var facts strings.Builder
	for _, task := range p.status().Tasks {
		cost, _ := json.Marshal(task.Cost)
		fmt.Fprintf(&facts, "%s %s needs=%v attempts=%d cost=%s commit=%.7s ref=%s\n",
			task.ID, task.standing(), task.Needs, task.Attempts, cost, task.Commit, task.Ref)
	}
	return facts.String()
}

func TestWhatEarlierVersionsStoredStillOpens(t *testing.T) {
	t.Parallel()
	if *store != "" {
		writeStored(t, filepath.Join(storedDir, *store))
	}
	dirs, _ := filepath.Glob(storedDir + "/*")
	if len(dirs) == 0 {
		t.Fatal("nothing is in " + storedDir)
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			p := restored(t, dir)
			want := p.read(p.env["STORED"] + "/facts.txt")
			equal(t, "the facts", p.facts(), want)
			p.query("DELETE FROM snapshots")
			equal(t, "the facts, from the events alone", p.facts(), want)
			p.ralph(0, "jobs").says("A job")
			p.ralph(0, "replay").says("A job")
			p.ralph(0, "diff", "T2").says("+T2")

			p.ralph(0, "approve", "T2")
			p.ralph(0, "task", "retry", "T4", "-m", "Blue")
			p.ralph(1, "build")
			equal(t, "turns", p.turns(), "T4.1")
			equal(t, "standings", p.standings(),
				"T1=done T2=done T3=blocked/manual/gate T4=done T5=failed T6=done T7=skipped T8=blocked/dependency/upstream")
		})
	}
}

// killedInFormat1 is a home and a checkout as a kill left them. T2 waits for
// approval in a worktree that the user has edited, and T3 was in mid-turn in another.
const killedInFormat1 = "testdata/killed-in-format-1.tar.gz"

func TestARunThatWasKilledInFormat1CarriesOn(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.env["STORED"], _ = filepath.Abs(killedInFormat1)
	pool := fmt.Sprintf("repo-%.4x", sha256.Sum256([]byte(p.dir+"/.git")))
	p.sh(`rm -rf .git .ralph; tar -xzf "$STORED" --strip-components=1 checkout
		tar -C "$HOME" -xzf "$STORED" --strip-components=1 home
		pools=$HOME/.local/state/ralph; mv "$pools"/checkout-* "$pools/` + pool + `"
		sed -i "s|checkout-665a5a5f|` + pool + `|; s|/stored/checkout|$PWD|g; s|/stored/home|$HOME|" \
			.git/worktrees/*/gitdir "$pools"/*/*.json "$pools"/*/*/.git`)
	p.replaceInJournal("checkout-665a5a5f", pool)
	for stored, own := range p.places() {
		p.replaceInJournal(stored, own)
	}
	equal(t, "worktrees at first", p.sh("git worktree list | wc -l"), "3")
	equal(t, "standings at first", p.standings(),
		"T1=done T2=blocked/approval/gate T3=ready T4=blocked/dependency/upstream")

	p.ralph(3, "build")
	equal(t, "worktrees", p.sh("git worktree list | wc -l; git status --porcelain"), "1")
	p.ralph(0, "approve", "T2")

	equal(t, "turns and attempts", fmt.Sprint(p.turns(), " ", p.task("T3").Attempts), "T3.1 T4.1 1")
	equal(t, "files", p.filesIn("main"), "T1.txt T2.txt T3.txt T4.txt committed loose")
	equal(t, "the user's edit", p.read("T2.txt"), "T2\nedited by hand\n")
	equal(t, "the agent's abandoned commit", p.savedCopies("walked-away"), "idea")
	equal(t, "the journal's format", p.query("PRAGMA user_version")[0], "2")
}

func TestAJournalFromANewerVersionIsRefusedUnharmed(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSecond})
	p.ralph(3, "build", "--no-verify")
	p.query("PRAGMA user_version = 1000")
	journal, refs := p.read(journalFile), p.sh("git for-each-ref")

	for _, command := range []string{"status", "build", "approve T2", "do More", "clean"} {
		p.ralph(2, strings.Fields(command)...).says("journal.db: written by a newer ralph", "upgrade ralph")
	}
	equal(t, "the journal is the same", p.read(journalFile) == journal, true)
	equal(t, "refs", p.sh("git for-each-ref"), refs)
}

const storedPlan = `# A stored plan

Context for every task.

- [ ] T1: Pass at the second attempt
  It has a description.
  - verify: ` + "`test -e again`" + `
- [ ] T2: Wait for approval
  - gate: approval
  - allow: no-change, tests, protected
- [ ] T3: Wait for a person
  - needs: none
  - gate: manual
- [ ] T4: Ask a question
  - needs: T1
  - agent: stored
  - model: small
- [ ] T5: Fail
  - needs: none
  - verify: false
- [ ] T6: Only read
  - needs: none
  - access: read
- [-] T7: Be skipped
- [ ] T8: Wait for others
  - needs: T2, T3
`

const storedAgent = `prompt=$(cat)
[ "$RALPH_KIND" = review ] || echo "$RALPH_TASK.$RALPH_ATTEMPT" >>"$SIDE/turns"
case $RALPH_KIND:$RALPH_TASK.$RALPH_ATTEMPT:$prompt in
review:*) ;;
*:T1.2:*) echo again >again ;;
*:T4.*Blue*) echo blue >colour ;;
*:T4.*) echo "question: Which colour?" >"$RALPH_OUTBOX" ;;
*) echo "$RALPH_TASK" >"$RALPH_TASK.txt" ;;
esac
echo '{"type":"result","subtype":"success","result":"VERDICT: PASS","session_id":"s",` +
	`"total_cost_usd":0.25,"usage":{"input_tokens":9,"output_tokens":3}}'
`

// storedConfig sets every key.
func storedConfig(t *testing.T) (file string) {
	values := map[string]string{
		"agent": `"stored"`, "model": `"large"`, "review": `"stored"`,
		"plan": `"PLAN.md"`, "branch": `"main"`, "verify": `["true"]`,
		"commit_message": `"{title}"`, "setup": `["true"]`, "max_parallel_checks": "2",
		"delegation.project": `"stored"`, "fleet.queue": `"stored"`,
		"forge.kind": `"gitea"`, "forge.url": `"http://127.0.0.1:3000"`, "forge.repo": `"stored/stored"`,
	}
	for _, key := range config.Keys() {
		if key.Default != "" {
			values[key.Name] = key.Default
		} else if values[key.Name] == "" {
			t.Fatalf("give %s a value to store", key.Name)
		}
		file += key.Name + " = " + values[key.Name] + "\n"
	}
	return file + `
[agents.stored]
command = ["sh", "agent.sh"]
interactive = ["sh", "agent.sh", "{prompt}"]
format = "claude"

[agents.codex]
path = "tools/codex"
args = ["--quiet"]
`
}

func writeStored(t *testing.T, dir string) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	p := newProject(t, files{"PLAN.md": storedPlan, ".ralph/config.toml": storedConfig(t), "agent.sh": storedAgent})
	p.ralph(1, "build")
	p.ralph(0, "reject", "T2", "-m", "Once more")
	p.ralph(1, "build")
	p.ralph(0, "do", "A job")
	p.env["STORED"], _ = filepath.Abs(dir)
	p.write(files{p.env["STORED"] + "/facts.txt": p.facts()})
	for stored, own := range p.places() {
		p.replaceInJournal(own, stored)
	}
	p.query("VACUUM")
	p.sh(`git bundle create -q "$STORED/repository.bundle" --glob='refs/*'
		cp PLAN.md .ralph/config.toml ` + journalFile + ` "$STORED"`)
}
