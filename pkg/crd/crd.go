// Package crd readies a chart's CustomResourceDefinitions for a bundle, and compares them between versions.
package crd

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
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
func Parse(text []byte) (CRD, error) { return parseWith(yamldoc.ParseShared, text) }

// parseToEdit gives a tree that is the caller's alone.
func parseToEdit(text []byte) (CRD, error) { return parseWith(yamldoc.Parse, text) }

func parseWith(parse func([]byte) ([]*yaml.Node, error), text []byte) (CRD, error) {
	roots, err := parse(text)
	if err != nil {
		return CRD{}, err
	}
	if len(roots) == 0 {
		return CRD{}, ErrEmpty
	}

	root := roots[0]
	c := CRD{
		Name:  scalar(root, "metadata", "name"),
		Group: scalar(root, "spec", "group"),
		Kind:  scalar(root, "spec", "names", "kind"),
		Text:  text,
		root:  root,
	}
	apiVersion := scalar(root, "apiVersion")
	kind := scalar(root, "kind")
	if apiVersion != "apiextensions.k8s.io/v1" || kind != "CustomResourceDefinition" {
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

	// The name becomes that of a file.
	validName := c.Name != "" && !strings.ContainsAny(c.Name, `/\`)
	if !validName || c.Kind == "" || c.Version == "" {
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
	return itemsOf(yamldoc.Get(c.root, "spec", "versions"))
}

// version returns the entry of spec.versions that has that name, or nil.
func (c CRD) version(name string) *yaml.Node {
	for _, v := range c.versions() {
		if scalar(v, "name") == name {
			return v
		}
	}
	return nil
}

func (c CRD) schema(version string) *yaml.Node { return schemaOf(c.version(version)) }

func schemaOf(version *yaml.Node) *yaml.Node {
	return yamldoc.Get(version, "schema", "openAPIV3Schema")
}
