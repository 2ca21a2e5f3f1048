//go:build real

package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// lastWithStockRuntime is the last release whose operators ran operator-sdk's helm-operator by default.
const lastWithStockRuntime = "8d4b506"

// UnpackRelease is a Preparation that takes that release's source from the repository's history, to the folder released.
func UnpackRelease(scratch string) error {
	archive, err := output(exec.Command("git", "-C", Checkout(), "archive", lastWithStockRuntime))
	if err != nil {
		return fmt.Errorf(`the tests need the repository's history; run "git fetch --unshallow": %w`, err)
	}

	source := filepath.Join(scratch, "released")
	unpack := exec.Command("tar", "-x", "-C", source)
	unpack.Stdin = strings.NewReader(archive)
	if err := os.Mkdir(source, 0o755); err != nil {
		return err
	}
	_, err = output(unpack)
	return err
}

// BuildReleasedTool is a Preparation that also builds it.
func BuildReleasedTool(scratch string) error {
	if err := UnpackRelease(scratch); err != nil {
		return err
	}
	_, err := output(exec.Command("go", "build", "-C", filepath.Join(scratch, "released"), "-buildvcs=false", "-o", "agones-olm", "./cmd/agones-olm"))
	return err
}

// ReleasedTool is the path of what BuildReleasedTool has built.
func ReleasedTool() string { return Scratch("released", "agones-olm") }
