package chart

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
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

// parsed is an Object with the document that it came from.
type parsed struct {
	Object
	node *yaml.Node
}

const templateMarker = "---\n# Template: "

// byTemplate splits the one manifest that an adapted chart renders into the text of each upstream template.
func byTemplate(manifest string) map[string]string {
	texts := map[string]string{}
	for _, part := range strings.Split(manifest, templateMarker)[1:] {
		name, text, _ := strings.Cut(part, "\n")
		texts[name] = text
	}
	return texts
}

// parseObjects returns a document's one object, none if it has only comments, or the items of a list.
func parseObjects(template, doc string) ([]*parsed, error) {
	roots, err := yamldoc.Parse([]byte(doc))
	if err != nil || len(roots) == 0 {
		return nil, err
	}
	nodes := roots[:1]
	if items := yamldoc.Get(roots[0], "items"); items != nil {
		nodes = items.Content
	}

	var objects []*parsed
	for _, node := range nodes {
		o, err := parseObject(template, node)
		if err != nil {
			return nil, err
		}
		objects = append(objects, o)
	}
	return objects, nil
}

func parseObject(template string, root *yaml.Node) (*parsed, error) {
	text := func(keys ...string) string {
		if node := yamldoc.Get(root, keys...); node != nil && node.Tag != "!!null" {
			return node.Value
		}
		return ""
	}
	o := Object{
		Template: template, GVK: schema.FromAPIVersionAndKind(text("apiVersion"), text("kind")),
		Namespace: text("metadata", "namespace"), Name: text("metadata", "name"),
		Hook: text("metadata", "annotations", "helm.sh/hook"), Images: imagesIn(root, ""),
	}
	if o.GVK.Version == "" || o.GVK.Kind == "" || o.Name == "" {
		return nil, fmt.Errorf("an object of kind %q lacks apiVersion, kind or metadata.name", o.GVK.Kind)
	}

	var err error
	switch o.GVK.Group {
	case rbacv1.GroupName:
		var rbac struct {
			Rules       []rbacv1.PolicyRule     `json:"rules"`
			RoleRef     *rbacv1.RoleRef         `json:"roleRef"`
			Aggregation *rbacv1.AggregationRule `json:"aggregationRule"`
		}
		err = yamldoc.Unmarshal(root, &rbac)
		o.Rules, o.RoleRef, o.Aggregates = rbac.Rules, rbac.RoleRef, rbac.Aggregation != nil
	case "apps":
		if node := yamldoc.Get(root, "spec", "selector"); node != nil {
			var selector any // sorts the keys
			err = yamldoc.Unmarshal(node, &selector)
			sorted, _ := json.Marshal(selector) // it was just read from JSON
			o.Selector = string(sorted)
		}
	}
	return &parsed{o, root}, err
}
