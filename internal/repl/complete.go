package repl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// complete returns the word that ends the text before the cursor, and the
// words that it could become. It runs beside the dialogue.
func (r *repl) complete(before string) (word string, options []string) {
	start := strings.LastIndexAny(before, " \n@`\"'(") + 1
	word = before[start:]
	switch c := r.commands().find(strings.TrimSpace(before[:start])); {
	case start == 0 && isCommand(word):
		options = r.commandNames()
	case c != nil && c.options != nil:
		options = c.options()
	default:
		options = pathsNear(r.project.Repo.Checkout, word)
	}
	return word, slices.DeleteFunc(options, func(option string) bool { return !strings.HasPrefix(option, word) })
}

// pathsNear lists the folder that a path is in. Paths are from the top of the
// checkout, as the agent reads them.
func pathsNear(checkout, path string) (paths []string) {
	dir, name := filepath.Split(path)
	folder := dir
	if !filepath.IsAbs(dir) {
		folder = filepath.Join(checkout, dir)
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		switch hidden := entry.Name()[0] == '.'; {
		case hidden && name == "":
		case entry.IsDir():
			paths = append(paths, dir+entry.Name()+"/")
		default:
			paths = append(paths, dir+entry.Name())
		}
	}
	return paths
}
