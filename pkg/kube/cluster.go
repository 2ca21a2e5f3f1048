// Package kube reads a cluster, writes to it and waits for it. Each is a type of its own, so that code which is given
// only a Reader cannot change anything.
package kube

import (
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// Manager is this tool's name as a field manager, and in labels and annotations.
const Manager = "agones-olm"

// Cluster is a connection to an API server.
type Cluster struct {
	Reader Reader
	Writer Writer
	Waiter Waiter
	// Config is for the operator's own code, which has its own clients.
	Config *rest.Config
}

// Connect sends no request yet. timeout bounds each wait, and say hears why one is taking long.
func Connect(config *rest.Config, timeout time.Duration, say func(string)) (Cluster, error) {
	raw, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	if err != nil {
		return Cluster{}, err
	}
	client := dynamic.New(raw)

	return Cluster{
		Reader: Reader{client: client, raw: raw},
		Writer: Writer{client: client},
		Waiter: Waiter{timeout: timeout, say: say},
		Config: config,
	}, nil
}
