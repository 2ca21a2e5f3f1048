package export

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

type openAPIFile struct {
	Swagger string `json:"swagger"`
	Info    struct {
		Title   string `json:"title"`
		Version string `json:"version"`
	} `json:"info"`
	Paths       struct{}    `json:"paths"`
	Definitions definitions `json:"definitions"`
}

const referencePrefix = "#/definitions/"

// schema is as much of OpenAPI as Kustomize reads when it merges.
type schema struct {
	Ref        string                    `json:"$ref,omitempty"`
	Type       string                    `json:"type,omitempty"`
	Properties map[string]*schema        `json:"properties,omitempty"`
	Items      *schema                   `json:"items,omitempty"`
	Kinds      []metav1.GroupVersionKind `json:"x-kubernetes-group-version-kind,omitempty"`
	Strategy   string                    `json:"x-kubernetes-patch-strategy,omitempty"`
	MergeKey   string                    `json:"x-kubernetes-patch-merge-key,omitempty"`
	MergeKeys  []string                  `json:"x-kubernetes-list-map-keys,omitempty"`
}

// definitions holds only what leads to a list that merges: Kustomize merges maps and replaces lists unless told.
type definitions map[string]*schema

// KustomizeSchema returns an OpenAPI file for a kustomization's "openapi" field. Such a file takes the place of
// Kustomize's own, so it describes Kubernetes's kinds too.
func KustomizeSchema(b *bundle.Bundle) ([]byte, error) {
	defined := definitions{}
	defined.addBuiltIn()
	for _, c := range b.CRDs {
		if err := defined.addCRD(c); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	maps.DeleteFunc(defined, func(_ string, s *schema) bool { return s == nil })

	file := openAPIFile{Swagger: "2.0", Definitions: defined}
	file.Info.Title = b.CSV.Name + " for Kustomize"
	file.Info.Version = b.CSV.Spec.Version.String()
	return indentedJSON(file)
}

func (d definitions) addCRD(c crd.CRD) error {
	root, err := yamldoc.ParseOne(c.Text)
	if err != nil {
		return err
	}

	for _, v := range yamldoc.Get(root, "spec", "versions").Content {
		kind := metav1.GroupVersionKind{Group: c.Group, Version: yamldoc.Get(v, "name").Value, Kind: c.Kind}
		body := d.ofCRD(yamldoc.Get(v, "schema", "openAPIV3Schema"))
		d.addKind(kind, body)
	}
	return nil
}

// addKind defines a kind that has no Go type here. body may be nil.
func (d definitions) addKind(kind metav1.GroupVersionKind, body *schema) {
	// A kind whose own spec has containers is taken for a pod template, and so comes as a reference.
	if body != nil && body.Ref != "" {
		body = d[strings.TrimPrefix(body.Ref, referencePrefix)]
	}

	properties := map[string]*schema{}
	if body != nil {
		maps.Copy(properties, body.Properties)
	}
	properties["metadata"] = d.ofType(reflect.TypeFor[metav1.ObjectMeta]())

	name := strings.Join([]string{kind.Group, kind.Version, kind.Kind}, ".")
	d[name] = &schema{Type: "object", Properties: properties, Kinds: []metav1.GroupVersionKind{kind}}
}

// ofCRD takes a pod template's rules from Kubernetes, since most charts' CRDs have none and some describe little of
// the pod. Any other list merges if its items must have names. It gives nil if nothing under node merges.
func (d definitions) ofCRD(node *yaml.Node) *schema {
	if node == nil {
		return nil
	}
	if yamldoc.Get(node, "properties", "spec", "properties", "containers") != nil {
		return d.ofType(reflect.TypeFor[corev1.PodTemplateSpec]())
	}
	if yamldoc.Get(node, "properties", "ownerReferences") != nil {
		return d.ofType(reflect.TypeFor[metav1.ObjectMeta]())
	}
	if items := yamldoc.Get(node, "items"); items != nil {
		// Kustomize drops items from a list in which one lacks the key, even if a patch is about something else.
		required := yamldoc.Get(items, "required")
		if required == nil || !slices.ContainsFunc(required.Content, func(field *yaml.Node) bool { return field.Value == "name" }) {
			return nil
		}
		return listOf(d.ofCRD(items), "merge", "name")
	}
	return d.ofProperties(yamldoc.Get(node, "properties"))
}

func (d definitions) ofProperties(mapping *yaml.Node) *schema {
	if mapping == nil {
		return nil
	}

	properties := map[string]*schema{}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		name, value := mapping.Content[i].Value, mapping.Content[i+1]
		if name == "status" {
			continue
		}
		if child := d.ofCRD(value); child != nil {
			properties[name] = child
		}
	}

	if len(properties) == 0 {
		return nil
	}
	return &schema{Type: "object", Properties: properties}
}

func listOf(items *schema, strategy, key string) *schema {
	if items == nil {
		items = &schema{}
	}
	return &schema{Type: "array", Items: items, Strategy: strategy, MergeKey: key}
}
