package text

import "strings"

// Files names the first few of some files, on one line.
func Files(files []string) string {
	const shown = 5
	names := Line(strings.Join(files[:min(len(files), shown)], ", "), 300)
	if len(files) > shown {
		names += " and " + Count(len(files)-shown, "more file")
	}
	return names
}

// List puts names on one short line.
func List(names []string) string { return Line(strings.Join(names, ", "), 300) }
