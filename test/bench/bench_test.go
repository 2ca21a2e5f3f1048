//go:build real

// Package bench measures the tool beside the usual tools, and the operator. It fails only if the work is not done.
package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m, harness.TemplateEngineRelease.Build) }

// results is a Markdown table.
type results []string

func (r *results) add(format string, args ...any) {
	*r = append(*r, "| "+fmt.Sprintf(format, args...)+" |")
}

func (r *results) String() string {
	return "\n| Work | Ours | Beside | Result |\n|---|---|---|---|\n" + strings.Join(*r, "\n")
}
