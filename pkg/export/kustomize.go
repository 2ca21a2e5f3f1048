// Package export writes files for other tools.
package export

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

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
		root, err := yamldoc.ParseOne(c.Text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		for _, served := range yamldoc.Get(root, "spec", "versions").Content {
			kind := metav1.GroupVersionKind{Group: c.Group, Version: yamldoc.Get(served, "name").Value, Kind: c.Kind}
			defined.addKind(kind, defined.ofCRD(yamldoc.Get(served, "schema", "openAPIV3Schema")))
		}
	}
	maps.DeleteFunc(defined, func(_ string, s *schema) bool { return s == nil })
	type info struct {
		Title   string `json:"title"`
		Version string `json:"version"`
	}
	text, err := json.MarshalIndent(struct {
		Swagger     string      `json:"swagger"`
		Info        info        `json:"info"`
		Paths       struct{}    `json:"paths"`
		Definitions definitions `json:"definitions"`
	}{Swagger: "2.0", Info: info{b.CSV.Name + " for Kustomize", b.CSV.Spec.Version.String()}, Definitions: defined}, "", "  ")
	return append(text, '\n'), err
}

// addKind defines a kind that has no Go type here. body may be nil.
func (d definitions) addKind(kind metav1.GroupVersionKind, body *schema) {
	if body == nil {
		body = &schema{Type: "object", Properties: map[string]*schema{}}
	}
	body.Kinds, body.Properties["metadata"] = []metav1.GroupVersionKind{kind}, d.ofType(reflect.TypeFor[metav1.ObjectMeta]())
	d[strings.Join([]string{kind.Group, kind.Version, kind.Kind}, ".")] = body
}

// ofCRD takes a pod template's rules from Kubernetes, since most charts' CRDs have none and some describe little of
// the pod. Any other list merges if its items have names. It gives nil if nothing under node merges.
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
		if yamldoc.Get(items, "properties", "name") == nil {
			return nil
		}
		return listOf(d.ofCRD(items), "merge", "name")
	}
	object := &schema{Type: "object", Properties: map[string]*schema{}}
	properties := yamldoc.Get(node, "properties")
	for i := 0; properties != nil && i < len(properties.Content); i += 2 {
		if name := properties.Content[i].Value; name != "status" {
			if child := d.ofCRD(properties.Content[i+1]); child != nil {
				object.Properties[name] = child
			}
		}
	}
	if len(object.Properties) == 0 {
		return nil
	}
	return object
}

func listOf(items *schema, strategy, key string) *schema {
	if items == nil {
		items = &schema{}
	}
	return &schema{Type: "array", Items: items, Strategy: strategy, MergeKey: key}
}
