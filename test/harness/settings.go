//go:build real

package harness

import (
	"os"
	"path/filepath"
	"time"

	"github.com/agones-operator/agones-olm/test/data"
)

const (
	binaryVar    = "AGONES_OLM_BINARY"
	breakVar     = "AGONES_OLM_E2E_BREAK"
	patienceVar  = "AGONES_OLM_E2E_PATIENCE"
	logsVar      = "AGONES_OLM_E2E_LOGS"
	platformsVar = "AGONES_OLM_E2E_PLATFORMS"
	// Main sets this one, for the run inside the network namespace.
	scratchVar = "AGONES_OLM_E2E_SCRATCH"
)

// Checkout is the root of the repository.
func Checkout() string { return data.Checkout() }

// Shared is a path in the folder of upstream's charts and examples.
func Shared(path ...string) string { return data.Path(path...) }

// UpstreamChart is the path of upstream's archive of a version.
func UpstreamChart(version string) string { return Shared("agones-charts", "agones-"+version+".tgz") }

// Binary is the path of the agones-olm under test.
func Binary() string { return os.Getenv(binaryVar) }

// Scratch is a path in the folder that lasts as long as the tests.
func Scratch(path ...string) string {
	return filepath.Join(os.Getenv(scratchVar), filepath.Join(path...))
}

// scratch makes a folder that outlives the test that asked for it.
func scratch(prefix string) (string, error) { return os.MkdirTemp(os.Getenv(scratchVar), prefix+"-") }

// patience is long, because only a failing test ever uses it up.
func patience() time.Duration {
	if d, err := time.ParseDuration(os.Getenv(patienceVar)); err == nil {
		return d
	}
	return 4 * time.Minute
}
