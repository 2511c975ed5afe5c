package git

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
)

// Claim says whose work a worktree holds, and how to save it.
type Claim struct {
	Owner string `json:"owner"` // the prefix of the refs to save it under
	Base  string `json:"base"`
	Plan  string `json:"plan,omitempty"` // a file whose edits are not work
}

// record is what the pool knows of a worktree. It is stored beside it.
type record struct {
	Checkout string   `json:"checkout"`
	GitDir   string   `json:"git_dir"`
	Claim    *Claim   `json:"claim,omitempty"`
	Loan     *loan    `json:"loan,omitempty"`     // set for the user's checkout
	Setup    string   `json:"setup,omitempty"`    // the stamp of the last setup to succeed
	Made     []string `json:"made,omitempty"`     // by that setup
	Copied   []string `json:"copied,omitempty"`   // from the checkout
	Overlaid []string `json:"overlaid,omitempty"` // tracked, and with the user's uncommitted edits
	Folders  []string `json:"folders,omitempty"`  // patterns of dependency folders
}

func readRecord(meta string) (rec record, err error) {
	for range 2 { // a reader with no lock may meet a save
		var data []byte
		if data, err = os.ReadFile(meta + ".json"); errors.Is(err, fs.ErrNotExist) {
			return record{}, nil
		}
		if err == nil {
			err = json.Unmarshal(data, &rec)
		}
		if err == nil {
			break
		}
	}
	return rec, err
}

// sector is the most that a disk writes whole or not at all.
const sector = 512

// save pads a record to a sector, so that most can be written over the last.
// That costs a fraction of what replacing the file does.
func (w *Worktree) save() error {
	w.Checkout = w.repo.Checkout
	data, err := json.Marshal(w.record)
	if err != nil {
		return err
	}
	data = append(data, bytes.Repeat([]byte{' '}, max(0, sector-len(data)))...)
	file := w.meta + ".json"
	if info, err := os.Stat(file); err == nil && info.Size() == sector && len(data) == sector {
		return w.writeRecord(file, 0, data)
	}
	if err := w.writeRecord(file+".new", os.O_CREATE|os.O_TRUNC, data); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}

func (w *Worktree) writeRecord(file string, flags int, data []byte) error {
	f, err := os.OpenFile(file, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if w.Claim != nil { // a claim must survive a power cut
		err = errors.Join(err, f.Sync())
	}
	return errors.Join(err, f.Close())
}
