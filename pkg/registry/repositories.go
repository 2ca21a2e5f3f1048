package registry

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Repositories is a package's repositories in one registry. Work on a whole catalog has only the last.
type Repositories struct {
	Operator, Bundle, Catalog string
	// Tag is the catalog's tag that clusters follow. If it is empty, that is "latest".
	Tag string
}

const defaultTag = "latest"

// RepositoriesIn returns the repositories under a registry, which is written HOST/NAMESPACE.
func RepositoriesIn(namespace string, cfg *config.Config) Repositories {
	return Repositories{
		Operator: cfg.OperatorRepository(namespace),
		Bundle:   cfg.BundleRepository(namespace),
		Catalog:  cfg.CatalogRepository(namespace),
		Tag:      cfg.Repositories.CatalogTag,
	}
}

// All lists the repositories.
func (s Repositories) All() []string {
	return slices.DeleteFunc([]string{s.Operator, s.Bundle, s.Catalog}, func(name string) bool { return name == "" })
}

// OperatorTag names a version's operator image.
func (s Repositories) OperatorTag(v version.Version) string { return s.Operator + ":" + v.Tag() }

// BundleTag names a version's bundle image.
func (s Repositories) BundleTag(v version.Version) string { return s.Bundle + ":" + v.Tag() }

// Latest names the catalog that clusters follow. It is the only tag that ever moves.
func (s Repositories) Latest() string { return s.Catalog + ":" + s.tag() }

func (s Repositories) tag() string { return cmp.Or(s.Tag, defaultTag) }

// Permanent names a catalog for good, because quay.io drops a digest as soon as no tag points to it.
// The head is the newest version that the catalog holds, or has withdrawn. It is nil in a catalog of several packages.
// Each tag that clusters follow has permanent tags of its own.
func (s Repositories) Permanent(head *version.Version, digest string) string {
	_, hex, _ := strings.Cut(digest, ":")
	if head == nil || s.tag() != defaultTag {
		return fmt.Sprintf("%s:log_%s_%.12s", s.Catalog, s.tag(), hex)
	}
	return fmt.Sprintf("%s:%s-%.12s", s.Catalog, head.Tag(), hex)
}

var permanentTag = regexp.MustCompile(`^(.+)([-_])([0-9a-f]{12})$`)

// ParsePermanent returns the head that a permanent tag names, if it names one, and the start of its digest.
// That is empty for any other tag.
func (s Repositories) ParsePermanent(tag string) (head version.Version, id string) {
	match := permanentTag.FindStringSubmatch(tag)
	if match == nil {
		return version.Version{}, ""
	}
	if match[1]+match[2] == "log_"+s.tag()+"_" {
		return version.Version{}, match[3]
	}
	if head, isVersion := VersionOf(match[1]); isVersion && match[2] == "-" && s.tag() == defaultTag {
		return head, match[3]
	}
	return version.Version{}, ""
}

// VersionOf returns the version that an operator's or a bundle's tag names. It reports false for any other tag.
func VersionOf(tag string) (version.Version, bool) {
	v, err := version.Parse(tag)
	return v, err == nil && v.Tag() == tag
}
