package command

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestTheSameCommandKeepsAFlagThatTurnsASettingOff(t *testing.T) {
	cmd := &cobra.Command{Use: "build"}
	for _, name := range []string{"push", "wait", "json"} {
		cmd.Flags().Bool(name, false, "")
	}
	if err := cmd.ParseFlags([]string{"--push=false", "--wait", "--json=false"}); err != nil {
		t.Fatal(err)
	}
	if got, want := new(Invocation).SameCommand(cmd, nil), "build --push=false --wait"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWordsThatAreTakenForAFlagGetAWayOut(t *testing.T) {
	for _, c := range []struct {
		use, arg string
		advised  bool
	}{
		{"tell TASK TEXT", "- a list", true},
		{"tell TASK TEXT", "--verbose is missing", true},
		{"add TITLE", "--- a rule", true},
		{"status [PLAN]", "--verbose", false},
	} {
		cmd := &cobra.Command{Use: c.use}
		err := FlagError(cmd, cmd.ParseFlags([]string{c.arg}))
		if strings.Contains(err.Error(), "put -- before") != c.advised {
			t.Errorf("%s with %q: %v", c.use, c.arg, err)
		}
	}
}
