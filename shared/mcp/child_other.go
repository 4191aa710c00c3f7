//go:build !linux

package mcp

import "os/exec"

// tie does nothing here: a child ends when its standard input closes, as the protocol requires.
func tie(*exec.Cmd) (endGroup func()) { return func() {} }
