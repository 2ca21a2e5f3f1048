package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func (p *Project) checkCluster(ctx context.Context, connect func() (kube.Cluster, error), versions []version.Version) []Check {
	var server struct{ GitVersion string }
	cluster, err := connect()
	if err == nil {
		err = cluster.Reader.Path(ctx, "/version", &server)
	}
	if err != nil {
		return []Check{checkFailed("cluster", err, `Correct the kubeconfig, until "kubectl version" works with it.`)}
	}

	olm, needs := p.checkOLM(ctx, cluster.Reader)
	return []Check{p.checkKubernetes(server.GitVersion, versions), olm, checkPermissions(ctx, cluster.Reader, needs)}
}

func (p *Project) checkKubernetes(served string, versions []version.Version) Check {
	const name = "cluster"
	var minor version.Line
	if _, err := fmt.Sscanf(served, "v%d.%d", &minor.Major, &minor.Minor); err != nil || len(versions) == 0 {
		return checkPassed(name, "it runs Kubernetes %s", served)
	}

	newest := versions[len(versions)-1]
	for _, v := range slices.Backward(versions) {
		row, found := p.Config.KubernetesFor(v)
		switch {
		case !found || minor.Compare(row.Min) < 0:
			continue
		case v != newest:
			return checkWarned(name, fmt.Sprintf("Kubernetes %s is too old for %s", minor, newest), fmt.Sprintf("Upgrade the cluster, or install with --version %s.", v))
		case minor.Compare(row.Max) > 0:
			return checkWarned(name, fmt.Sprintf("%s is tested up to Kubernetes %s, and the cluster has %s", v, row.Max, minor), "Try it on a staging cluster first.")
		}
		return checkPassed(name, "%s supports its Kubernetes %s", v, minor)
	}
	return checkFailed(name, fmt.Errorf("no version runs on Kubernetes %s", minor), "Upgrade the cluster, or add older versions to chart.versions in the config.")
}

// permission is something that an install does.
type permission struct {
	verb string
	to   kube.Query
}

// checkOLM also returns what the install method that it finds would do.
func (p *Project) checkOLM(ctx context.Context, cluster kube.Reader) (Check, []permission) {
	const name = "OLM"
	namespace := p.Config.API.Namespace
	creating := func(kinds ...kube.Query) (needs []permission) {
		for _, kind := range append(kinds, kube.Namespaces.Everywhere(), kube.OwnAPI(p.Config).In(namespace)) {
			needs = append(needs, permission{"create", kind}, permission{"patch", kind})
		}
		return needs
	}

	hasV0, v0Err := cluster.Serves(ctx, kube.Subscriptions)
	hasV1, v1Err := cluster.Serves(ctx, kube.ClusterExtensions)
	switch err := errors.Join(v0Err, v1Err); {
	case err != nil:
		return checkFailed(name, err, "Use a kubeconfig that may read the cluster's APIs."), creating()
	case hasV0:
		needs := creating(kube.CatalogSources.In(namespace), kube.OperatorGroups.In(namespace), kube.Subscriptions.In(namespace))
		return checkPassed(name, "the cluster has OLM v0"), append(needs, permission{"patch", kube.InstallPlans.In(namespace)})
	case hasV1:
		return checkPassed(name, "the cluster has OLM v1"), creating(kube.ClusterCatalogs.Everywhere(), kube.ClusterExtensions.Everywhere())
	}

	roles := kube.ClusterRoles.Everywhere()
	needs := creating(kube.CRDs.Everywhere(), roles, kube.ClusterRoleBindings.Everywhere(), kube.Deployments.In(namespace))
	return checkWarned(name, "the cluster has none, so install would apply plain manifests", `To install from the catalog, run "operator-sdk olm install" first.`),
		append(needs, permission{"escalate", roles}, permission{"bind", roles})
}

func checkPermissions(ctx context.Context, cluster kube.Reader, needs []permission) Check {
	const name, remedy = "permissions", "Use the kubeconfig of a cluster's administrator, or have one grant you these."
	var lacking []string
	for _, need := range needs {
		allowed, err := cluster.May(ctx, need.verb, need.to)
		if err != nil {
			return checkFailed(name, err, remedy)
		}
		if !allowed {
			lacking = append(lacking, need.verb+" "+need.to.API.Resource)
		}
	}

	if len(lacking) > 0 {
		return checkFailed(name, fmt.Errorf("you may not %s", strings.Join(lacking, ", ")), remedy)
	}
	return checkPassed(name, "you may install the operator")
}
