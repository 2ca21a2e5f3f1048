//go:build !linux

package controlplane

import (
	"errors"
	"os/exec"
)

func tieToParent(*exec.Cmd) error { return errors.New("only Linux can end a program with its parent") }
