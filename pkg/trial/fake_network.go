package trial

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/controlplane"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// A release with an APIService is ready only once the API server's probe of it gets an answer. So the API server sends all
// that is meant for a pod through a socket of ours, and none of it leaves this machine.

const (
	egressFile   = "egress.yaml"
	egressConfig = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}
`
	// podAddress is reserved for examples. Nothing dials it.
	podAddress = "192.0.2.1"
)

// fakeNetwork answers for every pod.
type fakeNetwork struct {
	listener net.Listener
	// dir is the API server's.
	dir string
}

func listenAsNetwork(dir string) (fakeNetwork, error) {
	// A name in place of a path, which could be too long for a socket.
	socket := "@agones-olm-" + rand.Text()
	if err := os.WriteFile(filepath.Join(dir, egressFile), fmt.Appendf(nil, egressConfig, socket), 0o600); err != nil {
		return fakeNetwork{}, err
	}
	listener, err := net.Listen("unix", socket)
	return fakeNetwork{listener: listener, dir: dir}, err
}

func (n fakeNetwork) serve(ctx context.Context) {
	context.AfterFunc(ctx, func() { _ = n.listener.Close() })
	for {
		conn, err := n.listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer func() { _ = conn.Close() }()
			_ = n.answer(conn) // only the probe takes any certificate, so all else fails
		}()
	}
}

// answer agrees to the tunnel, and then to the request that comes through it.
func (n fakeNetwork) answer(conn net.Conn) error {
	pair, err := tls.LoadX509KeyPair(filepath.Join(n.dir, controlplane.Certificate), filepath.Join(n.dir, controlplane.PrivateKey))
	if err != nil {
		return err
	}
	for _, stream := range []net.Conn{conn, tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{pair}})} {
		if _, err := http.ReadRequest(bufio.NewReader(stream)); err != nil {
			return err
		}
		if _, err := io.WriteString(stream, "HTTP/1.0 200 OK\r\n\r\n"); err != nil {
			return err
		}
	}
	return nil
}

// serveAPI gives an APIService's Service an endpoint, in both the forms that API servers look for.
func (f fakeControllers) serveAPI(ctx context.Context, _ kube.Ref, o *unstructured.Unstructured) error {
	namespace, _, _ := unstructured.NestedString(o.Object, "spec", "service", "namespace")
	name, isAggregated, _ := unstructured.NestedString(o.Object, "spec", "service", "name")
	if !isAggregated {
		return nil
	}
	service, err := kube.Need[corev1.Service](ctx, f.Reader, kube.Services.Named(namespace, name))
	if err != nil {
		return err
	}

	meta := metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{discoveryv1.LabelServiceName: name}}
	subset := corev1.EndpointSubset{Addresses: []corev1.EndpointAddress{{IP: podAddress}}} //nolint:staticcheck // for Kubernetes before 1.34
	slice := &discoveryv1.EndpointSlice{ObjectMeta: meta, AddressType: discoveryv1.AddressTypeIPv4, Endpoints: []discoveryv1.Endpoint{{Addresses: []string{podAddress}}}}
	for _, port := range service.Spec.Ports {
		subset.Ports = append(subset.Ports, corev1.EndpointPort{Name: port.Name, Port: port.Port})
		slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Port: &port.Port})
	}
	endpoints := &corev1.Endpoints{ObjectMeta: meta, Subsets: []corev1.EndpointSubset{subset}} //nolint:staticcheck // as above
	return f.Writer.Apply(ctx,
		kube.NewObject(kube.NewAPI("", "v1", "endpoints", "Endpoints"), endpoints),
		kube.NewObject(kube.NewAPI(discoveryv1.GroupName, "v1", "endpointslices", "EndpointSlice"), slice))
}
