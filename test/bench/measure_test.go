//go:build real

package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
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
	var printed, complaints strings.Builder
	cmd.Stdout, cmd.Stderr = &printed, &complaints

	start := time.Now()
	harness.Check(t, cmd.Start())
	peak := make(chan float64)
	go func() { peak <- watchMemory(cmd.Process.Pid) }()
	err := cmd.Wait()
	elapsed := time.Since(start)
	megabytes := <-peak
	if err != nil || !strings.Contains(printed.String(), want) {
		t.Fatalf("%s: %v, want %q in:\n%s%s", cmd, err, want, &printed, &complaints)
	}

	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return sample{seconds: elapsed.Seconds(), cpuSeconds: cpu.Seconds(), megabytes: megabytes}
}

// watchMemory returns a process's peak once it has ended. Its rusage would count that of the test, which forked it.
func watchMemory(pid int) (megabytes float64) {
	for ; ; time.Sleep(20 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // it goes with the process
		_, line, _ := strings.Cut(string(status), "VmHWM:")
		var kibibytes float64
		if _, err := fmt.Sscan(line, &kibibytes); err != nil {
			return megabytes
		}
		megabytes = kibibytes * 1024 / 1e6
	}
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

func baselineRelease(t *testing.T, namespace string, versions []string) sample {
	script := data.Script("baseline-release")
	args := []string{harness.Registry(t) + "/" + namespace, harness.Shared("agones-charts"), t.TempDir()}

	// With no version it pushes the base images, which upstream ships ready-made.
	harness.Output(t, exec.Command(script, args...))
	return measure(t, "", exec.Command(script, append(args, versions...)...))
}
