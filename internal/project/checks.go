package project

import (
	"os"

	"ralph/internal/toolchain"
)

// DetectChecks returns those that the user's checkout suggests.
func (p *Project) DetectChecks() toolchain.Checks {
	return toolchain.DetectChecks(os.DirFS(p.Repo.Checkout), p.Repo.Files("HEAD"))
}
