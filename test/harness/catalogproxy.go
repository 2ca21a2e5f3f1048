//go:build real

package harness

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// catalogProxy fakes cluster DNS and kube-proxy, by which OLM reaches a catalog's Service.
// gRPC honours HTTPS_PROXY, for every address but loopback.
type catalogProxy struct {
	t       testing.TB
	cluster *Cluster
	// servers has an address for each pod.
	servers memo[string]
}

// startCatalogProxy returns the proxy's URL.
func (c *Cluster) startCatalogProxy(t testing.TB) string {
	server := httptest.NewServer(&catalogProxy{t: t, cluster: c})
	t.Cleanup(server.Close)
	return server.URL
}

// CatalogPod returns the pod that OLM has made for a CatalogSource.
func (c *Cluster) CatalogPod(namespace, source string) (*corev1.Pod, error) {
	found, err := c.Kube.CoreV1().Pods(namespace).List(c.lifetime, metav1.ListOptions{LabelSelector: "olm.catalogSource=" + source})
	if err != nil {
		return nil, err
	}
	if len(found.Items) == 0 {
		return nil, errors.New("the catalog has no pod")
	}
	return &found.Items[0], nil
}

// server returns the address of a pod whose image serves itself. For one that asks for the cluster's opm, it runs the
// real opm on the image's content, which it pulls once for each pod, as a kubelet does.
func (p *catalogProxy) server(pod *corev1.Pod) (string, error) {
	if len(pod.Spec.InitContainers) == 0 {
		if pod.Status.PodIP == "" {
			return "", errors.New("the catalog's pod has no address yet")
		}
		return pod.Status.PodIP + ":50051", nil
	}

	return p.servers.get(string(pod.UID), func() (string, error) {
		extractor := pod.Spec.InitContainers[len(pod.Spec.InitContainers)-1]
		return p.cluster.ServeCatalog(p.t, extractor.Image), nil
	})
}

func (p *catalogProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := p.tunnel(w, r.Host); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
}

func (p *catalogProxy) tunnel(w http.ResponseWriter, host string) error {
	source, namespace, _ := strings.Cut(strings.TrimSuffix(host, ".svc:50051"), ".")
	pod, err := p.cluster.CatalogPod(namespace, source)
	if err != nil {
		return err
	}
	address, err := p.server(pod)
	if err != nil {
		return err
	}

	catalog, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = catalog.Close() }()
	olm, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	defer func() { _ = olm.Close() }()

	_, _ = io.WriteString(olm, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(catalog, olm) }()
	go func() { _, _ = io.Copy(olm, catalog) }()

	// The connection ends with the pod.
	for pause(p.cluster.lifetime, 500*time.Millisecond) {
		if current, err := p.cluster.CatalogPod(namespace, source); err != nil || current.UID != pod.UID {
			break
		}
	}
	return nil
}
