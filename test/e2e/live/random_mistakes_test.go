//go:build real

package live

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/test/harness"
)

// makeMistake takes a step that must do no harm, or one that changes whom the allocator trusts.
func (w *walk) makeMistake(t *testing.T) string {
	switch n := w.random.IntN(8); {
	case n == 0:
		w.setSpec(t, w.values().With("gameServers.namespaces", []any{"other"}))
		return "edit with a typo"
	case n == 1:
		// It may also find no release, since the history comes and goes.
		if w.Try("helm", "uninstall", w.Product.Name, "-n", w.Product.Namespace) == nil {
			t.Fatal("helm has uninstalled the release")
		}
		return "helm uninstall"
	case n == 2:
		w.expectRefusal(t, "agones-olm/allow-deletion", "kubectl", "delete", "crd", w.games.resource.GroupResource().String())
		return "delete a CRD"
	case n == 3 || !w.subject.isAgones():
		w.expectRefusal(t, "agones-olm/allow-deletion", "kubectl", "delete", "namespace", w.Product.Namespace)
		return "delete the namespace"
	case n == 4:
		w.setSpec(t, w.values().With("gameservers.namespaces", []any{"other"}))
		return "drop the games' namespace"
	default:
		authority, _ := selfSigned(t, w.site)
		w.clientCAs = map[string]any{fmt.Sprintf("studio-%d.crt", w.random.IntN(3)): authority}
		w.certificate, w.key = selfSigned(t, w.site)
		w.setSpec(t, w.values())
		return "replace the client CA and the certificate"
	}
}

// expectClientCAs leaves out the generated ones.
func (w *walk) expectClientCAs(t *testing.T) {
	t.Helper()
	trusted := map[string]any{}
	for name, authority := range w.secret(t, "allocator-client-ca").Data {
		if strings.HasPrefix(name, "studio-") {
			trusted[name] = string(authority)
		}
	}
	if !cmp.Equal(trusted, w.clientCAs) {
		t.Errorf("the allocator trusts %v, want the present %v", slices.Sorted(maps.Keys(trusted)), slices.Sorted(maps.Keys(w.clientCAs)))
	}
}

// expectNoWrite waits for a quiet moment, since old pods may still be leaving. One that never comes is a write for ever.
func (w *walk) expectNoWrite(t *testing.T) {
	t.Helper()
	harness.Eventually(t, "the operator to write nothing", func() error {
		before := len(w.OperatorWrites(t))
		w.AwaitReconciles(t, 3)
		if writes := w.OperatorWrites(t)[before:]; len(writes) > 0 {
			return fmt.Errorf("it wrote %v", writes)
		}
		return nil
	})
}
