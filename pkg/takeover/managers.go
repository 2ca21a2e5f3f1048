package takeover

import (
	"context"
	"fmt"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/kube"
)

var (
	argoApplications = kube.NewAPI("argoproj.io", "v1alpha1", "applications", "Application")
	fluxKinds        = []kube.API{
		kube.NewAPI("helm.toolkit.fluxcd.io", "v2", "helmreleases", "HelmRelease"),
		kube.NewAPI("kustomize.toolkit.fluxcd.io", "v1", "kustomizations", "Kustomization"),
	}
)

// Managers names each GitOps object that still applies the release, and says how to end that with nothing deleted.
func (r Running) Managers(ctx context.Context, cluster kube.Reader) ([]string, error) {
	var managers []string
	for _, api := range fluxKinds {
		ref := api.Named(r.workload.Labels[api.Group+"/namespace"], r.workload.Labels[api.Group+"/name"])
		if ref.Name == "" {
			continue
		}
		exists, err := cluster.Exists(ctx, ref)
		if err != nil {
			return nil, fmt.Errorf("looking for Flux's %s: %w", ref, err)
		}
		if exists {
			managers = append(managers, fmt.Sprintf("Flux's %s still manages it. Suspend that with \"flux suspend %s %s -n %s\", and then "+
				"delete it, also from git: while it is suspended, Flux leaves its objects", ref, strings.ToLower(api.Kind), ref.Name, ref.Namespace))
		}
	}

	applications, err := kube.List[kube.Header](ctx, cluster, argoApplications.Everywhere())
	if err != nil {
		return nil, fmt.Errorf("looking for Argo CD's Applications: %w", err)
	}
	for _, application := range applications {
		if name := r.argoName(); name == application.Name || name == application.Namespace+"_"+application.Name {
			managers = append(managers, fmt.Sprintf("Argo CD's Application %s/%s still manages it. Delete that with \"argocd app delete %[1]s/%[2]s --cascade=false\", "+
				"which leaves its objects", application.Namespace, application.Name))
		}
	}
	return managers, nil
}

// argoName reads the annotation of Argo CD 3, or else the label of version 2.
func (r Running) argoName() string {
	if name, _, isTracked := strings.Cut(r.workload.Annotations["argocd.argoproj.io/tracking-id"], ":"); isTracked {
		return name
	}
	return r.workload.Labels["app.kubernetes.io/instance"]
}
