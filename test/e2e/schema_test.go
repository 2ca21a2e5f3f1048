//go:build real

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

// testSchema checks our CRD as the API server and kubectl see it. The usual resource must be deployed.
func testSchema(t *testing.T, c *harness.Cluster) {
	store := func(spec string) (sent, stored any, err error) {
		resource := harness.Agones.NewResource(t, spec)
		resource.SetName("trial")

		// Going through JSON gives numbers the types that they have in the server's answer.
		sentJSON, err := resource.MarshalJSON()
		harness.Check(t, err)
		harness.Check(t, resource.UnmarshalJSON(sentJSON))

		created, err := c.Dynamic.Resource(harness.AgonesResources).Namespace(namespace).
			Create(t.Context(), resource, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err != nil {
			return nil, nil, err
		}
		return resource.Object["spec"], created.Object["spec"], nil
	}

	for name, spec := range map[string]string{
		"every value of the chart": string(upstreamFile(t, "values.yaml")),
		"keys that a user chooses": "{agones: {serviceaccount: {sdk: {annotations: {default: {a: b}}}}, controller: {resources: {limits: {cpu: 1, memory: 1Gi}}}}}",
		"objects left empty":       "{agones: {controller: {}, allocator: {service: {}}, crds: {}}, gameservers: {}, operator: {}}",
	} {
		t.Run("neither prunes nor defaults "+name, func(t *testing.T) {
			sent, stored, err := store(spec)
			harness.Check(t, err)
			if diff := cmp.Diff(sent, stored); diff != "" {
				t.Errorf("the API server changed the spec (-sent +stored):\n%s", diff)
			}
		})
	}

	t.Run("refuses a wrong type", func(t *testing.T) {
		// As a string, "false" would be true to a template, and arm the hook.
		_, _, err := store(`{agones: {crds: {cleanupOnDelete: "false"}}}`)
		if !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), "spec.agones.crds.cleanupOnDelete") {
			t.Errorf("got %v", err)
		}
	})

	t.Run("kubectl explains it", func(t *testing.T) {
		for path, want := range map[string]string{
			"gameservers.namespaces":      `(?s)<\[\]string>.*game servers`,
			"operator.rotateCertificates": `(?s)<string>.*certificate`,
		} {
			if got := c.Kubectl(t, "explain", "agones.spec."+path); !regexp.MustCompile(want).MatchString(got) {
				t.Errorf("%s does not match %s:\n%s", path, want, got)
			}
		}
	})

	t.Run("kubectl prints its state", func(t *testing.T) {
		got := c.Kubectl(t, "get", "agones", "-n", namespace)
		t.Log("\n" + got)
		if !regexp.MustCompile(`(?s)VERSION +READY .*\nagones +` + regexp.QuoteMeta(newest) + ` +(True|False) `).MatchString(got) {
			t.Error("the columns do not show the version and readiness")
		}
	})
}
