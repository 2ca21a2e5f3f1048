//go:build real

package harness

import (
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
)

// Agones is Ready only once the API server finds its aggregated API available. So the fake pods that would serve that API
// share an address, at which the API server's probe gets an answer. Any other request fails on the certificate.

func servesAgonesAPI(pod *corev1.Pod) bool {
	role := pod.Labels["agones.dev/role"]
	return role == "extensions" || role == "controller"
}

var answerAPIProbes = sync.OnceValue(func() error {
	certificate, key, err := cert.GenerateSelfSignedCertKey("fake", nil, nil)
	if err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return err
	}
	const agonesPort = "8081"
	listener, err := tls.Listen("tcp", net.JoinHostPort(bridgeAddress, agonesPort), &tls.Config{Certificates: []tls.Certificate{pair}})
	if err != nil {
		return err
	}

	server := &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }() // it ends with the tests
	return nil
})

// fakeAgonesAPI binds the pod to the node, since a pod with no node gets no endpoint.
func (k *kubelet) fakeAgonesAPI(life life, pod *corev1.Pod) error {
	p := &runningPod{Pod: pod, kubelet: k}
	status := corev1.PodStatus{
		Phase: corev1.PodRunning, Conditions: readiness(true),
		PodIP: bridgeAddress, PodIPs: []corev1.PodIP{{IP: bridgeAddress}},
	}
	return errors.Join(answerAPIProbes(), p.bind(life.wanted), k.report(life.wanted, pod, status), p.confirmDeletion(life))
}
