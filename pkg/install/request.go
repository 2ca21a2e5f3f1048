// Package install puts the operator and its resource on a cluster and takes them off again, or prints those objects.
package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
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
	Settings
	// ResetOptions forgets the options of the earlier install.
	ResetOptions bool
	// Name is that of the operator's resource.
	Name   string
	Values Values

	// Find returns what a registry offers. Given no registry, it prefers the project if that has the version.
	Find func(ctx context.Context, registry string, wanted *version.Version) (*Offer, error)
	// Say reports a phase or a warning.
	Say func(text string)
}

// Settings are kept on the cluster, so that an upgrade need not repeat them.
type Settings struct {
	Registry    string            `json:"registry,omitempty"`
	Channel     string            `json:"channel,omitempty"`
	Approval    v1alpha1.Approval `json:"approval,omitempty"`
	ClusterType ClusterType       `json:"clusterType,omitempty"`
	// ServiceAccount is the one with which OLM v1 installs, up to its 1.10.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	Options
}

func (s Settings) over(earlier Settings) Settings {
	return Settings{
		Registry: cmp.Or(s.Registry, earlier.Registry), Channel: cmp.Or(s.Channel, earlier.Channel),
		Approval: cmp.Or(s.Approval, earlier.Approval), ClusterType: cmp.Or(s.ClusterType, earlier.ClusterType),
		ServiceAccount: cmp.Or(s.ServiceAccount, earlier.ServiceAccount), Options: s.Options.over(earlier.Options),
	}
}

func (s Settings) automatic() bool { return s.Approval == v1alpha1.ApprovalAutomatic }

// Offer is the versions that a registry has published, or that a project would.
type Offer struct {
	// Origin names the registry or the project, for messages.
	Origin       string
	CatalogImage string
	// CatalogDigest is empty for a project.
	CatalogDigest string
	// CatalogServes is true of an image that is known to run opm.
	CatalogServes bool
	Graph         graph.Package
	Bundle        func(context.Context, version.Version) (*bundle.Bundle, error)
}

// Choose returns the wanted version, or else the channel's newest, and a channel that holds it.
func (o *Offer) Choose(wanted *version.Version, name string) (version.Version, graph.Channel, error) {
	if name == "" && wanted != nil {
		name = graph.ChannelsOf(*wanted)[0]
	}
	name = cmp.Or(name, o.Graph.DefaultChannel)
	if wanted != nil && !slices.ContainsFunc(o.Graph.Channels, func(c graph.Channel) bool { return slices.Contains(versionsOf(c), *wanted) }) {
		newest, _, _ := o.Choose(nil, "") // it only adds to the message
		return version.Version{}, graph.Channel{}, fmt.Errorf("%s has no version %s; its newest is %s", o.Origin, wanted, newest)
	}
	i := slices.IndexFunc(o.Graph.Channels, func(c graph.Channel) bool { return c.Name == name && len(c.Entries) > 0 })
	if i < 0 {
		return version.Version{}, graph.Channel{}, fmt.Errorf("%s has no channel %q; its default is %s", o.Origin, name, o.Graph.DefaultChannel)
	}
	channel := o.Graph.Channels[i]
	if wanted == nil {
		return newestOf(channel), channel, nil
	}
	if !slices.Contains(versionsOf(channel), *wanted) {
		return version.Version{}, graph.Channel{}, fmt.Errorf("%s is not in channel %s: give --channel %s", wanted, name, graph.ChannelsOf(*wanted)[0])
	}
	return *wanted, channel, nil
}

// UsageError is a fault in the flags that shows only once the route or the bundle is known.
type UsageError struct{ error }

func misusef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }
