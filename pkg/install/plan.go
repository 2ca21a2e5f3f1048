package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// plan is a request with every gap filled in, and checked.
type plan struct {
	Request
	offer   *Offer
	channel graph.Channel
	target  version.Version
	bundle  *bundle.Bundle
	// pod is the target's, with the options in it.
	pod corev1.PodSpec
	// spec is what to apply, and effective what the resource will then hold, with the values that others have set.
	spec, effective config.Values
}

// newPlan needs a request that has its route. live is the spec of the resource, if there is one.
func newPlan(ctx context.Context, r Request, live config.Values) (_ *plan, err error) {
	p := &plan{Request: r}
	p.Namespace, p.Name = cmp.Or(r.Namespace, r.Config.API.Namespace), cmp.Or(r.Name, r.Config.Chart.Name)
	if err := r.carriedBy(r.Route); err != nil {
		return nil, err
	}
	if on(r.Debug) && r.Image == "" && r.Config.Operator.BaseImage == "" {
		return nil, misusef("--debug needs an image that has dlv on its PATH: name one with --operator-image")
	}
	if live == nil {
		live = r.Config.API.Example
	}
	if p.spec, err = r.Values.onto(live); err != nil {
		return nil, err
	}
	p.effective = p.spec
	if err := p.checkValues(); err != nil {
		return nil, err
	}
	if p.offer, err = r.Find(ctx, r.Registry, r.Version); err != nil {
		return nil, err
	}
	if p.target, p.channel, err = p.offer.Choose(r.Version, r.Channel); err != nil {
		return nil, err
	}
	if err := p.checkTarget(); err != nil {
		return nil, err
	}
	if p.bundle, err = p.offer.Bundle(ctx, p.target); err != nil {
		return nil, err
	}
	spec, err := r.deployment(p.bundle.CSV)
	if err != nil {
		return nil, err
	}
	p.pod = spec.Template.Spec
	if on(r.Global) {
		r.Say(fmt.Sprintf("Warning: with --global, whoever may create %s resources in any namespace can run any image with the operator's cluster-wide rights. "+
			"OLM lets every namespace's editors create them.", r.Config.API.Kind))
	}
	return p, nil
}

// checkTarget refuses a version at which the route would not stop.
func (p *plan) checkTarget() error {
	if newest := newestOf(p.channel); p.automatic() && p.target != newest {
		return misusef("with --approval Automatic, OLM would not stop at %s: channel %s goes on to %s", p.target, p.channel.Name, newest)
	}
	for _, v := range slices.Backward(versionsOf(p.channel)) {
		if p.Route == OLMv1 && v.Upstream() == p.target.Upstream() && v.Release > p.target.Release {
			return misusef("OLM v1 always takes a version's newest rebuild: give --version %s", v)
		}
	}
	return nil
}

func (p *plan) namespace() object {
	return newObject(namespaces, &header{ObjectMeta: metav1.ObjectMeta{Name: p.Namespace}})
}

// text renders all but the resource.
func (p *plan) text() ([]byte, error) {
	objects := []object{p.namespace()}
	switch p.Route {
	case OLM:
		objects = append(objects, p.catalogSource(), p.operatorGroup(), p.subscription(p.Approval))
	case OLMv1:
		objects = append(objects, p.clusterCatalog(), p.clusterExtension(p.target))
	case Manifests:
		plain, err := p.manifests(p.target, p.bundle)
		if err != nil {
			return nil, err
		}
		objects = append(objects, plain...)
	}
	return render(slices.Concat(objects, p.monitoring(), p.grants()))
}

// Print returns the objects that an install would apply to an empty cluster, as YAML.
func Print(ctx context.Context, r Request) ([]byte, error) {
	if r.Route == "" {
		r.Route = OLM
		r.Say("No cluster is asked, so these are the objects of --via olm")
	}
	p, err := newPlan(ctx, r, nil)
	if err != nil {
		return nil, err
	}
	if p.Route == OLM && len(p.PullSecrets) > 0 {
		r.Say("Warning: these objects carry --pull-secret only to the catalog. Add it to the operator's ServiceAccount once OLM has made that.")
	}
	text, err := p.text()
	if err != nil {
		return nil, err
	}
	resource, err := render([]object{p.resource()})
	return append(text, resource...), err
}

const oneFileHeader = `# %[1]s %[2]s, for a cluster without OLM.
#
# Install or upgrade, one minor version at a time:
#   kubectl apply --server-side -f THIS-FILE
# Then create one %[3]s resource in the namespace %[4]s.
#
# Do NOT remove it with "kubectl delete -f": that deletes the CRDs, and with them every object of theirs.
# Run "agones-olm uninstall --namespace %[4]s", or do this, in order:
#   kubectl get %[5]s -n %[4]s    # must say "delete hook off"
#   kubectl delete %[5]s --all -n %[4]s
#   kubectl delete deployment,service,secret,serviceaccount,role,rolebinding,clusterrole,clusterrolebinding -n %[4]s -l %[6]s
`

// OneFile returns the operator as plain manifests. It leaves out the resource, whose kind does not exist yet.
func OneFile(ctx context.Context, r Request) ([]byte, error) {
	r.Route = Manifests
	p, err := newPlan(ctx, r, nil)
	if err != nil {
		return nil, err
	}
	text, err := p.text()
	cfg := p.Config
	head := fmt.Appendf(nil, oneFileHeader, cfg.Package, p.target, cfg.API.Kind, p.Namespace, ownAPI(cfg).GroupResource(), ours(cfg))
	return append(head, text...), err
}
