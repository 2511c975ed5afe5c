// Package keys keeps the model's keys from the commands that ralph-agent runs.
package keys

import (
	"encoding/gob"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

var secretNames = []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS",
	"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_CUSTOM_HEADERS",
}

const (
	pipeVariable = "RALPH_AGENT_KEYS_FD"
	pipeSize     = 12 << 10 // with its encoding, what any system's pipe holds unread
	shortestKey  = 16       // local servers take a word such as "ollama", which is no secret
)

// Keys maps variables to their values.
type Keys map[string]string

// Take removes the keys from the environment, with any other variable that holds
// one. The system shows a process's first environment to others whatever it unsets,
// so the program starts again without them, and gets them through a pipe.
func Take() (Keys, error) {
	keys := Keys{}
	if fd, err := strconv.Atoi(os.Getenv(pipeVariable)); err == nil {
		pipe := os.NewFile(uintptr(fd), "keys")
		err := errors.Join(hideMemory(), gob.NewDecoder(pipe).Decode(&keys), pipe.Close(), os.Unsetenv(pipeVariable))
		return keys, err
	}
	size := 0
	for _, name := range secretNames {
		if value := os.Getenv(name); value != "" {
			keys[name], size = value, size+len(value)
		}
	}
	if size > pipeSize {
		return nil, errors.New("they are too long to be keys; check " + strings.Join(secretNames, ", "))
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return name == pipeVariable || slices.Contains(secretNames, name) || keys.Mask(value) != value
	})
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	fd, dupErr := syscall.Dup(int(r.Fd())) // unlike the original, this outlasts exec
	self, err := os.Executable()
	if err := errors.Join(err, dupErr, gob.NewEncoder(w).Encode(keys), w.Close()); err != nil {
		return nil, err
	}
	return nil, syscall.Exec(self, os.Args, append(env, pipeVariable+"="+strconv.Itoa(fd)))
}

// Lend sets the variables while use runs, which must start no process.
func (k Keys) Lend(use func()) {
	for name, value := range k {
		_ = os.Setenv(name, value) // it came from an environment, so it fits one
	}
	use()
	for name := range k {
		_ = os.Unsetenv(name)
	}
}

// Mask hides the keys in a text, such as a file that has a copy.
func (k Keys) Mask(s string) string {
	for name, value := range k {
		if len(value) >= shortestKey {
			s = strings.ReplaceAll(s, value, "["+name+"]")
		}
	}
	return s
}
