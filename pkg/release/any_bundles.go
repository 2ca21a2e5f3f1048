package release

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// maxBundle is the limit on a bundle's files together.
const maxBundle = 64 << 20

// pulls is how many images are fetched at once.
const pulls = 8

// anyBundle is a bundle from anywhere.
type anyBundle struct {
	*fbc.Rendered
	// name is the folder or the image that it was read from.
	name  string
	files fileset.Set
	// image is by digest. artifact is nil unless it is still to be pushed.
	image    string
	artifact oci.Artifact
}

// hasContentOf overlooks the line ends and byte-order marks of a checkout on Windows.
func (b anyBundle) hasContentOf(other anyBundle) bool {
	plain := func(data []byte) []byte { return bytes.ReplaceAll(yamldoc.UTF8(data), []byte("\r\n"), []byte("\n")) }
	isSame := func(dir string) bool {
		return maps.EqualFunc(b.files.Sub(dir), other.files.Sub(dir), func(x, y []byte) bool { return bytes.Equal(plain(x), plain(y)) })
	}
	return isSame(load.ManifestsDir) && isSame(load.MetadataDir)
}

func (b anyBundle) target() load.Target {
	return load.BundleTarget{Name: b.name, Read: func(cache *load.Cache) *load.Bundle {
		return load.ReadBundle(load.Source{Name: b.name, Folder: path.Base(b.name)}, b.files.FS(), cache)
	}}
}

// bundles reads the bundles that a run needs, each once, and checks the upgrades between them.
type bundles struct {
	*Catalog
	skip []string
	read memo.Once[string, anyBundle]
}

// files returns a bundle's image without rendering it.
func (s *bundles) files(ctx context.Context, reference string) (anyBundle, error) {
	return s.read.Do(reference, func() (anyBundle, error) {
		b := anyBundle{name: reference}
		err := s.Registry.Read(ctx, reference, func(artifact oci.Artifact) error {
			digest, err := artifact.Digest()
			if err != nil {
				return err
			}
			b.image = imageref.Pin(reference, digest.String())
			b.files, err = oci.FilesIn(artifact, maxBundle, load.ManifestsDir, load.MetadataDir)
			return err
		})
		return b, err
	})
}

// remember spares the pull of a bundle that is at hand, and may not be pushed yet.
func (s *bundles) remember(b anyBundle) {
	_, _ = s.read.Do(b.image, func() (anyBundle, error) { return b, nil }) // it cannot fail
}

// puller serves a template, which names its bundles only by image.
func (s *bundles) puller(ctx context.Context) fbc.Pull {
	return func(images []string) ([]fileset.Set, error) {
		return stage.Map(ctx, pulls, images, func(ctx context.Context, image string) (fileset.Set, error) {
			b, err := s.files(ctx, image)
			return b.files, err
		})
	}
}

// edgeRule finds the upgrades that a cluster would refuse.
const edgeRule = "edge-accepted"

// checkUpgrades refuses a change that strands a cluster, or leads it to an upgrade that would fail.
func (s *bundles) checkUpgrades(ctx context.Context, p *fbc.Package, report *Editing) error {
	if err := p.KeepsPaths(p.Before); err != nil {
		return err
	}
	if slices.Contains(s.skip, edgeRule) {
		return nil
	}

	for _, upgrade := range p.UpgradesSince(p.Before) {
		from, isOffered := p.Bundle(upgrade.From.Name)
		to, _ := p.Bundle(upgrade.To.Name)
		if !isOffered {
			continue // a withdrawal must not wait for a way out of the faulty bundle
		}

		ends, err := stage.Map(ctx, pulls, []fbc.Bundle{from, to}, func(ctx context.Context, b fbc.Bundle) (load.Target, error) {
			pulled, err := s.files(ctx, s.locate(p, b.Image))
			return pulled.target(), err
		})
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			report.warn("The upgrade from %s to %s is not checked: %v", from.Name, to.Name, err)
		default:
			if err := checkUpgrade(ctx, p, from, to, ends); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkUpgrade(ctx context.Context, p *fbc.Package, from, to fbc.Bundle, ends []load.Target) error {
	alone, err := p.Upgrade(from, to)
	if err != nil {
		return err
	}
	checker, err := lint.New(lint.Options{Select: []string{edgeRule}})
	if err != nil {
		return err
	}
	found, err := checker.Targets(ctx, append(ends, load.CatalogTarget{Name: p.Name, Read: func() *load.Catalog { return load.ReadCatalog(p.Name, alone.FS()) }}))
	if err != nil {
		return err
	}

	refusals := slices.DeleteFunc(found.Findings, func(f finding.Finding) bool { return f.Rule != edgeRule })
	return blockedBy(refusals, fmt.Sprintf("the upgrade from %s to %s would fail", from.Name, to.Name))
}

// blockedBy lists the findings that stop an install or an upgrade, if there are any.
func blockedBy(findings []finding.Finding, consequence string) error {
	var lines []string
	for _, f := range findings {
		if finding.Blocks(f) {
			lines = append(lines, fmt.Sprintf("  %s: %s [%s]\n    %s", finding.PlaceOf(f).Printable(), text.Line(f.Message), f.Rule, text.Line(f.Remedy)))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("%s:\n%s", consequence, strings.Join(lines, "\n"))
}

// locate returns where a package's image is: beside a mirror, or else where the catalog names it.
func (c *Catalog) locate(p *fbc.Package, image string) string {
	if p.Mirrored {
		return mirror.CopyIn(c.Address.Namespace, image).Reference
	}
	return image
}
