package git

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A run asks for the checkout's branch at every event, which is too often for a process each. The only
// long-lived git that names it is upload-pack, so this file speaks that much of gitprotocol-v2(5).

func newRefLister(cmd Cmd) *Batch {
	// Git has accepted the checkout's owner by now. Upload-pack would ask again, for a path that the user has not listed.
	cmd = cmd.WithEnv("GIT_PROTOCOL=version=2").
		WithConfig("safe.directory=*", "uploadpack.hideRefs=!HEAD", "lsrefs.unborn=advertise")
	return NewBatch(cmd, "upload-pack", "--", ".")
}

// The packets that have no payload.
const (
	flushPacket     = "0000"
	delimiterPacket = "0001"
)

func packet(line string) string { return fmt.Sprintf("%04x%s\n", len(line)+5, line) }

// readPackets returns the lines up to the next flush.
func readPackets(out *bufio.Reader) (lines []string, err error) {
	for {
		header := make([]byte, len(flushPacket))
		if _, err := io.ReadFull(out, header); err != nil || string(header) == flushPacket {
			return lines, err
		}
		size, err := strconv.ParseUint(string(header), 16, 16)
		if err != nil || int(size) < len(header) {
			return nil, fmt.Errorf("%q starts no packet", header)
		}
		line := make([]byte, int(size)-len(header))
		if _, err := io.ReadFull(out, line); err != nil {
			return nil, err
		}
		lines = append(lines, strings.TrimSuffix(string(line), "\n"))
	}
}

// Branch returns the checkout's branch, or "" on a detached HEAD.
func (r *Repo) Branch() (branch string) {
	request := packet("command=ls-refs") + packet("object-format="+r.objectFormat) + delimiterPacket +
		packet("symrefs") + packet("unborn") + packet("ref-prefix HEAD") + flushPacket
	_ = r.refLister.Ask(request, func(out *bufio.Reader) error { // a repository that git cannot read has no branch
		lines, err := readPackets(out)
		if len(lines) > 0 && lines[0] == "version 2" { // a new process first says what it can do
			lines, err = readPackets(out)
		}
		if len(lines) > 0 {
			_, branch, _ = strings.Cut(lines[0], " HEAD symref-target:"+Heads)
		}
		return err
	})
	return branch
}
