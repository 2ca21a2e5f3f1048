package chart

import (
	"encoding/base64"
	"fmt"
	"text/template"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// cluster stands in for the API server in a render: it holds the objects of the render before.
// It also stands in for key generation, which would take longer than everything else together.
type cluster struct {
	objects []*parsed
	issued  int
	lookups map[Lookup]bool
}

// Lookup is a kind that templates read from the cluster, by name or as a list.
type Lookup struct {
	Resource schema.GroupResource
	List     bool
}

type keyPair struct{ Cert, Key string }

func (c *cluster) funcs() template.FuncMap {
	return template.FuncMap{
		"lookup": c.lookup, "buildCustomCert": revive,
		"genCA": c.issue, "genSignedCert": c.issue, "genSelfSignedCert": c.issue,
	}
}

// issue gives another pair at each call, as the real functions do.
func (c *cluster) issue(...any) keyPair {
	c.issued++
	return keyPair{fmt.Sprint("certificate ", c.issued), fmt.Sprint("key ", c.issued)}
}

func revive(cert, key string) (keyPair, error) {
	certText, err := base64.StdEncoding.DecodeString(cert)
	if err != nil {
		return keyPair{}, err
	}
	keyText, err := base64.StdEncoding.DecodeString(key)
	return keyPair{string(certText), string(keyText)}, err
}

func (c *cluster) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	c.lookups[Lookup{Resource: resourceOf(schema.FromAPIVersionAndKind(apiVersion, kind)), List: name == ""}] = true

	found := map[string]any{}
	if kind == "Namespace" && name != "" {
		found["metadata"] = map[string]any{"name": name}
	}
	for _, o := range c.objects {
		sameKind := o.GVK.Kind == kind && o.GVK.GroupVersion().String() == apiVersion
		sameName := o.Name == name && o.Namespace == namespace
		if sameKind && sameName && o.Hook == "" {
			err := yamldoc.Unmarshal(o.node, &found)
			return found, err
		}
	}
	return found, nil
}
