// Package plan settles what a request leaves open, and makes the objects that every route shares. It asks no cluster.
package plan

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/internal/route/request"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/offer"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Plan is a request with every gap filled in, and checked.
type Plan struct {
	Config    *config.Config
	Route     request.Route
	Namespace string
	Settings  request.Settings

	Offer   *offer.Offer
	Channel graph.Channel
	Target  version.Version
	// Bundle is the target's.
	Bundle *bundle.Bundle
	// WaivePreflight is the hop that OLM v1 is not to check, or nil.
	WaivePreflight *version.Version

	// Name and Spec are those of the operator's resource.
	Name string
	Spec config.Values
}

const globalWarning = "Warning: with --global, whoever may create %s resources in any namespace can run any image " +
	"with the operator's cluster-wide rights. OLM lets every namespace's editors create them."

// New needs a request that has its route. The request's values are laid over base.
func New(ctx context.Context, r request.Request, base config.Values) (Plan, error) {
	if err := checkSettings(r); err != nil {
		return Plan{}, err
	}

	spec, err := request.Spec(r.Values, base)
	if err != nil {
		return Plan{}, err
	}
	if err := checkSpec(r.Config, spec); err != nil {
		return Plan{}, err
	}

	offered, err := r.Find(ctx, r.Registry, r.Version)
	if err != nil {
		return Plan{}, err
	}
	if !r.ExactBuild {
		r.Version = offer.NewestBuild(offered, r.Version)
	}
	target, channel, err := offered.Choose(r.Version, r.Channel)
	if err != nil {
		return Plan{}, err
	}
	offer.WarnIfDeprecated(offered, target, r.Say)
	if err := checkTarget(r, target, channel); err != nil {
		return Plan{}, err
	}

	targetBundle, err := offered.Bundle(ctx, target)
	if err != nil {
		return Plan{}, err
	}
	// Some options are wrong only beside the CSV's own settings.
	if _, err := request.Deployment(r.Options, targetBundle.CSV); err != nil {
		return Plan{}, err
	}

	if request.On(r.Global) {
		r.Say(fmt.Sprintf(globalWarning, r.Config.API.Kind))
	}
	return Plan{
		Config:    r.Config,
		Route:     r.Route,
		Namespace: cmp.Or(r.Namespace, r.Config.API.Namespace),
		Settings:  r.Settings,
		Offer:     offered,
		Channel:   channel,
		Target:    target,
		Bundle:    targetBundle,
		Name:      cmp.Or(r.Name, r.Config.Chart.Name),
		Spec:      spec,

		WaivePreflight: r.WaivePreflight,
	}, nil
}

// BundleOf returns the bundle of the target, or of a hop on the way.
func (p Plan) BundleOf(ctx context.Context, v version.Version) (*bundle.Bundle, error) {
	if v == p.Target {
		return p.Bundle, nil
	}
	return p.Offer.Bundle(ctx, v)
}

// NamespaceObject returns the operator's namespace. It has none of our labels, because it is never removed.
func (p Plan) NamespaceObject() kube.Object {
	return kube.NewObject(kube.Namespaces, &kube.Header{ObjectMeta: metav1.ObjectMeta{Name: p.Namespace}})
}

// Resource returns the operator's resource.
func (p Plan) Resource() kube.Object {
	resource := operator.Resource(p.Config, p.Spec)
	resource.SetName(p.Name)
	resource.SetNamespace(p.Namespace)
	return kube.NewObject(kube.OwnAPI(p.Config), resource)
}

// Operator names the operator's Deployment, which is the same on every route.
func (p Plan) Operator() kube.Ref {
	return kube.Deployments.Named(p.Namespace, p.Config.Package)
}
