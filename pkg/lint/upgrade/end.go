// Package upgrade says what becomes of a cluster when OLM replaces one bundle with another.
package upgrade

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/lint/olm"
	"github.com/agones-operator/agones-olm/pkg/packed"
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

// definition is a CRD, with the fields that are compared without parsing it.
type definition struct {
	packed.CRD
	kind, scope, stored string
	versions            []string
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
	d := definition{CRD: packed.Pack(c.Source.Data), kind: c.Spec.Names.Kind, scope: string(c.Spec.Scope)}
	d.stored, _ = apiextensions.GetCRDStorageVersion(&c.CustomResourceDefinition) // crd-accepted reports a CRD with none
	for _, version := range c.Spec.Versions {
		d.versions = append(d.versions, version.Name)
	}
	return d
}
