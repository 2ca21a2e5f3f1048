package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// BundleSource is a bundle's folder, or else its image.
type BundleSource struct{ Folder, Image string }

// Placing says where bundles go.
type Placing struct {
	// Channels may be empty for "add", which then goes by each bundle's annotations.
	Channels []string
	// DefaultChannel, if there is one, becomes the package's.
	DefaultChannel string
}

// AddRequest is what "add" takes.
type AddRequest struct {
	Bundles []BundleSource
	Placing
	// BundleObjects writes olm.bundle.object, which a package gets in any case if its newest bundle has it.
	BundleObjects bool
}

// Add puts bundles into the catalog, all of them or none. It pushes those that are folders.
func (c *Catalog) Add(ctx context.Context, request AddRequest, options EditOptions) (*Editing, error) {
	source := &bundles{Catalog: c, skip: options.Skip}
	report := newEditing(options.DryRun)
	advice, err := inTempDir(func(dir string) (int, error) {
		wanted, advice, err := source.load(ctx, request.Bundles, cmp.Or(options.Registry, c.Address.Namespace), oci.Packer{Dir: dir})
		if err != nil {
			return 0, err
		}

		var pushed []anyBundle
		report, err = c.edit(ctx, options, source.puller(ctx), func(d *draft) (err error) {
			pushed, err = source.addAll(ctx, d, wanted, request)
			return err
		})
		if err == nil && !options.DryRun {
			c.tagVersions(ctx, pushed, report)
		}
		return advice, err
	})

	if advice > 0 && report.changesAny() {
		report.note(`"agones-olm validate" has advice that blocks nothing: %s.`, text.Count(advice, "finding"))
	}
	return report, err
}

// load refuses a bundle that OLM could not install. It returns them oldest first, and counts the other findings.
func (s *bundles) load(ctx context.Context, sources []BundleSource, namespace string, layers oci.Packer) ([]anyBundle, int, error) {
	checker, err := lint.New(lint.Options{Skip: s.skip})
	if err != nil {
		return nil, 0, err
	}
	wanted, err := stage.Map(ctx, pulls, sources, func(ctx context.Context, source BundleSource) (anyBundle, error) {
		if source.Folder == "" {
			return s.files(ctx, source.Image)
		}
		files, err := fileset.ReadWithin(source.Folder, maxBundle, load.ManifestsDir, load.MetadataDir, "tests/scorecard")
		return anyBundle{name: filepath.ToSlash(source.Folder), files: files}, err
	})
	if err != nil {
		return nil, 0, err
	}

	var targets []load.Target
	for _, b := range wanted {
		if len(b.files.Sub(load.ManifestsDir)) == 0 {
			return nil, 0, fmt.Errorf("%s is no bundle, since it has no files in %s/", b.name, load.ManifestsDir)
		}
		targets = append(targets, b.target())
	}
	found, err := checker.Targets(ctx, targets)
	if err := cmp.Or(err, blockedBy(found.Findings, "nothing was added, because OLM could not install that")); err != nil {
		return nil, 0, err
	}

	wanted, err = stage.Map(ctx, stage.Workers(), wanted, func(_ context.Context, b anyBundle) (anyBundle, error) {
		if err := b.prepare(namespace, layers); err != nil {
			return anyBundle{}, fmt.Errorf("%s: %w", b.name, err)
		}
		s.remember(b)
		return b, nil
	})
	if err != nil {
		return nil, 0, err
	}
	slices.SortStableFunc(wanted, func(a, b anyBundle) int { return a.Entry.Compare(b.Entry) })
	return wanted, found.Verdict().Advice, nil
}

// prepare renders a bundle, and packs one that has no image.
func (b *anyBundle) prepare(namespace string, layers oci.Packer) (err error) {
	b.Rendered, err = fbc.Render(b.files)
	if err != nil || b.image != "" {
		return err
	}
	if namespace == "" {
		return errors.New("a catalog names each bundle by its image, so give --registry, where the folder is to be pushed")
	}
	repository, err := config.ParseImage(namespace + "/" + b.Package + "-bundle")
	if err != nil {
		return err
	}

	b.artifact, err = layers.Bundle(b.files, b.Labels, oci.About{Version: b.Entry.Label(), Created: time.Unix(0, 0)})
	if err != nil {
		return err
	}
	digest, err := b.artifact.Digest()
	b.image = imageref.Pin(repository, digest.String())
	return err
}

