package publish

import (
	"path"
	"time"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Packed is an operator's or a bundle's image.
type Packed struct {
	// Tag is the reference that it is published under.
	Tag string
	// Reference is by digest.
	Reference string
	Artifact  oci.Artifact
	// Platforms are those of an operator.
	Platforms []oci.Platform
}

// Packer makes a version's two images, which stay on this machine. The operator comes first, because the bundle names it.
type Packer struct {
	Repos  registry.Repositories
	Layers oci.Packer
	// OperatorBases may take minutes, so it is not called until an operator is packed.
	// A dry run leaves the controller out, unless the digest must be exact.
	OperatorBases func(exact bool) ([]oci.Base, error)
}

// Operator adds the adapted chart to the controller.
func (p Packer) Operator(s *project.Source, exact bool) (Packed, error) {
	tag := p.Repos.OperatorTag(s.Version)
	bases, err := p.OperatorBases(exact)
	if err != nil {
		return Packed{}, stage.Fatal(err)
	}
	artifact, err := p.Layers.Operator(bases, operator.Files(s.Chart), about(s.Config, catalog.OperatorKind, s.Version, s.Date))
	if err != nil {
		return Packed{}, stage.Fatal(err)
	}

	packed, err := byDigest(tag, artifact)
	for _, base := range bases {
		packed.Platforms = append(packed.Platforms, base.Platform)
	}
	return packed, err
}

// Bundle packs the bundle's files.
func (p Packer) Bundle(s *project.Source) (Packed, error) {
	tag := p.Repos.BundleTag(s.Version)
	labels, err := bundle.Labels(s.Bundle.Files)
	if err != nil {
		return Packed{}, err
	}

	artifact, err := p.Layers.Bundle(s.Bundle.Files, labels, about(s.Config, catalog.BundleKind, s.Version, s.Date))
	if err != nil {
		return Packed{}, stage.Fatal(err)
	}
	return byDigest(tag, artifact)
}

func byDigest(tag string, artifact oci.Artifact) (Packed, error) {
	digest, err := artifact.Digest()
	if err != nil {
		return Packed{}, err
	}
	return Packed{Tag: tag, Reference: imageref.Pin(tag, digest.String()), Artifact: artifact}, nil
}

// about is what an image says of itself.
func about(cfg *config.Config, kind catalog.Kind, v version.Version, created time.Time) oci.About {
	described := oci.About{
		Title:       cfg.CSV.DisplayName + " " + string(kind),
		Description: cfg.CSV.Summary,
		Version:     v.String(),
		Source:      cfg.CSV.Repository,
		Vendor:      cfg.CSV.Provider,
		License:     cfg.CSV.License,
		Created:     created,
		Labels:      cfg.Publish.Labels,
	}

	// The name leaves the namespace out, so that an image has one digest wherever it is published.
	repositories := map[catalog.Kind]string{
		catalog.OperatorKind: cfg.OperatorRepository(""), catalog.BundleKind: cfg.BundleRepository(""), catalog.CatalogKind: cfg.CatalogRepository(""),
	}
	maintainer := cfg.CSV.Provider
	if named := cfg.CSV.Maintainers; len(named) > 0 {
		maintainer = named[0].Name + " <" + named[0].Email + ">"
	}
	return described.ForPreflight(path.Base(repositories[kind]), maintainer)
}
