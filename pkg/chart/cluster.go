package chart

import (
	"cmp"
	"encoding/base64"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// cluster stands in for the API server in a render: it holds the objects of the render before.
type cluster struct {
	// namespace is that of the objects that name none.
	namespace string
	objects   []*parsed
	lookups   map[Lookup]bool
}

// Lookup is a kind that templates read from the cluster, by name or as a list.
type Lookup struct {
	Resource schema.GroupResource
	List     bool
}

func (c *cluster) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	c.lookups[Lookup{Resource: resourceOf(schema.FromAPIVersionAndKind(apiVersion, kind)), List: name == ""}] = true

	found := map[string]any{}
	if kind == "Namespace" && name != "" {
		found["metadata"] = map[string]any{"name": name}
	}
	for _, o := range c.objects {
		sameKind := o.GVK.Kind == kind && o.GVK.GroupVersion().String() == apiVersion
		sameNamespace := o.Namespace == namespace || cmp.Or(o.Namespace, c.namespace) == namespace
		if sameKind && sameNamespace && o.Name == name && o.Hook == "" {
			err := yamldoc.Unmarshal(o.node, &found)
			foldStringData(found)
			return found, err
		}
	}
	return found, nil
}

// foldStringData gives a Secret as the API server stores it.
func foldStringData(object map[string]any) {
	texts, _ := object["stringData"].(map[string]any)
	if len(texts) == 0 {
		return
	}

	data, _ := object["data"].(map[string]any)
	if data == nil {
		data = map[string]any{}
	}
	for key, value := range texts {
		text, _ := value.(string)
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	object["data"] = data
	delete(object, "stringData")
}
