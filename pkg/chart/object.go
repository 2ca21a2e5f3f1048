package chart

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// Object is what a release needs to know about one rendered object.
type Object struct {
	// Template is its path under the upstream chart's templates/ or, in a subchart, from the chart's root.
	Template        string
	GVK             schema.GroupVersionKind
	Namespace, Name string
	// Hook is the value of its helm.sh/hook annotation.
	Hook   string
	Images []string
	// Rules are a role's, RoleRef a binding's, and Selector a workload's, as JSON.
	Rules    []rbacv1.PolicyRule
	RoleRef  *rbacv1.RoleRef
	Selector string
	// Immutable has a digest of each other field that an upgrade could not change, by its path.
	Immutable map[string]string
	// Aggregates says that it is a ClusterRole which takes its rules from others.
	Aggregates bool

	// plural is known only for the kinds of the chart's own CRDs.
	plural string
}

// Resource is the name that RBAC has for the object's kind.
func (o Object) Resource() schema.GroupResource {
	if o.plural != "" {
		return schema.GroupResource{Group: o.GVK.Group, Resource: o.plural}
	}
	return resourceOf(o.GVK)
}

// resourceOf follows English, as controller-gen does, where Kubernetes's own guess would give "gatewaies".
func resourceOf(gvk schema.GroupVersionKind) schema.GroupResource {
	guess, _ := meta.UnsafeGuessKindToResource(gvk)
	kind := strings.ToLower(gvk.Kind)
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(kind, ending) })
	}

	switch {
	case endsIn("ay", "ey", "iy", "oy", "uy"):
		guess.Resource = kind + "s"
	case len(kind) > 1 && endsIn("s") && !endsIn("as", "is", "ss", "us"):
		guess.Resource = kind
	case endsIn("x", "ch", "sh"):
		guess.Resource = kind + "es"
	}
	return guess.GroupResource()
}

func (o Object) String() string { return o.GVK.Kind + " " + o.Name }

// describe keeps what a release needs to know of a rendered object.
func describe(rendered render.Object, crds []render.CRD) (Object, error) {
	o := Object{
		Template: rendered.Template, GVK: rendered.GroupVersionKind(), Namespace: rendered.GetNamespace(), Name: rendered.GetName(),
		Hook: rendered.Hook(), Images: imagesIn(rendered), Immutable: immutablesOf(rendered),
	}
	for _, c := range crds {
		if c.Group == o.GVK.Group && c.Kind == o.GVK.Kind {
			o.plural, _, _ = strings.Cut(c.Name, ".")
		}
	}

	switch o.GVK.Group {
	case rbacv1.GroupName:
		var rbac struct {
			Rules       []rbacv1.PolicyRule     `json:"rules"`
			RoleRef     *rbacv1.RoleRef         `json:"roleRef"`
			Aggregation *rbacv1.AggregationRule `json:"aggregationRule"`
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(rendered.Object, &rbac); err != nil {
			return Object{}, fmt.Errorf("%s: %s: %w", charttree.FileOf(o.Template), o, err)
		}
		o.Rules, o.RoleRef, o.Aggregates = rbac.Rules, rbac.RoleRef, rbac.Aggregation != nil
	case "apps":
		if selector, found, _ := unstructured.NestedFieldNoCopy(rendered.Object, "spec", "selector"); found {
			text, _ := json.Marshal(selector) // it was read from JSON
			o.Selector = string(text)
		}
	}
	return o, nil
}
