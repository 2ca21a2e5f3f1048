// Package repos names the three repositories that a release publishes to, and the tags in them.
package repos

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Set is a package's repositories in one registry.
type Set struct{ Operator, Bundle, Catalog string }

// In returns the repositories under a registry, which is written HOST/NAMESPACE.
func In(namespace string, cfg *config.Config) Set {
	return Set{
		Operator: cfg.OperatorRepository(namespace),
		Bundle:   cfg.BundleRepository(namespace),
		Catalog:  cfg.CatalogRepository(namespace),
	}
}

// All lists the repositories.
func (s Set) All() []string { return []string{s.Operator, s.Bundle, s.Catalog} }

// OperatorTag names a version's operator image.
func (s Set) OperatorTag(v version.Version) string { return s.Operator + ":" + v.Tag() }

// BundleTag names a version's bundle image.
func (s Set) BundleTag(v version.Version) string { return s.Bundle + ":" + v.Tag() }

// Latest names the catalog that clusters follow. It is the only tag that ever moves.
func (s Set) Latest() string { return s.Catalog + ":latest" }

// Permanent names a catalog for good, because quay.io drops a digest as soon as no tag points to it.
// The head is the newest version that the catalog holds, or has withdrawn.
func (s Set) Permanent(head version.Version, digest string) string {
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
