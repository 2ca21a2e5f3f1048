package install

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

const recordAnnotation = manager + "/install"

// record is what an install notes on its Subscription, ClusterExtension or Deployment.
type record struct {
	Version version.Version `json:"version"`
	Settings
}

func (r record) annotation() map[string]string {
	text, _ := json.Marshal(r) // it holds nothing that JSON cannot
	return map[string]string{recordAnnotation: string(text)}
}

// state is what a cluster has of the operator.
type state struct {
	// route is empty if it has nothing.
	route Route
	// root is the object through which the route installs.
	root object
	// earlier is empty unless recorded, which it is not for an install made by other means.
	earlier  record
	recorded bool
	// installed is nil until a version has begun to run.
	installed *version.Version
	operator  *appsv1.Deployment
}

// inspect refuses a cluster that has the operator in another namespace, since two would share their cluster-wide objects.
func (c *Cluster) inspect(ctx context.Context, cfg *config.Config, namespace string) (*state, error) {
	s := &state{}
	running, err := list[appsv1.Deployment](ctx, c, deployments, "", labels.Set(operator.Labels(cfg)).String())
	if err != nil {
		return nil, fmt.Errorf("looking for the operator: %w", err)
	}
	subscribed, err := list[v1alpha1.Subscription](ctx, c, subscriptions, "", "")
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	extensions, err := list[extension](ctx, c, clusterExtensions, "", "")
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	var homes []string
	var notes map[string]string
	for _, d := range running {
		if d.Name == cfg.Package {
			homes, notes = append(homes, d.Namespace), d.Annotations
			s.route, s.root, s.operator = Manifests, newObject(deployments, &d), &d
		}
	}
	for _, sub := range subscribed {
		if sub.Spec != nil && sub.Spec.Package == cfg.Package {
			homes, notes = append(homes, sub.Namespace), sub.Annotations
			s.route, s.root = OLM, newObject(subscriptions, &sub)
		}
	}
	for _, e := range extensions {
		if e.Spec.Source.Catalog.Package == cfg.Package {
			homes, notes = append(homes, e.Spec.Namespace), e.Annotations
			s.route, s.root = OLMv1, newObject(clusterExtensions, &e)
			if v, known := versionNamed(cfg.Package, e.Status.Install.Bundle.Name); known {
				s.installed = &v
			}
		}
	}
	if i := slices.IndexFunc(homes, func(home string) bool { return home != namespace }); i >= 0 {
		return nil, fmt.Errorf("the operator is in the namespace %s, and a cluster can have only one: give --namespace %[1]s", homes[i])
	}
	s.recorded = json.Unmarshal([]byte(notes[recordAnnotation]), &s.earlier) == nil
	if s.route == Manifests && s.recorded {
		s.installed = &s.earlier.Version
	}
	if s.route == OLM {
		all, err := c.packageCSVs(ctx, cfg.Package, namespace)
		if err != nil {
			return nil, err
		}
		for _, csv := range all {
			v, _ := versionNamed(cfg.Package, csv.Name)
			s.installed = &v
		}
	}
	return s, nil
}

// packageCSVs returns the package's CSVs in a namespace, oldest first.
func (c *Cluster) packageCSVs(ctx context.Context, pkg, namespace string) ([]v1alpha1.ClusterServiceVersion, error) {
	all, err := list[v1alpha1.ClusterServiceVersion](ctx, c, csvs, namespace, "!"+v1alpha1.CopiedLabelKey)
	all = slices.DeleteFunc(all, func(csv v1alpha1.ClusterServiceVersion) bool {
		_, belongs := versionNamed(pkg, csv.Name)
		return !belongs
	})
	slices.SortFunc(all, func(a, b v1alpha1.ClusterServiceVersion) int {
		first, _ := versionNamed(pkg, a.Name)
		second, _ := versionNamed(pkg, b.Name)
		return first.Compare(second)
	})
	return all, err
}
