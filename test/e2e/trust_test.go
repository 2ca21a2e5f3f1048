//go:build real

package e2e

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

var apiServices = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}

// apiService spares the tests a dependency on kube-aggregator.
type apiService struct {
	Spec struct {
		CABundle []byte `json:"caBundle"`
	} `json:"spec"`
}

func TestTrustChangesOnlyAsAsked(t *testing.T) {
	t.Parallel()
	c, _ := withOperator(t, newest)
	c.CreateResource(t, harness.Agones.NewResource(t, "{}"))
	c.AwaitDeployed(t)
	now := observe(t, c)

	step(t, "a damaged CA is repaired, and reaches nothing", func(t *testing.T) {
		good, bundles := secret(t, c, "agones-certificates").Data, caBundles(t, c)
		c.Patch(t, secrets, namespace, "agones-certificates", "stringData: {webhook-ca.crt: damaged}")
		harness.Eventually(t, "the repair", func() error {
			if !cmp.Equal(good, secret(t, c, "agones-certificates").Data) {
				return errors.New("the state differs")
			}
			return nil
		})
		now.expect(t, c, change{})
		if !cmp.Equal(bundles, caBundles(t, c)) {
			t.Error("the webhooks trust something else")
		}
	})

	const clientCA, serverCA = "allocator-client-ca/client-ca.crt", "allocator-tls-ca/tls-ca.crt"
	const client = "allocator-client-ca/allocator-client.default.crt"
	step(t, "a rotation leaves the allocator's certificate for its grace", func(t *testing.T) {
		c.PatchSpec(t, "{operator: {rotateCertificates: first}}")
		now.expect(t, c, change{
			Revisions: 1,
			Rolled:    []string{"agones-allocator", "agones-controller", "agones-extensions"},
			Reissued: []string{
				"agones-cert/server.crt", "agones-cert/server.key", client, clientCA,
				"allocator-client.default/tls.crt", "allocator-client.default/tls.key", serverCA,
			},
		})
		expectTrust(t, c)
		expectClientCAs(t, c, 4)
	})

	step(t, "a spec without the text rotates nothing", func(t *testing.T) {
		c.PatchSpec(t, "null")
		now.expect(t, c, change{Revisions: 1})
	})

	step(t, "the end of the grace takes the old certificates away", func(t *testing.T) {
		c.PatchSpec(t, "{operator: {rotationGrace: 1s}}")
		now.expect(t, c, change{
			Revisions: 1, Rolled: []string{"agones-allocator"},
			Reissued: []string{client, clientCA, serverCA, "allocator-tls/tls.crt", "allocator-tls/tls.key"},
		})
		expectTrust(t, c)
		expectClientCAs(t, c, 2)
	})

	give := func(end time.Time, clientCAs string) {
		certificate, key := fixture.Certificate(t, end)
		const spec = "{agones: {allocator: {generateTLS: false, tlsCert: %q, tlsKey: %q, clientCAs: %s}}}"
		c.PatchSpec(t, fmt.Sprintf(spec, certificate, key, clientCAs))
	}
	nextYear := time.Now().AddDate(1, 0, 0)
	step(t, "a client CA that leaves with a change of certificate is gone", func(t *testing.T) {
		studio, _ := fixture.Certificate(t, nextYear)
		give(nextYear, fmt.Sprintf("{kept.crt: %q, removed.crt: %[1]q}", studio))
		awaitNoClientCA(t, c, "client-ca.crt")
		give(nextYear, "{removed.crt: null}")
		awaitNoClientCA(t, c, "removed.crt")
		c.AwaitReconciles(t, 1)
		expectClientCAs(t, c, 2)
	})

	step(t, "an expired certificate is refused", func(t *testing.T) {
		give(time.Now().Add(-time.Hour), "{}")
		c.AwaitFailure(t, harness.Name, "allocator-tls", "expired on")
		verifyAllocator(t, c, "")
	})
}

func awaitNoClientCA(t *testing.T, c *harness.Cluster, key string) {
	t.Helper()
	harness.Eventually(t, key+" to go", func() error {
		if _, isThere := secret(t, c, "allocator-client-ca").Data[key]; isThere {
			return errors.New("it is there")
		}
		return nil
	})
}

func expectClientCAs(t *testing.T, c *harness.Cluster, want int) {
	t.Helper()
	got := 0
	for _, text := range secret(t, c, "allocator-client-ca").Data {
		got += bytes.Count(text, []byte("BEGIN CERTIFICATE"))
	}
	if got != want {
		t.Errorf("the allocator trusts %d certificates, want %d", got, want)
	}
}

// expectTrust checks each certificate as the party that must trust it would.
func expectTrust(t *testing.T, c *harness.Cluster) {
	t.Helper()
	serving := secret(t, c, "agones-cert").Data
	for who, bundle := range caBundles(t, c) {
		verify(t, who, bundle, serving["server.crt"], serving["server.key"], "agones-controller-service."+namespace+".svc")
	}

	verifyAllocator(t, c, "")
	verifyAllocatorClient(t, c)
}

// caBundles maps each route from the API server to Agones's controller to the CAs that it trusts.
func caBundles(t *testing.T, c *harness.Cluster) map[string][]byte {
	t.Helper()
	allocation, err := harness.Get[apiService](c, apiServices, "", "v1.allocation.agones.dev")
	harness.Check(t, err)
	bundles := map[string][]byte{"the APIService": allocation.Spec.CABundle}

	validating, err := c.Kube.AdmissionregistrationV1().ValidatingWebhookConfigurations().List(t.Context(), metav1.ListOptions{})
	harness.Check(t, err)
	for _, configuration := range validating.Items {
		bundles[configuration.Name] = configuration.Webhooks[0].ClientConfig.CABundle
	}

	mutating, err := c.Kube.AdmissionregistrationV1().MutatingWebhookConfigurations().List(t.Context(), metav1.ListOptions{})
	harness.Check(t, err)
	for _, configuration := range mutating.Items {
		bundles[configuration.Name] = configuration.Webhooks[0].ClientConfig.CABundle
	}

	if len(validating.Items) == 0 || len(mutating.Items) == 0 {
		t.Errorf("there are %d validating and %d mutating webhooks", len(validating.Items), len(mutating.Items))
	}
	return bundles
}

func verifyAllocatorClient(t *testing.T, c *harness.Cluster) {
	t.Helper()
	client, err := c.Kube.CoreV1().Secrets("default").Get(t.Context(), "allocator-client.default", metav1.GetOptions{})
	harness.Check(t, err)

	var clientCAs []byte
	for _, ca := range secret(t, c, "allocator-client-ca").Data {
		clientCAs = append(clientCAs, ca...)
	}
	verify(t, "the allocator", clientCAs, client.Data["tls.crt"], client.Data["tls.key"], "")
}

func verifyAllocator(t *testing.T, c *harness.Cluster, host string) {
	t.Helper()
	serving := secret(t, c, "allocator-tls").Data
	trusted := secret(t, c, "allocator-tls-ca").Data["tls-ca.crt"]
	verify(t, "an allocator client", trusted, serving["tls.crt"], serving["tls.key"], host)
}

func verify(t *testing.T, who string, trusted, certificate, key []byte, host string) {
	t.Helper()
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		t.Errorf("%s would be shown a broken certificate: %v", who, err)
		return
	}

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(trusted)
	options := x509.VerifyOptions{Roots: roots, DNSName: host, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}}
	if _, err := pair.Leaf.Verify(options); err != nil {
		t.Errorf("%s would refuse the certificate: %v", who, err)
	}
}
