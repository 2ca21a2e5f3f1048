// Package takeover finds a chart that runs on a cluster without the operator, and works out its values.
package takeover

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Running is a chart's release, whether Helm has installed it or only rendered it.
type Running struct {
	types.NamespacedName
	Version version.Version
	// Revision is nil if Helm has no record of it.
	Revision *kube.Revision

	// workload is one of its own. A GitOps tool marks all alike.
	workload kube.Header
}

type workload struct {
	kube.Header
	Spec struct{ Selector metav1.LabelSelector }
}

// Find returns the releases of a chart, by the workloads that it has made.
func Find(ctx context.Context, cluster kube.Reader, chart string) ([]Running, error) {
	found := map[string]*Running{}
	for _, api := range []kube.API{kube.Deployments, kube.StatefulSets, kube.DaemonSets} {
		workloads, err := kube.List[workload](ctx, cluster, api.Everywhere())
		if err != nil {
			return nil, fmt.Errorf("looking for %s: %w", chart, err)
		}
		for _, w := range workloads {
			release := releaseOf(w)
			if release.Name == "" || found[release.String()] != nil {
				continue
			}
			found[release.String()], err = describe(ctx, cluster, chart, release, w.Header)
			if err != nil {
				return nil, err
			}
		}
	}

	var all []Running
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if found[name] != nil {
			all = append(all, *found[name])
		}
	}
	return all, nil
}

// releaseOf trusts the selector over the labels, since Argo CD puts its own name into one of those.
func releaseOf(w workload) types.NamespacedName {
	if release, isMarked := apply.ReleaseOf(&w.ObjectMeta); isMarked {
		return release
	}
	const instance = "app.kubernetes.io/instance"
	selector := w.Spec.Selector.MatchLabels
	return types.NamespacedName{Namespace: w.Namespace, Name: cmp.Or(selector["release"], selector[instance], w.Labels["release"], w.Labels[instance])}
}

// describe gives nil for a workload of another chart's.
func describe(ctx context.Context, cluster kube.Reader, chart string, release types.NamespacedName, w kube.Header) (*Running, error) {
	label := cmp.Or(w.Labels["helm.sh/chart"], w.Labels["chart"])
	spelt, isOurs := strings.CutPrefix(label, chart+"-")
	if label != "" && !isOurs && label != chart {
		return nil, nil
	}

	revision, err := cluster.LatestRevision(ctx, release.Namespace, release.Name)
	if err != nil && isOurs {
		return nil, err
	}
	if revision != nil {
		spelt, isOurs = revision.ChartVersion, revision.Chart == chart
	}

	// A label cannot hold the + of a version's build metadata.
	v, err := version.ParseUpstream(strings.ReplaceAll(spelt, "_", "+"))
	if err != nil || !isOurs {
		return nil, nil //nolint:nilerr // such as agones-extras-1.0.0, which is another chart
	}
	return &Running{NamespacedName: release, Version: v, Revision: revision, workload: w}, nil
}
