package install

import (
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// installation is what a cluster has of the operator.
type installation struct {
	// Method is empty if it has nothing.
	Method Method
	// Root is the object through which the method installs.
	Root kube.Ref
	// Earlier is empty unless Recorded, which it is not for an install made by other means.
	Earlier  record
	Recorded bool
	// Installed is nil until a version has begun to run.
	Installed *version.Version
}

// trace is one object that shows the operator to be installed, and where.
type trace struct {
	installation
	namespace string
}

func newTrace(method Method, root kube.Ref, namespace string, annotations map[string]string) trace {
	earlier, recorded := readRecord(annotations)
	return trace{installation{Method: method, Root: root, Earlier: earlier, Recorded: recorded}, namespace}
}

// findInstallation refuses a cluster that has the operator in another namespace, since two would share their cluster-wide objects.
func findInstallation(ctx context.Context, cluster kube.Reader, cfg *config.Config, namespace string) (installation, error) {
	deployed, err := deploymentTraces(ctx, cluster, cfg)
	if err != nil {
		return installation{}, fmt.Errorf("looking for the operator: %w", err)
	}
	// Someone who installs plain manifests may have no permission to read OLM's kinds.
	subscribed, err := subscriptionTraces(ctx, cluster, cfg.Package)
	if kube.IgnoreForbidden(err) != nil {
		return installation{}, err
	}
	extended, err := extensionTraces(ctx, cluster, cfg.Package)
	if kube.IgnoreForbidden(err) != nil {
		return installation{}, err
	}

	// Both OLMs make a Deployment too, so the last trace is the one that names the method.
	var state installation
	for _, found := range slices.Concat(deployed, subscribed, extended) {
		if found.namespace != namespace {
			return installation{}, fmt.Errorf("the operator is in the namespace %s, and a cluster can have only one: give --namespace %[1]s",
				found.namespace)
		}
		state = found.installation
	}

	if state.Method == OLM {
		state.Installed, err = newestCSV(ctx, cluster, cfg.Package, namespace)
		return state, err
	}
	return state, nil
}

func deploymentTraces(ctx context.Context, cluster kube.Reader, cfg *config.Config) ([]trace, error) {
	selector := labels.FormatLabels(operator.Labels(cfg))
	deployments, err := kube.List[appsv1.Deployment](ctx, cluster, kube.Deployments.Everywhere().Labelled(selector))
	if err != nil {
		return nil, err
	}

	var traces []trace
	for _, d := range deployments {
		if d.Name != cfg.Package {
			continue
		}
		found := newTrace(Manifests, kube.Deployments.Named(d.Namespace, d.Name), d.Namespace, d.Annotations)
		if found.Recorded {
			found.Installed = new(found.Earlier.Version)
		}
		traces = append(traces, found)
	}
	return traces, nil
}

func subscriptionTraces(ctx context.Context, cluster kube.Reader, pkg string) ([]trace, error) {
	subscriptions, err := kube.List[v1alpha1.Subscription](ctx, cluster, kube.Subscriptions.Everywhere())
	if err != nil {
		return nil, err
	}

	var traces []trace
	for _, s := range subscriptions {
		if s.Spec != nil && s.Spec.Package == pkg {
			root := kube.Subscriptions.Named(s.Namespace, s.Name)
			traces = append(traces, newTrace(OLM, root, s.Namespace, s.Annotations))
		}
	}
	return traces, nil
}

func extensionTraces(ctx context.Context, cluster kube.Reader, pkg string) ([]trace, error) {
	extensions, err := kube.List[kube.Extension](ctx, cluster, kube.ClusterExtensions.Everywhere())
	if err != nil {
		return nil, err
	}

	var traces []trace
	for _, e := range extensions {
		if e.Spec.Source.Catalog.Package != pkg {
			continue
		}
		found := newTrace(OLMv1, kube.ClusterExtensions.Named("", e.Name), e.Spec.Namespace, e.Annotations)
		if v, known := version.OfCSV(pkg, e.Status.Install.Bundle.Name); known {
			found.Installed = &v
		}
		traces = append(traces, found)
	}
	return traces, nil
}

func newestCSV(ctx context.Context, cluster kube.Reader, pkg, namespace string) (*version.Version, error) {
	csvs, err := packageCSVs(ctx, cluster, pkg, namespace)
	if err != nil || len(csvs) == 0 {
		return nil, err
	}

	newest, _ := version.OfCSV(pkg, csvs[len(csvs)-1].Name)
	return &newest, nil
}

// packageCSVs returns the package's CSVs in a namespace, oldest first. It leaves out the copies that OLM makes.
func packageCSVs(ctx context.Context, cluster kube.Reader, pkg, namespace string) ([]v1alpha1.ClusterServiceVersion, error) {
	originals := kube.CSVs.In(namespace).Labelled("!" + v1alpha1.CopiedLabelKey)
	csvs, err := kube.List[v1alpha1.ClusterServiceVersion](ctx, cluster, originals)
	if err != nil {
		return nil, err
	}

	csvs = slices.DeleteFunc(csvs, func(csv v1alpha1.ClusterServiceVersion) bool {
		_, belongs := version.OfCSV(pkg, csv.Name)
		return !belongs
	})
	slices.SortFunc(csvs, func(a, b v1alpha1.ClusterServiceVersion) int {
		first, _ := version.OfCSV(pkg, a.Name)
		second, _ := version.OfCSV(pkg, b.Name)
		return first.Compare(second)
	})
	return csvs, nil
}
