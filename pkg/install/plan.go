package install

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// plan is a request with every gap filled in, and checked.
type plan struct {
	Config    *config.Config
	Method    Method
	Namespace string
	Settings  Settings

	Available *Available
	Channel   graph.Channel
	Target    version.Version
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

// newPlan needs a request that has its method. The request's values are laid over base.
func newPlan(ctx context.Context, r Request, base config.Values) (plan, error) {
	if err := checkSettings(r); err != nil {
		return plan{}, err
	}

	spec, err := r.Values.Spec(base)
	if err != nil {
		return plan{}, err
	}
	if err := checkSpec(r.Config, spec); err != nil {
		return plan{}, err
	}

	available, err := r.Find(ctx, r.Registry, r.Version)
	if err != nil {
		return plan{}, err
	}
	if err := checkSignatures(ctx, r, available); err != nil {
		return plan{}, err
	}
	if !r.ExactBuild {
		r.Version = available.NewestBuild(r.Version)
	}
	target, channel, err := available.Choose(r.Version, r.Channel)
	if err != nil {
		return plan{}, err
	}
	available.WarnIfDeprecated(target, r.Say)
	if err := checkTarget(r, target, channel); err != nil {
		return plan{}, err
	}

	targetBundle, err := available.Bundle(ctx, target)
	if err != nil {
		return plan{}, err
	}
	// Some options are wrong only beside the CSV's own settings.
	if _, err := r.deployment(targetBundle.CSV); err != nil {
		return plan{}, err
	}

	if isOn(r.Global) {
		r.Say(fmt.Sprintf(globalWarning, r.Config.API.Kind))
	}
	return plan{
		Config:    r.Config,
		Method:    r.Method,
		Namespace: cmp.Or(r.Namespace, r.Config.API.Namespace),
		Settings:  r.Settings,
		Available: available,
		Channel:   channel,
		Target:    target,
		Bundle:    targetBundle,
		Name:      cmp.Or(r.Name, r.Config.Chart.Name),
		Spec:      spec,

		WaivePreflight: r.WaivePreflight,
	}, nil
}

// bundleOf returns the bundle of the target, or of a hop on the way.
func (p plan) bundleOf(ctx context.Context, v version.Version) (*bundle.Bundle, error) {
	if v == p.Target {
		return p.Bundle, nil
	}
	return p.Available.Bundle(ctx, v)
}

// namespaceObject returns the operator's namespace. It has none of our labels, because it is never removed.
func (p plan) namespaceObject() kube.Object {
	return kube.NewObject(kube.Namespaces, &kube.Header{ObjectMeta: metav1.ObjectMeta{Name: p.Namespace}})
}

// Resource returns the operator's resource.
func (p plan) Resource() kube.Object { return kube.NewObject(kube.OwnAPI(p.Config), p.resource()) }

func (p plan) resource() *unstructured.Unstructured {
	resource := operator.Resource(p.Config, p.Spec)
	resource.SetName(p.Name)
	resource.SetNamespace(p.Namespace)
	return resource
}

// Operator names the operator's Deployment, which is the same under every method.
func (p plan) Operator() kube.Ref {
	return kube.Deployments.Named(p.Namespace, p.Config.Package)
}
