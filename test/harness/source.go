//go:build real

package harness

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// CopyOfSource returns a new folder with all that builds the tool, and with any other files of the checkout that are named.
func CopyOfSource(t testing.TB, others ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range append([]string{"cmd", "config", "pkg", "source.go", "go.mod", "go.sum", "LICENSE", "Makefile"}, others...) {
		Output(t, exec.Command("cp", "-r", filepath.Join(Checkout(), name), dir))
	}
	return dir
}
