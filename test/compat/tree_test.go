//go:build compat

// Package compat fails on a change that would break a user of a release. Each folder in testdata/released is named
// after a release's commit, and holds what "make pins" found in it, so the check needs no git history.
package compat

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// tree is a folder that holds the module's source: this checkout's, or a release's.
type tree string

const today tree = "../.."

func (source tree) path(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(string(source), name))
	fixture.Must(t, err)
	return path
}

// goCommand runs the go command in the tree, and returns what it prints.
func (source tree) goCommand(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = string(source)
	cmd.Stderr = &stderr

	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(stdout)
}

// build returns the path of the tree's agones-olm.
func (source tree) build(t *testing.T) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "agones-olm")
	source.goCommand(t, "build", "-buildvcs=false", "-ldflags=-s", "-o", program, "./cmd/agones-olm")
	return program
}
