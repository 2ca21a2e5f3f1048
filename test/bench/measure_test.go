//go:build real

package bench

import (
	"cmp"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/test/data"
	"github.com/agones-operator/agones-olm/test/harness"
)

// sample has the time on the clock, and the command's own share of the processors.
type sample struct{ seconds, cpuSeconds, megabytes float64 }

// measure runs a command, which must print want.
func measure(t *testing.T, want string, cmd *exec.Cmd) sample {
	t.Helper()
	start := time.Now()
	printed := harness.Output(t, cmd)
	elapsed := time.Since(start)
	if !strings.Contains(printed, want) {
		t.Fatalf("no %q in:\n%s", want, printed)
	}

	kibibytes := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return sample{seconds: elapsed.Seconds(), cpuSeconds: cpu.Seconds(), megabytes: float64(kibibytes) * 1024 / 1e6}
}

// summarize gives the run of median time, with the largest memory of any.
func summarize(samples []sample) sample {
	sorted := slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.seconds, b.seconds) })
	median := sorted[len(sorted)/2]
	for _, s := range samples {
		median.megabytes = max(median.megabytes, s.megabytes)
	}
	return median
}

func baselineRelease(t *testing.T, versions []string) sample {
	script := data.Script("baseline-release")
	args := []string{harness.Registry(t) + "/baseline", harness.Shared("agones-charts"), t.TempDir()}

	// With no version it pushes the base images, which upstream ships ready-made.
	harness.Output(t, exec.Command(script, args...))
	return measure(t, "", exec.Command(script, append(args, versions...)...))
}
