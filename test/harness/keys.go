//go:build real

package harness

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// CosignPassword is the variable that opens the keys of CosignKeys.
const CosignPassword = "COSIGN_PASSWORD=" + fixture.KeyPassword

// CosignKeys has real cosign write a key pair into dir, and returns the two files.
func CosignKeys(t testing.TB, dir string) (private, public string) {
	t.Helper()
	generate := exec.Command("cosign", "generate-key-pair")
	generate.Dir = dir
	generate.Env = append(generate.Environ(), CosignPassword)
	Output(t, generate)
	return filepath.Join(dir, "cosign.key"), filepath.Join(dir, "cosign.pub")
}
