//go:build real

// Package bench times the tool beside today's tools. It reports a missed target, and fails only if the work is not done.
package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m, harness.UnpackRelease, downloadReleasedModules) }

// results is a Markdown table.
type results []string

func (r *results) add(met bool, format string, args ...any) {
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	*r = append(*r, "| "+fmt.Sprintf(format, args...)+" | "+verdict+" |")
}

func (r *results) String() string {
	return "\n| Work | Ours | Beside | Result | Target | |\n|---|---|---|---|---|---|\n" + strings.Join(*r, "\n")
}
