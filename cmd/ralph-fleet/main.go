// Command ralph-fleet runs ralph's turns and checks on other machines, through Temporal.
package main

import (
	"os"

	"ralph/internal/fleetcli"
	"ralph/internal/proc"
)

func main() {
	proc.Main()
	code := fleetcli.Main(os.Args[1:])
	proc.Dismiss()
	os.Exit(code)
}
