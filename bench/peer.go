package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// peerPackage is the fastest other tool of this kind that was tried.
const peerPackage = "ralphy-cli@4.7.2"

// peerAgent answers to the name claude, and finds its task's id in the prompt.
const peerAgent = `#!/bin/sh
RALPH_TASK=$({ echo "$@"; cat; } | grep -o 'T[0-9]*_[0-9.]*[0-9]' | head -n 1)
` + sleeper + `git add "$RALPH_TASK.work" && git commit -qm "$RALPH_TASK"
echo '{"type": "result", "result": "Done.", "usage": {"input_tokens": 1, "output_tokens": 1}}'
`

// installPeer puts the peer in the user's cache, since it is 400 MB. It runs
// with no network, and without its Node launcher, which would only add time.
func (l *lab) installPeer() contestant {
	dir := filepath.Join(must(os.UserCacheDir()), "ralph-bench", peerPackage)
	arch := map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]
	program := filepath.Join(dir, "node_modules/ralphy-cli/dist/ralphy-linux-"+arch)
	if _, err := os.Stat(program); err != nil {
		output(exec.Command("npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", peerPackage))
	}
	check(os.WriteFile(l.bin("claude"), []byte(peerAgent), 0o777))
	unshare := must(exec.LookPath("unshare"))
	return func(p *project, w workload) func([]string) {
		if w.check != "" {
			return nil
		}
		return func(ids []string) {
			// It takes a Markdown plan's tasks one at a time, even with --parallel.
			tasks := "tasks:\n"
			for _, id := range ids {
				tasks += fmt.Sprintf("  - {title: Write %s.work, parallel_group: 1}\n", id)
			}
			p.write("../tasks.yaml", tasks)
			output(p.command(unshare, "--map-current-user", "--net", program,
				"--claude", "--yaml", "../tasks.yaml", "--fast", "--parallel", "--max-parallel", "4"))
		}
	}
}
