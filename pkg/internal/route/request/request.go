// Package request holds what the user asks of an install, and checks it as far as that needs no bundle or cluster.
//
// Package install exports these types, so a method here is public API. Helpers are functions for that reason.
package request

import (
	"context"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/offer"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Route is what installs the operator.
type Route string

// The routes, as --via names them.
const (
	OLM       Route = "olm"
	OLMv1     Route = "olmv1"
	Manifests Route = "manifests"
)

// ClusterType says whether pods need security context constraints.
type ClusterType string

// The cluster types, as --cluster-type names them.
const (
	Kubernetes ClusterType = "kubernetes"
	OpenShift  ClusterType = "openshift"
)

// Request is what the user asked for. What is left empty is detected, or stays as the cluster has it.
type Request struct {
	Config    *config.Config
	Namespace string
	Route     Route
	Version   *version.Version
	// ExactBuild says that Version is a build, and does not stand for its latest rebuild.
	ExactBuild bool
	Settings
	// ResetOptions forgets the options of the earlier install.
	ResetOptions bool
	// WaivePreflight names the one hop for which OLM v1's CRD check is turned off, if the cluster's objects fit it.
	WaivePreflight *version.Version
	// Name is that of the operator's resource.
	Name   string
	Values Values

	// Find returns what a registry offers. Given no registry, it prefers the project if that has the version.
	Find func(ctx context.Context, registry string, wanted *version.Version) (*offer.Offer, error)
	// Say reports a phase or a warning.
	Say func(text string)
}

// UsageError is a fault in the flags that shows only once the route or the bundle is known.
type UsageError struct{ error }

// Misusef makes a UsageError.
func Misusef(format string, args ...any) error {
	return UsageError{fmt.Errorf(format, args...)}
}
