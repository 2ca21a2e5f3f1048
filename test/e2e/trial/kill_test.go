//go:build real

package trial

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

func TestNoProcessOutlivesTheTool(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			// The fault holds the tool in one wait.
			p.run(t, 0, "vendor", "--repo", fixture.Repository(t, fixture.Sample(t, "1.2.0").With("templates/fault.yaml", fixedAddress)))
			tool := p.command("test")
			fixture.Must(t, tool.Start())

			harness.Eventually(t, "the three programs", func() error {
				if running := p.processes(); !slices.Equal(running, []string{"etcd", "kube-apiserver", "operator"}) {
					return fmt.Errorf("there are %v", running)
				}
				return nil
			})
			fixture.Must(t, tool.Process.Signal(signal))
			if tool.Wait() == nil {
				t.Error("the tool has reported success")
			}

			harness.Eventually(t, "their end", func() error {
				if running := p.processes(); len(running) > 0 {
					return errors.New(strings.Join(running, " and ") + " still run")
				}
				return nil
			})
			if left := p.leftInTemp(); signal == syscall.SIGINT && len(left) > 0 {
				t.Errorf("it has left %v", left)
			}
		})
	}
}

// processes names those that work in the tool's temporary folder.
func (p project) processes() []string {
	var names []string
	all, _ := filepath.Glob("/proc/[0-9]*") // the pattern is sound
	for _, process := range all {
		if dir, _ := os.Readlink(process + "/cwd"); strings.HasPrefix(dir, p.temp) {
			name, _ := os.ReadFile(process + "/comm") // it may have ended
			names = append(names, strings.TrimSpace(string(name)))
		}
	}
	return slices.Sorted(slices.Values(names))
}
