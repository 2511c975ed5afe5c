package remote

import (
	"errors"
	"strings"

	"ralph/internal/git"
	"ralph/internal/text"
)

// pushError is a push that failed, with all that git said of it.
type pushError struct{ said string }

func (e *pushError) Error() string { return "git push said:\n" + text.Tail(e.said, 1500) }

var (
	// rejected matches the line of `git push --porcelain` for a ref that did not move. It gives the reason.
	rejected   = text.Regexp(`(?m)^!\s+\S*:\S+\s+\[[\w ]+\](?: \((.*)\))?`)
	remoteLine = text.Regexp(`(?m)^remote: .*`)
	// quoted matches the addresses, paths and refs in git's sentences.
	quoted = text.Regexp(`(?m)(?:^|\s)'.*'`)
	// pastHook matches git's words for a push that got past the hook, or never reached it, and has no status.
	pastHook = text.Regexp(`(?m)^(fatal: |remote: |error: (src refspec|unable to delete))`)

	// refusal matches what git and the forges say of a protected branch, or of a user who may not write. A hook
	// that declines with no such reason may just be having a bad moment. A remote may repeat a ref's name, so each
	// phrase has a space in it, which no such name can.
	refusal = text.Regexp(`(?im)^remote: (error: )?GH0(06|13)\b|(^|\s)protected (branch|ref|tag)|` +
		`\b(is|are) (protected|prohibited)(\W?$|\W?\s)|prohibited by |rule violation|not (allowed|permitted)|` +
		`permission to .* denied|error: 403|deny updating|branch is currently checked out`)
	// saysProtected matches the word alone, which may also be a branch's whole name.
	saysProtected = text.Regexp(`(?im)^remote:.*\sprotected[.,:!]*(\s|$)`)
	unreachable   = text.Regexp(`(?i)could not resolve|failed to connect|connection (refused|reset|closed|timed)|` +
		`timed out|is unreachable|no route to host|empty reply|hung up|early EOF|took over|(error:|HTTP) (5\d\d|429)`)
	loggedOut = text.Regexp(`(?i)authentication failed|could not read (username|password)|permission denied|error: 401`)
	noSuchRef = text.Regexp(`(?m)^fatal: couldn't find remote ref `)
)

// stoppedByHook reports whether a push ended before any ref had a status, and for no reason of git's own.
func stoppedByHook(exit int, said string) bool {
	return exit == 1 && strings.Contains(said, "error: failed to push some refs") &&
		!rejected().MatchString(said) && !pastHook().MatchString(said)
}

// reasons returns why a transfer failed, without the names that users choose. Once a ref
// has a status, only that and the remote's own lines count: the rest is advice, or a hook's output.
func reasons(err error) string {
	said := err.Error()
	if failed, ok := errors.AsType[*pushError](err); ok {
		said = failed.said
	} else if failed, ok := errors.AsType[*git.Error](err); ok {
		said = failed.Stderr
	}
	if statuses := rejected().FindAllStringSubmatch(said, -1); statuses != nil {
		lines := remoteLine().FindAllString(said, -1)
		for _, status := range statuses {
			lines = append(lines, status[1])
		}
		said = strings.Join(lines, "\n")
	}
	return quoted().ReplaceAllString(said, " ''")
}

// IsRefusal reports whether a transfer got an answer from the remote that asking again would not change.
func IsRefusal(err error) bool {
	if errors.Is(err, ErrHook) {
		return false
	}
	said := reasons(err)
	isNamedProtected := strings.Contains(strings.ToLower(err.Error()), ":refs/heads/protected\t")
	return refusal().MatchString(said) || saysProtected().MatchString(said) && !isNamedProtected
}

// IsOutage reports whether a transfer failed for want of the network or the server.
func IsOutage(err error) bool {
	if errors.Is(err, ErrHook) || IsRefusal(err) {
		return false
	}
	said := reasons(err)
	return unreachable().MatchString(said) && !loggedOut().MatchString(said)
}
