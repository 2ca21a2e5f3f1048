//go:build real

package install

import (
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/agones-operator/agones-olm/test/harness"
)

// OLM dials a catalog by its Service's name, and there is no cluster DNS or kube-proxy. gRPC honours HTTPS_PROXY,
// which nothing applies to loopback addresses, so a proxy can stand in for that part of the node.
const serviceProxy = "127.0.0.1:3128"

const catalogSource = harness.Package + "-catalog"

func useServiceProxy() error {
	return errors.Join(os.Setenv("HTTPS_PROXY", "http://"+serviceProxy), os.Unsetenv("NO_PROXY"), os.Unsetenv("no_proxy"))
}

// catalogPods runs the real opm on the image of the pod that OLM made, and leads the Service's name to it.
type catalogPods struct {
	t *testing.T
	c *harness.Cluster

	mu      sync.Mutex
	servers map[types.UID]string
}

func serveCatalogPods(t *testing.T, c *harness.Cluster) {
	listener, err := net.Listen("tcp", serviceProxy)
	harness.Check(t, err)
	server := &http.Server{Handler: &catalogPods{t: t, c: c, servers: map[types.UID]string{}}}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
}

func catalogPod(t *testing.T, c *harness.Cluster) *corev1.Pod {
	found, err := c.Kube.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{LabelSelector: "olm.catalogSource=" + catalogSource})
	if err != nil || len(found.Items) == 0 {
		return nil
	}
	return &found.Items[0]
}

// server pulls once for each pod, as a kubelet does, so a pod never sees a newer catalog.
func (p *catalogPods) server(pod *corev1.Pod) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.servers[pod.UID] == "" {
		extractor := pod.Spec.InitContainers[len(pod.Spec.InitContainers)-1]
		p.servers[pod.UID] = p.c.ServeCatalog(p.t, extractor.Image)
	}
	return p.servers[pod.UID]
}

func (p *catalogPods) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	pod := catalogPod(p.t, p.c)
	if r.Host != catalogSource+"."+namespace+".svc:50051" || pod == nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	opm, err := net.Dial("tcp", p.server(pod))
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer func() { _ = opm.Close() }()
	olm, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = olm.Close() }()
	_, _ = io.WriteString(olm, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(opm, olm) }()
	go func() { _, _ = io.Copy(olm, opm) }()
	// The connection ends with the pod.
	for now := pod; now != nil && now.UID == pod.UID; now = catalogPod(p.t, p.c) {
		time.Sleep(500 * time.Millisecond)
	}
}
