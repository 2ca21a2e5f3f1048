//go:build real

package parity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

func testDroppedKind(t *testing.T, shared *harness.Cluster) {
	scenario{charts: chartsOf(t, "kind-dropped"), script: func(t *testing.T, r *run) {
		r.apply(t, "{}")
		r.expectField(t, "cronjobs", ".items[*].metadata.name", "broom-sweep")
		r.upgrade(t, "1.1.0")
		r.expectField(t, "cronjobs", ".items[*].metadata.name", "")
		r.remove(t)
	}}.compare(t, shared)
}

// immutableField has an upgrade that the API server refuses, also from Helm.
// Either the release names the field, or the operator gets across.
func immutableField(folder string, words ...string) test {
	return func(t *testing.T, shared *harness.Cluster) {
		release, _, printed, err := scenario{charts: chartsOf(t, folder)}.publish(t)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(printed, word) }) {
			return
		}
		harness.Check(t, err)

		o := newOperator(t, shared.For(t, release.Product), release)
		o.apply(t, "1.0.0", "{}")
		o.start(t, "1.1.0")
		harness.Eventually(t, "the upgrade", func() error {
			resource, err := o.Resource()
			harness.Check(t, err)
			if failure := resource.Failure(); failure != nil {
				t.Fatalf("the release said nothing of %q, and the upgrade fails: %s", words, failure.Message)
			}
			if resource.Status.Version != "1.1.0" {
				return fmt.Errorf("the version is %s", resource.Status.Version)
			}
			return nil
		})
		o.AwaitReady(t, "1.1.0")
	}
}
