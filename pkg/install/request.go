package install

import (
	"github.com/agones-operator/agones-olm/pkg/internal/route/request"
	"github.com/agones-operator/agones-olm/pkg/internal/route/uninstaller"
	"github.com/agones-operator/agones-olm/pkg/offer"
)

// Route is what installs the operator.
type Route = request.Route

// The routes, as --via names them.
const (
	OLM       = request.OLM
	OLMv1     = request.OLMv1
	Manifests = request.Manifests
)

// ClusterType says whether pods need security context constraints.
type ClusterType = request.ClusterType

// The cluster types, as --cluster-type names them.
const (
	Kubernetes = request.Kubernetes
	OpenShift  = request.OpenShift
)

type (
	// Request is what the user asked for. What is left empty is detected, or stays as the cluster has it.
	Request = request.Request
	// Settings are kept on the cluster, so that an upgrade need not repeat them.
	Settings = request.Settings
	// Options change how the operator runs. An empty one was not given.
	Options = request.Options
	// Values is what --values and --set give.
	Values = request.Values
	// Offer is the versions that a registry has published, or that a project would.
	Offer = offer.Offer
	// Removal is what the user asked of Uninstall.
	Removal = uninstaller.Removal
	// UsageError is a fault in the flags that shows only once the route or the bundle is known.
	UsageError = request.UsageError
)
