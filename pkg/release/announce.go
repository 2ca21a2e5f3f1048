package release

import (
	"context"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/diff"
	"github.com/agones-operator/agones-olm/pkg/export"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// News is what people are told of one build.
type News struct {
	Version version.Version
	// Notes compare it with the build before it or, if there is none, say what it holds.
	Notes diff.Document
	// Assets go with the notes. A dry run has none, since they name images by digest.
	Assets fileset.Set
}

// News describes the builds that a run announces or, after a dry run, those that it would publish.
func (p *Project) News(ctx context.Context, s *Summary, origins Origins) ([]News, error) {
	builds := s.newsworthy()
	if len(builds) == 0 {
		return nil, nil
	}
	finder, err := p.sideFinder(ctx, origins.Registry)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(finder.published.Entries.Versions(), builds)

	return inTempDir(func(scratch string) ([]News, error) {
		if err := finder.borrow(ctx, builds, origins, scratch); err != nil {
			return nil, err
		}
		return stage.Map(ctx, stage.Workers(), builds, func(ctx context.Context, v version.Version) (News, error) {
			side, err := finder.side(ctx, v)
			if err != nil {
				return News{}, err
			}
			news := News{Version: v}
			news.Notes, err = finder.notes(ctx, side, all)
			if err == nil && !s.DryRun {
				news.Assets, err = p.assets(ctx, side, origins.Registry)
			}
			return news, err
		})
	})
}

func (s *Summary) newsworthy() []version.Version {
	var builds []version.Version
	if s.DryRun {
		for _, each := range s.Published {
			builds = append(builds, each.Version)
		}
		return builds
	}
	for _, each := range s.Announce {
		builds = append(builds, each.Version)
	}
	return builds
}

// notes compare a build with the newest stable one of all that comes before it.
func (f *sideFinder) notes(ctx context.Context, side diff.Side, all []version.Version) (diff.Document, error) {
	earlier := slices.DeleteFunc(slices.Clone(all), func(v version.Version) bool { return v.Pre != "" || v.Compare(side.Version) >= 0 })
	if len(earlier) == 0 {
		return diff.Describe(side), nil
	}
	before, err := f.side(ctx, slices.MaxFunc(earlier, version.Version.Compare))
	if err != nil {
		return diff.Document{}, err
	}
	return diff.Compare(before, side).Document(), nil
}

func (p *Project) assets(ctx context.Context, side diff.Side, namespace string) (fileset.Set, error) {
	manifests, err := install.OneFile(ctx, install.Request{
		Config: p.Config, Version: &side.Version, ExactBuild: true, Settings: install.Settings{Registry: namespace},
		Find: p.Available, Say: p.Progress.Say,
	})
	if err != nil {
		return nil, fmt.Errorf("the manifests of %s: %w", side.Version, err)
	}
	schema, err := export.KustomizeSchema(side.Bundle)
	return fileset.Set{"bundle.yaml": manifests, "kustomize-schema.json": schema}, err
}
