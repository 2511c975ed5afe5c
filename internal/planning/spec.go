package planning

import (
	"crypto/sha256"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"ralph/internal/prompt"
	"ralph/internal/text"
)

// SpecFile returns the path of the specification with a name, or "" for none.
func SpecFile(name string) string {
	if name = fileName(strings.TrimSuffix(name, ".md")); name == "" {
		return ""
	}
	return SpecsDir + "/" + name + ".md"
}

// Specs lists the specifications, without their plans.
func Specs(files fs.FS) []string {
	all, _ := fs.Glob(files, SpecsDir+"/*")
	return slices.DeleteFunc(all, func(file string) bool { return !IsSpec(file) })
}

// IsSpec tells a specification from the other files in its folder.
func IsSpec(file string) bool { return isMarkdown(file) && !strings.HasSuffix(file, planEnding) }

// SpecPrompt returns the prompt for a conversation about name, which may be empty.
func SpecPrompt(files fs.FS, name, instructions string) string {
	var c prompt.Context
	c.Add("The specifications that exist already", text.Head(strings.Join(Specs(files), "\n"), docSize))
	if file := SpecFile(name); file != "" {
		c.Add(whatToWrite, "Write the file "+file+".")
	}
	if name != "" {
		instructions = strings.TrimRight(instructions, "\n") + "\n\n## Initial Task\n\n**" + name + "**\n"
	}
	return c.Then(instructions)
}

// Watch notes the files below dir, and returns a function that lists those that
// have since been made, changed or removed.
func Watch(files fs.FS, dir string) (changed func() []string) {
	before := digests(files, dir)
	return func() []string {
		after := digests(files, dir)
		either := maps.Clone(before)
		maps.Copy(either, after)
		return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(file string) bool {
			return before[file] == after[file]
		})
	}
}

func digests(files fs.FS, dir string) map[string][sha256.Size]byte {
	sums := map[string][sha256.Size]byte{}
	_ = fs.WalkDir(files, dir, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // what cannot be read cannot be committed either
		case entry.Type().IsRegular():
			data, _ := fs.ReadFile(files, file)
			sums[file] = sha256.Sum256(data)
		case entry.Type() == fs.ModeSymlink:
			target, _ := fs.ReadLink(files, file)
			sums[file] = sha256.Sum256([]byte(target))
		}
		return nil
	})
	return sums
}
