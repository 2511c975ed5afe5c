//go:build !linux

package rig

import "os/exec"

func runInNamespaces(*exec.Cmd) error { return errNoNamespaces }

func runInit() int { panic(errNoNamespaces) }
