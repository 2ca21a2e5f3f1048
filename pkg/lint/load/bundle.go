package load

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

// The folders of a bundle.
const (
	ManifestsDir = "manifests"
	MetadataDir  = "metadata"
)

// Field paths of a CSV.
const (
	DeploymentsPath = "spec.install.spec.deployments"
	OwnedPath       = "spec.customresourcedefinitions.owned"
)

// Source says where a bundle was found.
type Source struct {
	// Name starts the name of each file in findings.
	Name string
	// Folder is the real name of the bundle's own folder, which Name may hide behind "." or "..". An image has none.
	Folder string
	// Labels are the image's. They are nil for a folder.
	Labels map[string]string
	// Operator is the operator's folder of a community repository that the bundle is in, if it is in one.
	Operator *OperatorFolder
}

// Bundle is a registry+v1 bundle, parsed once for all rules.
type Bundle struct {
	Source
	Manifests, MetadataFiles []*File
	// CSV is the ClusterServiceVersion, or nil if the bundle has none that can be read. CSVFile holds it.
	CSV     *v1alpha1.ClusterServiceVersion
	CSVFile *File
	CRDs    []*CRD
	Metadata
	// ReleaseConfig is nil if the bundle has none.
	ReleaseConfig *Settings[ReleaseConfig]
	// Unreadable lists the faults at which operator-sdk and scorecard give up before they check anything.
	Unreadable []finding.Finding

	// Several rules need these, so each is worked out once, when it is first asked for.
	Examples   func() ([]Example, error)
	PackedSize func() PackedSize
}

// Origin is the start of the CSV, or else the bundle's folder.
func (b *Bundle) Origin() finding.Place {
	if b.CSVFile != nil {
		return b.CSVFile.At("")
	}
	return finding.In(b.Name)
}

// Usable reports whether the CSV was read.
func (b *Bundle) Usable() bool { return b.CSV != nil }

// MayHideObjects reports whether an object that seems to be missing could be in a file that was not read.
func (b *Bundle) MayHideObjects() bool {
	return slices.ContainsFunc(b.Unreadable, func(f finding.Finding) bool { return f.Impact != finding.Advice })
}

// At finds a field of the CSV.
func (b *Bundle) At(format string, args ...any) finding.Place { return b.CSVFile.At(format, args...) }

// Files returns the files of both folders.
func (b *Bundle) Files() []*File { return slices.Concat(b.Manifests, b.MetadataFiles) }

// Objects returns the manifests that hold an object.
func (b *Bundle) Objects() []*File {
	return slices.DeleteFunc(slices.Clone(b.Manifests), func(f *File) bool { return f.Object == nil })
}

// Object returns the manifest of that kind and name, or nil.
func (b *Bundle) Object(kind, name string) *File {
	for _, f := range b.Objects() {
		if f.Object.GetKind() == kind && f.Object.GetName() == name {
			return f
		}
	}
	return nil
}

// CRD returns the CRD of that name, or nil.
func (b *Bundle) CRD(name string) *CRD {
	for _, c := range b.CRDs {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Deployments returns the list at DeploymentsPath.
func (b *Bundle) Deployments() []v1alpha1.StrategyDeploymentSpec {
	return b.CSV.Spec.InstallStrategy.StrategySpec.DeploymentSpecs
}

// Owned returns the list at OwnedPath.
func (b *Bundle) Owned() []v1alpha1.CRDDescription {
	return b.CSV.Spec.CustomResourceDefinitions.Owned
}
