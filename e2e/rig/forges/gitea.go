package forges

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"ralph/e2e/rig"
)

// Nothing here reaches beyond loopback. A push is taken in before git hears that it is done.
const giteaConfig = `RUN_MODE = prod
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]s
ROOT_URL = http://127.0.0.1:%[2]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$2$16
[repository]
DEFAULT_BRANCH = main
[queue]
TYPE = channel
[queue.push_update]
TYPE = immediate
[indexer]
ISSUE_INDEXER_TYPE = db
[oauth2]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

const password = "made-up-password"

type gitea struct {
	program, dir, web string
	env               rig.Env
	tokens            map[string]string
	readOnly          string
}

var shared struct {
	sync.Once
	gitea
	err error
}

// sharedGitea returns the one server of this process.
func sharedGitea(t testing.TB) *gitea {
	t.Helper()
	program, git, address := rig.Need(t, "gitea"), rig.Need(t, "git"), rig.FreeAddress(t)
	shared.Do(func() {
		if shared.dir, shared.err = os.MkdirTemp("", "gitea"); shared.err != nil {
			return
		}
		rig.AtExit(func() { _ = os.RemoveAll(shared.dir) })
		shared.program, shared.web = program, "http://"+address
		shared.env = rig.Env{"HOME": shared.dir, "TMPDIR": shared.dir, "PATH": filepath.Dir(git) + ":/usr/bin:/bin"}
		// Each push starts the program again as git's hooks, which then need collect no garbage.
		shared.env["GOGC"], shared.env["GOMEMLIMIT"] = "off", "400MiB"
		if shared.err = shared.start(); shared.err == nil {
			shared.err = shared.addUsers()
		}
	})
	check(t, shared.err)
	return &shared.gitea
}

func (g *gitea) command(args ...string) *exec.Cmd {
	cmd := g.env.Command(g.dir, g.program, append(args, "--config", filepath.Join(g.dir, "app.ini"))...)
	cmd.SysProcAttr = unprivileged()
	return cmd
}

func (g *gitea) start() error {
	port := g.web[strings.LastIndex(g.web, ":")+1:]
	config := fmt.Appendf(nil, giteaConfig, g.dir, port)
	if err := os.WriteFile(filepath.Join(g.dir, "app.ini"), config, 0o600); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(g.dir, "output"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, started, ended := g.command("web"), make(chan error), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	go func() {
		runtime.LockOSThread() // the signal for a parent's death follows the thread that started the child
		started <- cmd.Start()
		_ = cmd.Wait()
		close(ended)
	}()
	if err := <-started; err != nil {
		return err
	}
	rig.AtExit(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		<-ended
	})
	for late := time.After(2 * time.Minute); request(http.MethodGet, g.web+"/api/v1/version", "", nil, nil) != nil; {
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-ended:
		case <-late:
		}
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("gitea did not start:\n%s", said)
	}
	return nil
}

func (g *gitea) addUsers() error {
	const admin = "operator"
	out, err := g.command("admin", "user", "create", "--admin", "--username", admin, "--password", password,
		"--email", admin+"@example.com", "--must-change-password=false").CombinedOutput()
	if err != nil {
		return fmt.Errorf("gitea admin: %w\n%s", err, out)
	}
	post := func(by, path string, body object) string {
		var reply struct{ SHA1 string }
		if basic := base64.StdEncoding.EncodeToString([]byte(by + ":" + password)); err == nil {
			err = request(http.MethodPost, g.web+"/api/v1"+path, "Basic "+basic, body, &reply)
		}
		return reply.SHA1
	}
	token := func(user string, scopes ...string) string {
		return post(user, "/users/"+user+"/tokens", object{"name": scopes[0], "scopes": scopes})
	}
	g.tokens = map[string]string{}
	for _, user := range users {
		post(admin, "/admin/users", object{
			"username": user, "email": user + "@example.com", "password": password, "must_change_password": false,
		})
		if user != Bot {
			g.tokens[user] = token(user, "all")
		}
	}
	g.tokens[Bot] = token(Bot, "write:repository", "write:issue", "read:user") // what ralph asks for
	g.readOnly = token(Bot, "read:repository", "read:issue", "read:user")
	return err
}
