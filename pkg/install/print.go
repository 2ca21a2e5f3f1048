package install

import (
	"context"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/kube"
)

// Print returns the objects that an install would apply to an empty cluster, as YAML.
func Print(ctx context.Context, r Request) ([]byte, error) {
	if r.Method == "" {
		r.Method = OLM
		r.Say("No cluster is asked, so these are the objects of --via olm")
	}
	p, err := newPlan(ctx, r, r.Config.API.Example)
	if err != nil {
		return nil, err
	}
	if p.Method == OLM && len(p.Settings.PullSecrets) > 0 {
		r.Say("Warning: these objects carry --pull-secret only to the catalog. Add it to the operator's ServiceAccount once OLM has made that.")
	}

	objects, err := allButResource(p)
	if err != nil {
		return nil, err
	}
	return kube.Render(append(objects, p.Resource()))
}

const oneFileHeader = `# %[1]s %[2]s, for a cluster without OLM.
#
# Install or upgrade, one minor version at a time:
#   kubectl apply --server-side -f THIS-FILE
# Then create one %[3]s resource in the namespace %[4]s.
#
# To remove it, run "agones-olm uninstall --namespace %[4]s", or do this, in order:
#   kubectl get %[5]s -n %[4]s    # must say "delete hook off"
#   kubectl delete %[5]s --all -n %[4]s
#   kubectl delete deployment,service,secret,serviceaccount,role,rolebinding,clusterrole,clusterrolebinding -n %[4]s -l %[6]s
`

// OneFile returns the operator as plain manifests. It leaves out the resource, whose kind does not exist yet.
func OneFile(ctx context.Context, r Request) ([]byte, error) {
	r.Method = Manifests
	p, err := newPlan(ctx, r, r.Config.API.Example)
	if err != nil {
		return nil, err
	}

	objects, err := allButResource(p)
	if err != nil {
		return nil, err
	}
	body, err := kube.Render(objects)
	if err != nil {
		return nil, err
	}

	own := kube.OwnAPI(p.Config)
	header := fmt.Appendf(nil, oneFileHeader, p.Config.Package, p.Target, own.Kind, p.Namespace, own.GroupResource(), ownLabels(p.Config))
	return append(header, body...), nil
}

func allButResource(p plan) ([]kube.Object, error) {
	if err := p.checkRegistry(); err != nil {
		return nil, err
	}
	ofMethod, err := methodObjects(p)
	if err != nil {
		return nil, err
	}
	grants, err := p.Grants(p.Spec)
	if err != nil {
		return nil, err
	}
	return slices.Concat([]kube.Object{p.namespaceObject()}, ofMethod, p.Monitoring(), grants), nil
}
