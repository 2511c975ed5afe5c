//go:build !linux

package setup

// watchReads sees nothing here, where only root may watch for reads.
func watchReads(string, []string) (stop func() (read map[string]bool, complete bool)) {
	return func() (map[string]bool, bool) { return nil, true }
}
