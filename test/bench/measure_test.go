//go:build real

package bench

import (
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/agones-operator/agones-olm/test/data"
	"github.com/agones-operator/agones-olm/test/harness"
)

type sample struct{ seconds, megabytes float64 }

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
	return sample{seconds: elapsed.Seconds(), megabytes: float64(kibibytes) * 1024 / 1e6}
}

// summarize gives the median time and the largest memory.
func summarize(samples []sample) sample {
	var seconds, megabytes []float64
	for _, s := range samples {
		seconds = append(seconds, s.seconds)
		megabytes = append(megabytes, s.megabytes)
	}
	slices.Sort(seconds)
	return sample{seconds: seconds[len(seconds)/2], megabytes: slices.Max(megabytes)}
}

func baselineRelease(t *testing.T, versions []string) sample {
	script := data.Script("baseline-release")
	args := []string{harness.Registry(t) + "/baseline", harness.Shared("agones-charts"), t.TempDir()}

	// With no version it pushes the base images, which upstream ships ready-made.
	harness.Output(t, exec.Command(script, args...))
	return measure(t, "", exec.Command(script, append(args, versions...)...))
}
