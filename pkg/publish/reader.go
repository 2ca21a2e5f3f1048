package publish

import (
	"context"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Reader reads a catalog, and the repositories of one chart's package in it.
type Reader struct {
	Client registry.Store
	Repos  registry.Repositories
	// Package is empty for work on other packages, which are then all in the catalog's Rest.
	Package string
	// Joins lets the package join a catalog that has only others.
	Joins bool
}

// ReaderFor returns the Reader of a config's package. A config that names its catalog may share it.
func ReaderFor(cfg *config.Config, namespace string, from registry.Store) Reader {
	return Reader{Client: from, Repos: registry.RepositoriesIn(namespace, cfg), Package: cfg.Package, Joins: cfg.Repositories.Catalog != ""}
}

// Pulled is what this tool put into an image.
type Pulled struct {
	// Reference is by digest.
	Reference string
	Files     fileset.Set
}

// Pull reads an image's own files, and leaves its base in the registry.
func (r Reader) Pull(ctx context.Context, reference string) (Pulled, error) {
	var pulled Pulled
	err := r.Client.Read(ctx, reference, func(artifact oci.Artifact) error {
		digest, err := artifact.Digest()
		if err != nil {
			return err
		}
		pulled.Reference = imageref.Pin(reference, digest.String())
		pulled.Files, err = oci.OwnFiles(artifact)
		return err
	})
	return pulled, err
}

// Bundle pulls an entry's bundle. It asks this registry, even where the entry was copied from another.
func (r Reader) Bundle(ctx context.Context, entry catalog.Entry) (Pulled, error) {
	return r.Pull(ctx, imageref.Pin(r.Repos.Bundle, imageref.Digest(entry.Image())))
}

// Operator pulls an entry's operator, in the same way.
func (r Reader) Operator(ctx context.Context, entry catalog.Entry) (Pulled, error) {
	return r.Pull(ctx, imageref.Pin(r.Repos.Operator, imageref.Digest(entry.RelatedImage(r.Package))))
}

// Tags are the versions that each repository has a tag for, in the catalog or not.
type Tags struct {
	Operator, Bundle map[version.Version]bool
	claims           []claimTag
}

// Tags lists the operators and the bundles.
func (r Reader) Tags(ctx context.Context) (Tags, error) {
	operators, _, err := r.tagsIn(ctx, r.Repos.Operator)
	if err != nil {
		return Tags{}, err
	}
	bundles, claims, err := r.tagsIn(ctx, r.Repos.Bundle)
	if err != nil {
		return Tags{}, err
	}
	return Tags{Operator: operators, Bundle: bundles, claims: claims}, nil
}

func (r Reader) tagsIn(ctx context.Context, repository string) (map[version.Version]bool, []claimTag, error) {
	tags, err := r.Client.Tags(ctx, repository)
	if err != nil {
		return nil, nil, err
	}

	versions := map[version.Version]bool{}
	var claims []claimTag
	for _, tag := range tags {
		if v, isVersion := registry.VersionOf(tag); isVersion {
			versions[v] = true
		} else if claimed, isClaim := parseClaimTag(tag); isClaim {
			claims = append(claims, claimed)
		}
	}
	return versions, claims, nil
}
