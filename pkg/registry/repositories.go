package registry

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Repositories is a package's repositories in one registry.
type Repositories struct{ Operator, Bundle, Catalog string }

// RepositoriesIn returns the repositories under a registry, which is written HOST/NAMESPACE.
func RepositoriesIn(namespace string, cfg *config.Config) Repositories {
	return Repositories{
		Operator: cfg.OperatorRepository(namespace),
		Bundle:   cfg.BundleRepository(namespace),
		Catalog:  cfg.CatalogRepository(namespace),
	}
}

// All lists the repositories.
func (s Repositories) All() []string { return []string{s.Operator, s.Bundle, s.Catalog} }

// OperatorTag names a version's operator image.
func (s Repositories) OperatorTag(v version.Version) string { return s.Operator + ":" + v.Tag() }

// BundleTag names a version's bundle image.
func (s Repositories) BundleTag(v version.Version) string { return s.Bundle + ":" + v.Tag() }

// Latest names the catalog that clusters follow. It is the only tag that ever moves.
func (s Repositories) Latest() string { return s.Catalog + ":latest" }

// Permanent names a catalog for good, because quay.io drops a digest as soon as no tag points to it.
// The head is the newest version that the catalog holds, or has withdrawn.
func (s Repositories) Permanent(head version.Version, digest string) string {
	_, hex, _ := strings.Cut(digest, ":")
	return fmt.Sprintf("%s:%s-%.12s", s.Catalog, head.Tag(), hex)
}

var permanentTag = regexp.MustCompile(`^(.+)-[0-9a-f]{12}$`)

// HeadOf returns the head that a permanent tag names. It reports false for any other tag.
func HeadOf(tag string) (version.Version, bool) {
	match := permanentTag.FindStringSubmatch(tag)
	if match == nil {
		return version.Version{}, false
	}
	return VersionOf(match[1])
}

// VersionOf returns the version that an operator's or a bundle's tag names. It reports false for any other tag.
func VersionOf(tag string) (version.Version, bool) {
	v, err := version.Parse(tag)
	return v, err == nil && v.Tag() == tag
}
