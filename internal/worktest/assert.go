package worktest

import (
	"strings"
	"testing"
)

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal requires a value.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// Contains requires each phrase.
func Contains(t testing.TB, what, got string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(got, phrase) {
			t.Errorf("%s lacks %q:\n%.5000s", what, phrase, got)
		}
	}
}

// Lacks forbids each phrase.
func Lacks(t testing.TB, what, got string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(got, phrase) {
			t.Errorf("%s has %q:\n%.5000s", what, phrase, got)
		}
	}
}

// Fails requires an error that has each phrase.
func Fails(t testing.TB, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one with %q", phrases)
	}
	Contains(t, "the error", err.Error(), phrases...)
}

// A clause is one part of a contract. Each gets a subject of its own.
type clause[S any] struct {
	says string
	test func(*testing.T, S)
}

func runClauses[S any](t *testing.T, clauses []clause[S], subject func(*testing.T) S) {
	for _, c := range clauses {
		t.Run(c.says, func(t *testing.T) { c.test(t, subject(t)) })
	}
}