// addAll returns the bundles whose images the run pushes.
func (s *bundles) addAll(ctx context.Context, d *draft, wanted []anyBundle, request AddRequest) ([]anyBundle, error) {
	byPackage := map[string][]anyBundle{}
	for _, b := range wanted {
		byPackage[b.Package] = append(byPackage[b.Package], b)
	}

	toPush := map[string]anyBundle{}
	for _, name := range slices.Sorted(maps.Keys(byPackage)) {
		var names []string
		err := d.Edit(name, func(p *fbc.Package) error {
			for _, b := range byPackage[name] {
				if err := s.addOne(ctx, p, b, request); err != nil {
					return err
				}
				if listed, _ := p.Bundle(b.Entry.Name); b.artifact != nil && listed.Image == b.image {
					toPush[b.image] = b
				}
				names = append(names, b.Entry.Name)
			}
			return s.finish(ctx, d, p, names, request.DefaultChannel)
		})
		if err != nil {
			return nil, err
		}
	}

	pushed := slices.SortedFunc(maps.Values(toPush), func(a, b anyBundle) int { return cmp.Compare(a.image, b.image) })
	for _, b := range pushed {
		d.repositories = slices.Compact(append(d.repositories, imageref.Repository(b.image)))
		d.send = func(pusher publish.Pusher) error { return pushBundles(ctx, pusher, pushed) }
	}
	return pushed, nil
}

func (s *bundles) addOne(ctx context.Context, p *fbc.Package, b anyBundle, request AddRequest) error {
	if listed, known := p.Bundle(b.Entry.Name); known && imageref.Digest(listed.Image) != imageref.Digest(b.image) {
		theirs, err := s.files(ctx, s.locate(p, listed.Image))
		if err != nil {
			return fmt.Errorf("the catalog has a %s already, which cannot be compared with this one: %w", b.Entry.Name, err)
		}
		if !b.hasContentOf(theirs) {
			return fmt.Errorf("the catalog has a %s with other content, in %s. Clusters that run it would never get the change, so give this one a new version",
				b.Entry.Name, listed.Image)
		}
	}

	channels := request.Channels
	if len(channels) == 0 {
		channels = b.Channels
	}
	return p.Add(b.Rendered, b.image, channels, request.BundleObjects)
}

// finish checks a changed package, and reports on the bundles that were named.
func (s *bundles) finish(ctx context.Context, d *draft, p *fbc.Package, names []string, defaultChannel string) error {
	if defaultChannel != "" {
		if _, err := p.Channel(defaultChannel); err != nil {
			return err
		}
		p.DefaultChannel = defaultChannel
	}
	if p.Exists() && p.DefaultChannel != p.Before.DefaultChannel {
		d.report.note("The default channel of %s is now %s, and no longer %s.", p.Name, p.DefaultChannel, p.Before.DefaultChannel)
	}
	for _, name := range names {
		d.report.describe(p, name)
	}
	if p.Template != "" && !d.Renders(p.Name) {
		d.report.note("Only the template %s has %s here, so render it with opm.", p.Template, p.Name)
	}
	return s.checkUpgrades(ctx, p, d.report)
}

func (b anyBundle) versionTag() string {
	return imageref.Repository(b.image) + ":v" + strings.ReplaceAll(b.Entry.Label(), "+", "_")
}

// pushBundles tags each image with its digest, so that no two runs can want one tag for different images.
func pushBundles(ctx context.Context, pusher publish.Pusher, all []anyBundle) error {
	_, err := stage.Map(ctx, pulls, all, func(ctx context.Context, b anyBundle) (struct{}, error) {
		tag := b.versionTag() + "-" + catalog.ID(imageref.Digest(b.image))
		listed := catalog.Image{Kind: catalog.BundleKind, Reference: b.image, Tag: tag, Identities: []string{b.versionTag(), tag}}
		return struct{}{}, pusher.PushImage(ctx, listed, b.artifact)
	})
	return err
}

// tagVersions comes last, when the catalog has settled which image has the name. Nothing depends on those tags.
func (c *Catalog) tagVersions(ctx context.Context, pushed []anyBundle, report *Editing) {
	for _, b := range pushed {
		if err := c.Registry.Create(ctx, b.versionTag(), b.artifact); err != nil {
			report.warn("The catalog names %s by its digest, and it did not get its version's tag: %v", b.Entry.Name, err)
		}
	}
}
