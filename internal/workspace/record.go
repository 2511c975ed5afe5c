package workspace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Claim says whose work a workspace holds, and how to save it.
type Claim struct {
	Owner string `json:"owner"` // the prefix of the refs to save it under
	Base  string `json:"base"`
	Plan  string `json:"plan,omitempty"` // a file whose edits are not work
}

// record is what the pool knows of a workspace. It is stored beside it.
type record struct {
	Checkout   string `json:"checkout"`
	Repository string `json:"repository,omitempty"` // the checkout's common git directory
	GitDir     string `json:"git_dir,omitempty"`    // of a worktree of format 1
	Role       Role   `json:"role,omitempty"`
	Claim      *Claim `json:"claim,omitempty"`
	Loan       *loan  `json:"loan,omitempty"` // set for the user's checkout

	Tree       string      `json:"tree,omitempty"`     // as laid out; "" until a reset has succeeded
	Settings   string      `json:"settings,omitempty"` // with which it was
	Submodules []submodule `json:"submodules,omitempty"`
	Folders    []string    `json:"folders,omitempty"`
	Keep       []string    `json:"keep,omitempty"`

	Setup string   `json:"setup,omitempty"` // the Layout.Setup of the last one to succeed
	Made  []string `json:"made,omitempty"`  // by that setup
	Bare  []string `json:"bare,omitempty"`  // the folders that it left empty, and in which files would be work
	copies
}

func (r record) repository() string {
	if r.GitDir != "" {
		return filepath.Dir(filepath.Dir(r.GitDir))
	}
	return r.Repository
}

func readRecord(meta string) (rec record, err error) {
	for range 2 { // a reader with no lock may meet a save
		data, readErr := os.ReadFile(meta + recordSuffix)
		if errors.Is(readErr, fs.ErrNotExist) {
			return record{}, nil
		}
		if err = cmp.Or(readErr, json.Unmarshal(data, &rec)); err == nil {
			break
		}
	}
	return rec, err
}

// sector is the most that a disk writes whole or not at all.
const sector = 512

// save pads a record to a sector, so that most can be written over the last.
// That costs a fraction of what replacing the file does.
func (w *Workspace) save() error {
	w.Checkout, w.Repository = w.repo.Checkout, w.repo.Common
	data, err := json.Marshal(w.record)
	if err != nil {
		return err
	}
	data = append(data, bytes.Repeat([]byte{' '}, max(0, sector-len(data)))...)
	file, durable := w.meta+recordSuffix, w.Claim != nil // a claim must survive a power cut
	if info, err := os.Stat(file); err == nil && info.Size() == sector && len(data) == sector {
		return writeRecord(file, 0, data, durable)
	}
	if err := writeRecord(file+".new", os.O_CREATE|os.O_TRUNC, data, durable); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}

func writeRecord(file string, flags int, data []byte, durable bool) error {
	f, err := os.OpenFile(file, os.O_WRONLY|flags, 0o600)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); durable {
		err = errors.Join(err, f.Sync())
	}
	return errors.Join(err, f.Close())
}
