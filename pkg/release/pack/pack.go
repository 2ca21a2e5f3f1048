// Package pack turns sources into images. They stay on this machine.
package pack

import (
	"time"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/release/repos"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Image is an operator's or a bundle's image.
type Image struct {
	// Tag is the reference that it is published under.
	Tag string
	// Reference is what others name it by: its digest or, in a dry run, its tag.
	Reference string
	// Artifact is nil where there is nothing to upload: the registry has the image, or the run is dry.
	Artifact oci.Artifact
	// Platforms are those of an operator.
	Platforms []oci.Platform
}

// Packer makes a version's two images. The operator comes first, because the bundle names it.
type Packer interface {
	Operator(*source.Source) (Image, error)
	Bundle(*source.Source) (Image, error)
}

// Names is the Packer of a dry run. It only says what the images would be called.
type Names struct{ Repos repos.Set }

// Operator names the operator's image.
func (n Names) Operator(s *source.Source) (Image, error) {
	tag := n.Repos.OperatorTag(s.Version)
	return Image{Tag: tag, Reference: tag}, nil
}

// Bundle names the bundle's image.
func (n Names) Bundle(s *source.Source) (Image, error) {
	tag := n.Repos.BundleTag(s.Version)
	return Image{Tag: tag, Reference: tag}, nil
}

// Images is the Packer of a real run.
type Images struct {
	Repos  repos.Set
	Layers oci.Packer
	// OperatorBases may take minutes, so it is not called until an operator is packed.
	OperatorBases func() ([]oci.Base, error)
}

// Operator adds the adapted chart to the runtime.
func (i Images) Operator(s *source.Source) (Image, error) {
	bases, err := i.OperatorBases()
	if err != nil {
		return Image{}, stage.Fatal(err)
	}
	files, err := operator.Files(s.Chart, s.Config)
	if err != nil {
		return Image{}, err
	}

	artifact, err := i.Layers.Operator(bases, files, About(s.Config, "operator", s.Version, s.Date))
	if err != nil {
		return Image{}, stage.Fatal(err)
	}

	packed, err := byDigest(i.Repos.OperatorTag(s.Version), artifact)
	for _, base := range bases {
		packed.Platforms = append(packed.Platforms, base.Platform)
	}
	return packed, err
}

// Bundle packs the bundle's files.
func (i Images) Bundle(s *source.Source) (Image, error) {
	labels, err := bundle.Labels(s.Bundle.Files)
	if err != nil {
		return Image{}, err
	}

	artifact, err := i.Layers.Bundle(s.Bundle.Files, labels, About(s.Config, "bundle", s.Version, s.Date))
	if err != nil {
		return Image{}, stage.Fatal(err)
	}
	return byDigest(i.Repos.BundleTag(s.Version), artifact)
}

func byDigest(tag string, artifact oci.Artifact) (Image, error) {
	digest, err := artifact.Digest()
	if err != nil {
		return Image{}, err
	}
	return Image{Tag: tag, Reference: imageref.Pin(tag, digest.String()), Artifact: artifact}, nil
}

// About is what an image says of itself. The kind is operator, bundle or catalog.
func About(cfg *config.Config, kind string, v version.Version, created time.Time) oci.About {
	return oci.About{
		Title:       cfg.CSV.DisplayName + " " + kind,
		Description: cfg.CSV.Summary,
		Version:     v.String(),
		Source:      cfg.CSV.Repository,
		Vendor:      cfg.CSV.Provider,
		License:     cfg.CSV.License,
		Created:     created,
	}
}
