package git

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Setting is one value in git's config. Its section and name are in lower case.
type Setting struct{ Key, Value string }

// Config is a repository's settings from every file, in the order in which git reads them.
type Config []Setting

// ReadConfig lists the settings, or with options those of one source.
func (c Cmd) ReadConfig(options ...string) (config Config) {
	// ralph's own settings are not the user's.
	c.config = nil
	entries, _ := c.Fields(append([]string{"config", "--list", "-z"}, options...)...) // a broken one has none
	for _, entry := range entries {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		config = append(config, Setting{key, value})
	}
	return config
}

// Get returns a key's last value, or "".
func (c Config) Get(key string) string {
	for _, s := range slices.Backward(c) {
		if s.Key == key {
			return s.Value
		}
	}
	return ""
}

// Bool reads a key as git does.
func (c Config) Bool(key string, unset bool) bool {
	if !slices.ContainsFunc(c, func(s Setting) bool { return s.Key == key }) {
		return unset
	}
	return !slices.Contains([]string{"false", "no", "off", "0", ""}, strings.ToLower(c.Get(key)))
}

// HasLogin reports whether a setting holds a credential for a remote: in its URL, or in a header as CI jobs have.
func (c Config) HasLogin() bool {
	return slices.ContainsFunc(c, func(s Setting) bool {
		section, _, name := s.Split()
		address, err := url.Parse(s.Value)
		return section == "http" && name == "extraheader" ||
			section == "remote" && err == nil && strings.HasPrefix(address.Scheme, "http") && address.User != nil
	})
}

// Path reads a key that names a file, and makes it absolute. It returns "" if the key is unset.
func (r *Repo) Path(key string) string {
	path := r.Config().Get(key)
	if strings.HasPrefix(path, "~") || strings.HasPrefix(path, "%(") {
		path, _ = r.Cmd.WithConfig("ralph.path="+path).Line("config", "--type=path", "ralph.path")
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Checkout, path)
}

// ExcludesFile returns the user's own ignore file, which need not exist.
func (r *Repo) ExcludesFile() string {
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config"))
	return cmp.Or(r.Path("core.excludesfile"), filepath.Join(config, "git", "ignore"))
}

// LargeFiles returns the folder in which Git LFS keeps its objects.
func (r *Repo) LargeFiles() string {
	storage := cmp.Or(r.Config().Get("lfs.storage"), "lfs")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(r.Common, storage)
	}
	return filepath.Join(storage, "objects")
}

// Split returns the parts of a key. Only the subsection may be empty, or hold dots.
func (s Setting) Split() (section, subsection, name string) {
	section, name, _ = strings.Cut(s.Key, ".")
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		subsection, name = name[:dot], name[dot+1:]
	}
	return section, subsection, name
}

var configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// File returns the settings in the form of a config file.
func (c Config) File() []byte {
	var file strings.Builder
	for _, s := range c {
		section, subsection, name := s.Split()
		if subsection != "" {
			section += ` "` + configEscapes.Replace(subsection) + `"`
		}
		file.WriteString("[" + section + "]\n\t" + name + ` = "` + configEscapes.Replace(s.Value) + "\"\n")
	}
	return []byte(file.String())
}
