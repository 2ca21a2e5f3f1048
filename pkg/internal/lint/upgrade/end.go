// Package upgrade says what becomes of a cluster when OLM replaces one bundle with another.
package upgrade

import (
	"bytes"
	"slices"
	"unique"

	"github.com/klauspost/compress/s2"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/load"
	"github.com/agones-operator/agones-olm/pkg/internal/lint/olm"
)

// End is what an upgrade needs to know of the bundle at either end. It is small enough to keep for every bundle of a run.
type End struct {
	graph.Entry
	Package string

	// objects are keyed by KIND NAME.
	objects      map[string]apiserver.Object
	crds         map[string]definition
	installModes []v1alpha1.InstallMode
}

// definition is a CRD, put away.
type definition struct {
	kind, scope, stored string
	versions            []string
	// head is the text up to the spec, and spec the rest, compressed. Versions mostly differ only in the first.
	head string
	spec unique.Handle[string]
}

// EndOf takes a bundle that has a CSV.
func EndOf(b *load.Bundle) *End {
	end := &End{
		Entry:        load.EntryOf(b.CSV),
		Package:      b.Annotations[load.PackageKey],
		objects:      map[string]apiserver.Object{},
		crds:         map[string]definition{},
		installModes: b.CSV.Spec.InstallModes,
	}

	for _, d := range b.Deployments() {
		end.objects["Deployment "+d.Name] = olm.Deployment(b.CSV, d)
	}
	for _, f := range b.Objects() {
		if f.Typed != nil {
			end.objects[f.Object.GetKind()+" "+f.Object.GetName()] = f.Typed
		}
	}
	for _, c := range b.CRDs {
		end.crds[c.Name] = definitionOf(c)
	}
	return end
}

func definitionOf(c *load.CRD) definition {
	text := c.Source.Data
	cut := max(0, bytes.Index(text, []byte("\nspec:")))

	d := definition{
		kind:  c.Spec.Names.Kind,
		scope: string(c.Spec.Scope),
		head:  string(text[:cut]),
		spec:  unique.Make(string(s2.Encode(nil, text[cut:]))),
	}
	d.stored, _ = apiextensions.GetCRDStorageVersion(&c.CustomResourceDefinition) // crd-accepted reports a CRD with none
	for _, version := range c.Spec.Versions {
		d.versions = append(d.versions, version.Name)
	}
	return d
}

func (d definition) parse() (crd.CRD, error) {
	spec, err := s2.Decode(nil, []byte(d.spec.Value()))
	if err != nil {
		return crd.CRD{}, err
	}
	return crd.Parse(slices.Concat([]byte(d.head), spec))
}
