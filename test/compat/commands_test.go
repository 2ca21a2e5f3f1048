//go:build compat

package compat

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// commandFacts compiles testdata/probe as if it were part of the tree, because the help does not show a flag's type.
func commandFacts(t *testing.T, source tree) facts {
	t.Helper()
	overlay, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{
		source.path(t, "cmd/probe/main.go"): today.path(t, "test/compat/testdata/probe/main.go"),
		source.path(t, "pkg/cli/probe.go"):  today.path(t, "test/compat/testdata/probe/cli/probe.go"),
	}})
	fixture.Must(t, err)

	file := filepath.Join(t.TempDir(), "overlay.json")
	fixture.WriteFile(t, file, string(overlay))
	return parseFacts(source.goCommand(t, "run", "-overlay", file, "./cmd/probe"))
}
