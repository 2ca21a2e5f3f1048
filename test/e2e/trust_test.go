//go:build real

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/test/harness"
)

var apiServices = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}

// apiService spares the tests a dependency on kube-aggregator.
type apiService struct {
	Spec struct {
		CABundle []byte `json:"caBundle"`
	} `json:"spec"`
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
