# The agent in the pictures. It writes real code, and reports in claude's format.
calls=0
assistant() { printf '{"type":"assistant","message":{"id":"m%s","content":[%s]}}\n' "$calls" "$1"; }
say() { assistant "{\"type\":\"text\",\"text\":\"$1\"}"; }
tool() {
	calls=$((calls + 1))
	assistant "{\"type\":\"tool_use\",\"id\":\"c$calls\",\"name\":\"$1\",\"input\":{\"command\":\"$2\"}}"
	sleep "${3:-1}"
}
write() { mkdir -p "$(dirname "$1")" && cat >"$1" && tool Write "$1"; }
finish() { # cents, last words
	say "$2"
	printf '{"type":"result","subtype":"success","result":"%s","total_cost_usd":0.%s,"usage":{"input_tokens":%s270,"output_tokens":%s3}}\n' "$2" "$1" "$1" "$1"
}
package() { # name, what it does, seconds
	tool Grep "func New" "$3"
	printf '// Package %s %s.\npackage %s\n' "$1" "$2" "$1" | write "$1/$1.go"
}

echo '{"type":"system","subtype":"init","session_id":"'"$RALPH_TURN"'"}'
tool Read go.mod
[ "$RALPH_KIND" != review ] || { finish 10 "VERDICT: PASS"; exit; }
case $RALPH_TASK.$RALPH_ATTEMPT in
T1.*) package link "defines a short link" 1; finish 14 "Link holds a code, a target and the time it was made." ;;
T2.*) package code "makes short codes" 6; finish 27 "Codes are seven base-58 characters." ;;
T3.*) package settings "reads the environment" 3; finish 19 "Settings come from SNIP_ variables, with defaults." ;;
T4.*) package store "keeps links in memory" 5; finish 38 "The store is a map behind a read-write lock." ;;
T7.*) package redirect "sends visitors on" 3; finish 24 "Known codes get a 302, and the rest a 404." ;;
T11.*) package health "answers probes" 2; finish 12 "Added /healthz and /readyz." ;;
T5.1)
	say "I'll parse the address and check its scheme, with a table of cases."
	write urls/urls.go <<'GO'
// Package urls checks the addresses that links lead to.
package urls

import "net/url"

// Valid reports whether a link may lead to an address.
func Valid(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https")
}
GO
	write urls/urls_test.go <<'GO'
package urls

import "testing"

func TestValid(t *testing.T) {
	for address, want := range map[string]bool{"https://example.com/a": true, "ftp://example.com": false, "https:///a": false} {
		if got := Valid(address); got != want {
			t.Errorf("Valid(%q) = %v, want %v", address, got, want)
		}
	}
}
GO
	finish 31 "Valid accepts http and https addresses."
	;;
T5.*)
	say "The check shows that an address with no host gets through. url.Parse allows that, so I'll require one."
	sed -i.old 's/err == nil \&\&/& u.Host != "" \&\&/' urls/urls.go && rm urls/urls.go.old
	tool Edit urls/urls.go
	tool Bash "go test ./urls" 2
	finish 16 "Valid now requires a host."
	;;
T8.*)
	say "A token bucket for each address needs no timer: it can refill when it is next asked."
	tool Read settings/settings.go 3
	write limit/limit.go <<'GO'
// Package limit turns away clients that ask too often.
package limit

import (
	"sync"
	"time"
)

// Limiter keeps a token bucket for each client.
type Limiter struct {
	PerSecond, Burst float64

	mu      sync.Mutex
	buckets map[string]bucket
}

type bucket struct {
	spent float64
	seen  time.Time
}

// Allow spends one of the client's tokens, if it has any.
func (l *Limiter) Allow(client string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.buckets == nil {
		l.buckets = map[string]bucket{}
	}
	b := l.buckets[client]
	spent := max(0, b.spent-now.Sub(b.seen).Seconds()*l.PerSecond)
	if spent+1 > l.Burst {
		return false
	}
	l.buckets[client] = bucket{spent + 1, now}
	return true
}
GO
	printf '# snip\n\nA link shortener. Each client may make 5 requests a second.\n' | write README.md
	tool Bash "go vet ./limit" 3
	finish 52 "Each client gets a token bucket that refills on demand."
	;;
T9.*)
	tool Read store/store.go 2
	echo "question: Should an expired link answer 404, or 410 Gone? 410 tells a visitor that the code once existed." >>"$RALPH_OUTBOX"
	finish 11 "I need a decision before I go on."
	;;
T6.*)
	say "The handler should validate the target, draw a code, and try again if that code is taken."
	tool Read store/store.go
	tool Read urls/urls.go
	package create "answers POST /links" 1
	say "Now the tests: a good address, a bad one, and two codes that collide."
	tool Bash "go test ./create"
	hold T6
	;;
T10.*)
	say "I'll count by UTC day, outside the redirect's path so that it adds no latency."
	package clicks "counts visits" 2
	hold T10
	;;
*) package extra "is new" 1; finish 21 "Done, with a test." ;;
esac
