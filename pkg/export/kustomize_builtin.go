package export

import (
	"maps"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
)

// secondKeys are in Kubernetes's comments, not its struct tags. Without them, a TCP and a UDP port of one number would merge.
var secondKeys = map[reflect.Type]string{
	reflect.TypeFor[corev1.ContainerPort]():            "protocol",
	reflect.TypeFor[corev1.ServicePort]():              "protocol",
	reflect.TypeFor[corev1.TopologySpreadConstraint](): "whenUnsatisfiable",
}

func (d definitions) addBuiltIn() {
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if _, isObject := goType.FieldByName("ObjectMeta"); !isObject {
			continue
		}
		reference := d.ofType(goType)
		if reference != nil {
			d[nameOf(goType)].Kinds = []metav1.GroupVersionKind{metav1.GroupVersionKind(kind)}
		}
	}

	// The client's scheme lacks these two. Only their metadata has lists that merge.
	d.addKind(metav1.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}, nil)
	d.addKind(metav1.GroupVersionKind{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"}, nil)
}

func nameOf(t reflect.Type) string {
	return strings.NewReplacer("k8s.io/", "io.k8s.", "/", ".").Replace(t.PkgPath()) + "." + t.Name()
}

// ofType defines a struct, and returns a reference to it; or nil if nothing in it merges.
func (d definitions) ofType(t reflect.Type) *schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	name := nameOf(t)
	if _, seen := d[name]; !seen {
		d[name] = nil // so that a type which holds itself ends the descent
		if properties := d.fieldsOf(t); len(properties) > 0 {
			d[name] = &schema{Type: "object", Properties: properties}
		}
	}
	if d[name] == nil {
		return nil
	}
	return &schema{Ref: referencePrefix + name}
}

func (d definitions) fieldsOf(t reflect.Type) map[string]*schema {
	properties := map[string]*schema{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inlined := name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct
		if inlined {
			maps.Copy(properties, d.fieldsOf(field.Type))
			continue
		}
		if name == "" || name == "-" {
			continue
		}

		if child := d.ofField(field); child != nil {
			properties[name] = child
		}
	}
	return properties
}

func (d definitions) ofField(field reflect.StructField) *schema {
	strategy := field.Tag.Get("patchStrategy")
	merges := field.Type.Kind() == reflect.Slice && strings.Contains(strategy, "merge")
	if !merges {
		return d.ofType(field.Type)
	}

	item := field.Type.Elem()
	list := listOf(d.ofType(item), strategy, field.Tag.Get("patchMergeKey"))
	if second, has := secondKeys[item]; has {
		list.MergeKeys = []string{list.MergeKey, second}
	}
	return list
}
