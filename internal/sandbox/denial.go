package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"ralph/internal/proc"
	"ralph/internal/text"
)

// lastLines is how near the end of its output a denial must be, to be taken for the cause of a failure.
const lastLines = 30

var (
	denied       = text.Regexp(`(?i)permission denied|operation not permitted|access ?denied|EACCES|EPERM`)
	notLoggedIn  = text.Regexp(`\b(E40[13]|ENEEDAUTH|ERR_PNPM_FETCH_40[13])\b`)
	absolutePath = text.Regexp(`(?:^|[\s'"‘“(=` + "`" + `])(/[^\s'"’”:,()` + "`" + `]+)`)
)

// Denial says what the sandbox kept a failed command from doing, and how to allow that, or returns "".
// The kernel does not report denials, so it looks for a path that was refused although the user has access,
// or for the name of a variable that was removed.
func (r Rules) Denial(box *proc.Sandbox, output string) string {
	lines, removed := strings.Split(output, "\n"), r.Removed(false)
	for _, line := range slices.Backward(lines[max(0, len(lines)-lastLines):]) {
		if at := slices.IndexFunc(removed, func(name string) bool { return strings.Contains(line, name) }); at >= 0 {
			if r.neverPasses(removed[at]) {
				return fmt.Sprintf("a run with a pull request never passes on %s. Use a token of another name", removed[at])
			}
			return fmt.Sprintf("the sandbox removed %s. To keep it, add it to pass_env", removed[at])
		}
		if box != nil && box.Npmrc != nil && notLoggedIn().MatchString(line) {
			return `the sandbox hid your login to npm. To allow that, add "~/.npmrc" to sandbox_paths`
		}
		if box == nil || !denied().MatchString(line) {
			continue
		}
		for _, match := range slices.Backward(absolutePath().FindAllStringSubmatch(line, -1)) {
			isSpeaker := strings.HasPrefix(line, match[1]+": ") && strings.Count(line, ": ") > 1 // as in "/bin/sh: 1: ..."
			if path := realPath(filepath.Clean(match[1])); !isSpeaker && isDenied(box, path) {
				return "the sandbox denied access to " + text.Line(path, 200) + ". " + r.wayOut(path)
			}
		}
	}
	return ""
}

func isDenied(box *proc.Sandbox, path string) bool {
	if slices.ContainsFunc(box.Hidden, func(hidden string) bool { return proc.IsWithin(path, hidden) }) {
		return true
	}
	return !box.MayWrite(path) && !proc.IsAlwaysWritable(path) &&
		unix.Access(existing(path), unix.W_OK) == nil
}

// existing returns as much of a path as is there.
func existing(path string) string {
	if _, err := os.Stat(path); err == nil || path == filepath.Dir(path) {
		return path
	}
	return existing(filepath.Dir(path))
}

func (r Rules) wayOut(path string) string {
	there := existing(path)
	if r.overlap(there) == "" {
		return fmt.Sprintf("To allow that, add %q to sandbox_paths", there)
	}
	rest, _ := filepath.Rel(there, path)
	first, _, _ := strings.Cut(rest, "/")
	if missing := filepath.Join(there, first); r.overlap(missing) == "" {
		return fmt.Sprintf("To allow that, create %q and add it to sandbox_paths", missing)
	}
	return "No entry in sandbox_paths can allow that, only sandbox = false"
}
