package rules

import (
	"github.com/operator-framework/api/pkg/manifests"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"

	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// asLoadedBySDK presents b as the validators' own loader would. They read only the names of a CRD.
func asLoadedBySDK(b *load.Bundle) *manifests.Bundle {
	size := b.PackedSize()
	view := &manifests.Bundle{
		Name:           b.CSV.Name,
		Package:        b.Annotations[load.PackageKey],
		CSV:            b.CSV,
		CompressedSize: size.Manifests,
		Size:           size.Unpacked,
	}

	for _, f := range b.Objects() {
		view.Objects = append(view.Objects, f.Object)
	}
	for _, c := range b.CRDs {
		if c.V1beta1 {
			view.V1beta1CRDs = append(view.V1beta1CRDs, v1beta1Names(c))
		} else {
			view.V1CRDs = append(view.V1CRDs, v1Names(c))
		}
	}
	return view
}

func v1Names(c *load.CRD) *crdv1.CustomResourceDefinition {
	names := &crdv1.CustomResourceDefinition{ObjectMeta: c.ObjectMeta}
	names.Spec.Group = c.Spec.Group
	names.Spec.Names.Kind = c.Spec.Names.Kind
	for _, version := range c.Spec.Versions {
		names.Spec.Versions = append(names.Spec.Versions, crdv1.CustomResourceDefinitionVersion{Name: version.Name})
	}
	return names
}

func v1beta1Names(c *load.CRD) *crdv1beta1.CustomResourceDefinition {
	names := &crdv1beta1.CustomResourceDefinition{ObjectMeta: c.ObjectMeta}
	names.Spec.Group = c.Spec.Group
	names.Spec.Names.Kind = c.Spec.Names.Kind
	for _, version := range c.Spec.Versions {
		names.Spec.Versions = append(names.Spec.Versions, crdv1beta1.CustomResourceDefinitionVersion{Name: version.Name})
	}
	return names
}
