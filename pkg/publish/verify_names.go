package publish

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/project"
)

const renamed = "%s is published, and a repository keeps its name: set repositories.%s to %s in the config"

// CheckNames refuses a config that has other names for the repositories than their published catalog has.
func (r Reader) CheckNames(published catalog.State) error {
	if len(published.Entries) == 0 {
		return nil
	}

	head := published.Entries[published.Head()]
	for _, each := range []struct{ key, image, configured string }{
		{"operator", head.RelatedImage(r.Package), r.Repos.Operator},
		{"bundle", head.Image(), r.Repos.Bundle},
	} {
		repository := imageref.Repository(each.image)
		if path.Base(repository) != path.Base(each.configured) {
			return fmt.Errorf(renamed, repository, each.key, path.Base(repository))
		}
	}
	return nil
}

// CheckOnlyCatalog refuses to start a second catalog of the same images, which would know nothing of the first one's withdrawals.
func (r Reader) CheckOnlyCatalog(ctx context.Context, cfg *config.Config) error {
	name := cfg.DefaultRepositories().Catalog
	usual := r
	usual.Repos.Catalog, usual.Repos.Tag = path.Join(path.Dir(r.Repos.Catalog), name), ""
	if usual.Repos.Latest() == r.Repos.Latest() {
		return nil
	}

	// Some registries deny a repository that does not exist, so no failure here says anything.
	first, err := usual.Served(ctx)
	switch isPublished := err == nil && r.CheckNames(first.State) == nil; {
	case !isPublished:
		return nil
	case usual.Repos.Catalog == r.Repos.Catalog:
		return fmt.Errorf("%s is published, and a catalog keeps its tag: take repositories.catalogTag out of the config", usual.Repos.Latest())
	}
	return fmt.Errorf(renamed, usual.Repos.Catalog, "catalog", name)
}

// checkApart refuses to publish into a repository that the chart takes an image from. One that has published
// builds already keeps its name, and then only the version's own tag must be free.
func (b Builder) checkApart(s *project.Source) error {
	repos, operands := b.Packer.Repos, s.Analysis.Images()
	isPublished := len(b.Leftovers.tags.Bundle) > 0

	for _, each := range []struct{ key, tag string }{
		{"operator", repos.OperatorTag(s.Version)},
		{"bundle", repos.BundleTag(s.Version)},
		{"catalog", repos.Latest()},
	} {
		shared := slices.IndexFunc(operands, func(operand string) bool { return imageref.Repository(operand) == imageref.Repository(each.tag) })
		switch {
		case shared >= 0 && !isPublished:
			return fmt.Errorf("the chart runs %s, and the %s would be published in that repository: set repositories.%[2]s in the config to another name",
				operands[shared], each.key)
		case slices.Contains(operands, each.tag):
			return fmt.Errorf("the chart runs %s, which is also the tag of the %s: move that image with images.mirrors in the config, or release to another namespace",
				each.tag, each.key)
		}
	}
	return nil
}
