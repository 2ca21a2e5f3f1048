//go:build real

package parity

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

func testLongName(t *testing.T, shared *harness.Cluster) {
	const limit = 53
	longest, tooLong := strings.Repeat("n", limit), strings.Repeat("n", limit+1)
	release, repository, _, err := scenario{charts: chartsOf(t, "long-name")}.publish(t)
	harness.Check(t, err)
	c := shared.For(t, release.Product)

	o := newOperator(t, c, release)
	h := newHelm(t, c, repository, false)
	for name, accepted := range map[string]bool{longest: true, tooLong: false} {
		if err := h.command("install", name, filepath.Join(repository, "long-name-1.0.0.tgz"), "--dry-run=server").Run(); (err == nil) != accepted {
			t.Fatalf("Helm's limit is not %d: %d characters give %v", limit, len(name), err)
		}
	}

	o.start(t, "1.0.0")
	resource := c.Product.NewResource(t, "{}")
	resource.SetName(tooLong)
	// The CRD may refuse it, or else the operator.
	switch _, err := c.Dynamic.Resource(c.Product.Resources).Namespace(c.Product.Namespace).Create(t.Context(), resource, metav1.CreateOptions{}); {
	case err == nil:
		c.AwaitFailure(t, tooLong, fmt.Sprint(limit))
		c.DeleteResource(t, tooLong)
	case !strings.Contains(err.Error(), fmt.Sprint(limit)):
		t.Errorf("the error does not give the limit: %v", err)
	}
	for _, write := range c.OperatorWrites(t) {
		if write.Created {
			t.Errorf("the operator has created %s", write)
		}
	}

	c.Product.Name = longest
	c.CreateResource(t, c.Product.NewResource(t, "{}"))
	c.AwaitReady(t, "1.0.0")
}
