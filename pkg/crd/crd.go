// Package crd readies a chart's CustomResourceDefinitions for a bundle, and compares them between versions.
package crd

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// ErrEmpty says that a document holds only comments.
var ErrEmpty = errors.New("the document is empty")

// CRD is one definition. Its schemas can run to megabytes, so it stays text and a parsed tree, never a struct.
type CRD struct {
	Name, Group, Kind string
	// Version is the one that is stored, and Served all that clients can use.
	Version string
	Served  []string
	Text    []byte

	root *yaml.Node
}

// Parse reads a CRD as it is written.
func Parse(text []byte) (CRD, error) {
	roots, err := yamldoc.Parse(text)
	if err != nil {
		return CRD{}, err
	}
	if len(roots) == 0 {
		return CRD{}, ErrEmpty
	}
	root := roots[0]
	c := CRD{
		Name: scalar(root, "metadata", "name"), Group: scalar(root, "spec", "group"),
		Kind: scalar(root, "spec", "names", "kind"), Text: text, root: root,
	}
	if apiVersion, kind := scalar(root, "apiVersion"), scalar(root, "kind"); apiVersion != "apiextensions.k8s.io/v1" || kind != "CustomResourceDefinition" {
		return CRD{}, fmt.Errorf("%s %s (%s) is not a v1 CustomResourceDefinition", kind, c.Name, apiVersion)
	}
	for _, v := range c.versions() {
		if scalar(v, "storage") == "true" {
			c.Version = scalar(v, "name")
		}
		if scalar(v, "served") == "true" {
			c.Served = append(c.Served, scalar(v, "name"))
		}
	}
	if c.Name == "" || strings.ContainsAny(c.Name, `/\`) || c.Kind == "" || c.Version == "" {
		return CRD{}, fmt.Errorf("the CRD %q lacks a valid name, a kind or a storage version", c.Name)
	}
	return c, nil
}

// Describes reports whether the stored version's schema has a field at a dotted path, such as spec.replicas.
func (c CRD) Describes(path string) bool {
	node := c.schema(c.Version)
	for field := range strings.SplitSeq(path, ".") {
		node = yamldoc.Get(node, "properties", field)
	}
	return node != nil
}

func (c CRD) versions() []*yaml.Node {
	if list := yamldoc.Get(c.root, "spec", "versions"); list != nil {
		return list.Content
	}
	return nil
}

func (c CRD) schema(version string) *yaml.Node {
	for _, v := range c.versions() {
		if scalar(v, "name") == version {
			return yamldoc.Get(v, "schema", "openAPIV3Schema")
		}
	}
	return nil
}

func scalar(node *yaml.Node, keys ...string) string {
	if found := yamldoc.Get(node, keys...); found != nil {
		return found.Value
	}
	return ""
}
