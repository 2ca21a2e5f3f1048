package mirror

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Operands says where a place keeps the images that a catalog's charts run.
//
// A copy lies under the image's whole name, as NAMESPACE/HOST/PATH, so that no two share a place. A mirror may also
// have one as NAMESPACE/PATH. Its nodes look there, so that repository stays in use while it stands for one image alone.
type Operands struct {
	namespace string
	// found has the repository of each upstream repository's copies, where there are any.
	found map[string]string
	// Copied says that the place has copies from every upstream repository.
	Copied bool
	// Expected says that clusters take the operands from the place, which is so for any plain mirror.
	Expected bool
}

// FindOperands looks for the operands of a place's own entries. Those of the coming entries are about to join them.
func FindOperands(ctx context.Context, place publish.Reader, entries, coming catalog.Entries) (Operands, error) {
	o := Operands{namespace: path.Dir(place.Repos.Catalog), found: map[string]string{}}

	// users has all that would lie in each repository without a host.
	users := map[string][]string{}
	for _, own := range place.Repos.All() {
		users[own] = []string{own}
	}
	for repository := range o.byRepository(slices.Concat(place.Operands(entries), place.Operands(coming))) {
		users[o.withoutHost(repository)] = append(users[o.withoutHost(repository)], repository)
	}

	wanted := o.byRepository(place.Operands(entries))
	repositories := slices.Sorted(maps.Keys(wanted))
	found, err := stage.Map(ctx, workers, repositories, func(ctx context.Context, repository string) (string, error) {
		candidates := []string{withHost(o.namespace, repository)}
		if short := o.withoutHost(repository); len(users[short]) == 1 {
			candidates = append(candidates, short)
		}
		return firstWithAny(ctx, place.Client, candidates, wanted[repository])
	})
	if err != nil {
		return Operands{}, err
	}

	for i, repository := range repositories {
		if found[i] != "" {
			o.found[repository] = found[i]
		}
	}
	o.Copied = len(found) > 0 && !slices.Contains(found, "")
	isMirror := func(v version.Version) bool { return imageref.Repository(entries[v].Image()) != place.Repos.Bundle }
	o.Expected = o.Copied || slices.ContainsFunc(entries.Versions(), isMirror)
	return o, nil
}

// byRepository leaves out the operands that lie in the place itself.
func (o Operands) byRepository(operands []string) map[string][]string {
	grouped := map[string][]string{}
	for _, operand := range operands {
		if !o.isOwn(operand) {
			grouped[imageref.Repository(operand)] = append(grouped[imageref.Repository(operand)], operand)
		}
	}
	return grouped
}

func (o Operands) isOwn(operand string) bool { return strings.HasPrefix(operand, o.namespace+"/") }

// firstWithAny returns the first of the repositories that has a copy of any of the operands, or nothing.
func firstWithAny(ctx context.Context, store registry.Store, repositories, operands []string) (string, error) {
	for _, repository := range repositories {
		tags, err := store.Tags(ctx, repository)
		// quay.io denies a repository that does not exist.
		if err != nil && !errors.Is(err, registry.ErrDenied) {
			return "", err
		}
		if slices.ContainsFunc(operands, func(operand string) bool { return slices.Contains(tags, tagOfCopy(operand)) }) {
			return repository, nil
		}
	}
	return "", nil
}

// Copy returns an operand as the place has it, or is to have it.
func (o Operands) Copy(operand string) catalog.Image {
	copied := Upstream(operand)
	if o.isOwn(operand) {
		return copied
	}

	repository, found := o.found[imageref.Repository(operand)]
	if !found {
		repository = withHost(o.namespace, imageref.Repository(operand))
	}
	copied.Tag = repository + ":" + tagOfCopy(operand)
	copied.Reference = copied.Tag
	if imageref.Pinned(operand) {
		copied.Reference = imageref.Pin(repository, imageref.Digest(operand))
	}
	return copied
}

// Upstream returns an operand where the catalog names it.
func Upstream(operand string) catalog.Image {
	return catalog.Image{Kind: catalog.OperandKind, Reference: operand, Tag: operand, Identities: []string{operand}}
}

func tagOfCopy(operand string) string {
	if !imageref.Pinned(operand) {
		return imageref.Tag(operand)
	}
	// The tag sha256-HEX is taken by the image's referrers.
	_, hex, _ := strings.Cut(imageref.Digest(operand), ":")
	return "pinned-" + hex
}

// hostInPath spells a host with what a repository's name may hold. No host's name has an underscore of its own.
var hostInPath = strings.NewReplacer(":", "_", "[", "ipv6_", "]", "_ipv6")

func withHost(namespace, repository string) string {
	host, below, _ := strings.Cut(repository, "/")
	host = strings.Replace(strings.ToLower(host), "::", "x:x", 1)
	return path.Join(namespace, hostInPath.Replace(host), below)
}

func (o Operands) withoutHost(repository string) string {
	_, below, _ := strings.Cut(repository, "/")
	return path.Join(o.namespace, below)
}
