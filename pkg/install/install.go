// Package install puts the operator and its resource on a cluster and takes them off again, or prints those objects.
//
// The work is done in pkg/internal/route, whose own comment is the place to start reading.
package install

import (
	"context"
	"time"

	"k8s.io/client-go/rest"

	"github.com/agones-operator/agones-olm/pkg/internal/route/installer"
	"github.com/agones-operator/agones-olm/pkg/internal/route/uninstaller"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Cluster is a connection to an API server.
type Cluster struct {
	kube kube.Cluster
	say  func(string)
}

// Connect sends no request yet. timeout bounds each phase, and say hears why one is taking long.
func Connect(config *rest.Config, timeout time.Duration, say func(string)) (*Cluster, error) {
	cluster, err := kube.Connect(config, timeout, say)
	if err != nil {
		return nil, err
	}
	return &Cluster{kube: cluster, say: say}, nil
}

// Result says what an install left running.
type Result struct {
	Version         version.Version
	Route           Route
	Namespace, Name string
}

// Install brings the cluster to what is asked. It checks all that it can before it changes anything,
// and a run that stopped half way is finished by the next.
func (c *Cluster) Install(ctx context.Context, r Request) (*Result, error) {
	done, err := installer.Install(ctx, c.kube, r)
	if err != nil {
		return nil, err
	}
	return &Result{Version: done.Target, Route: done.Route, Namespace: done.Namespace, Name: done.Name}, nil
}

// Uninstall removes the release while its operator still runs, and then the operator. It reports whether it found any
// of them. A run that stopped half way is finished by the next.
func (c *Cluster) Uninstall(ctx context.Context, r Removal) (found bool, err error) {
	return uninstaller.Uninstall(ctx, c.kube, r, c.say)
}

// Print returns the objects that an install would apply to an empty cluster, as YAML.
func Print(ctx context.Context, r Request) ([]byte, error) {
	return installer.Print(ctx, r)
}

// OneFile returns the operator as plain manifests. It leaves out the resource, whose kind does not exist yet.
func OneFile(ctx context.Context, r Request) ([]byte, error) {
	return installer.OneFile(ctx, r)
}
