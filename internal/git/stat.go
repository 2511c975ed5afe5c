package git

import (
	"strconv"
	"strings"
)

// FileStat is how much one file differs between two trees.
type FileStat struct {
	Change
	From           string // its old path, if it was renamed
	Added, Removed int    // lines
	Binary         bool
}

// Paths are the one or two paths that make up the file's change.
func (s FileStat) Paths() []string {
	if s.From != "" {
		return []string{s.From, s.Path}
	}
	return []string{s.Path}
}

// Stats lists the files that Diff shows, in its order.
func (o *Objects) Stats(from, to string) ([]FileStat, error) {
	fields, err := o.cmd.Fields("diff-tree", "-r", "-z", "-M", "--ignore-submodules=none",
		"--raw", "--numstat", from, to)
	if err != nil {
		return nil, err
	}
	next := func() (field string) {
		field, fields = fields[0], fields[1:]
		return field
	}
	var stats []FileStat
	for len(fields) > 0 && strings.HasPrefix(fields[0], ":") {
		raw := strings.Fields(next()[1:])
		stat := FileStat{Change: Change{next(), Entry{raw[0], raw[2]}, Entry{raw[1], raw[3]}}}
		if raw[4][0] == 'R' {
			stat.From, stat.Path = stat.Path, next()
		}
		stats = append(stats, stat)
	}
	for i := range stats {
		stat, counts := &stats[i], strings.SplitN(next(), "\t", 3)
		stat.Binary = counts[0] == "-"
		stat.Added, _ = strconv.Atoi(counts[0])
		stat.Removed, _ = strconv.Atoi(counts[1])
		if stat.From != "" { // both paths follow
			fields = fields[2:]
		}
	}
	return stats, nil
}
