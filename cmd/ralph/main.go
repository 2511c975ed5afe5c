// Command ralph turns a plan into verified commits by driving coding agents.
package main

import (
	"os"

	"ralph/internal/cli"
	"ralph/internal/proc"
)

func main() {
	proc.Main()
	code := cli.Main(os.Args[1:])
	proc.Dismiss()
	os.Exit(code)
}
