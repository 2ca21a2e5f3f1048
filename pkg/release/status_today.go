package release

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// The differences that no fingerprint shows, because they come from outside the tool and the config.
const (
	movedBase = "base image"
	otherGo   = "Go"
	// notCompared stands for the differences of a build that cannot be generated here.
	notCompared = "unknown"
)

// comparison says what a rebuild would change. What could not be found out is only a warning.
type comparison struct {
	builds   map[version.Version][]string
	catalog  []string
	warnings []string
}

// compareWithToday looks at the newest build of each version.
func (p *Project) compareWithToday(ctx context.Context, reader publish.Reader, found publish.Catalog, builds []BuildStatus, request StatusRequest) (comparison, error) {
	all := found.Entries.Versions()
	newest := slices.DeleteFunc(slices.Clone(all), func(v version.Version) bool { return v.SupersededBy(all) })
	c, err := inTempDir(func(scratch string) (comparison, error) {
		return p.regenerate(ctx, found.State, newest, request, scratch)
	})
	if err != nil {
		return c, err
	}

	today := p.todaysRuntime(ctx)
	unknown := map[string]bool{}
	moved := func(bases []oci.Base) bool {
		moved, err := today.baseMoved(ctx, bases)
		if err != nil {
			unknown[fmt.Sprintf("It is not known whether the base image has moved: %v", err)] = true
		}
		return moved
	}

	for _, build := range builds {
		if !slices.Contains(newest, build.Version) {
			continue
		}
		if moved(build.bases) {
			c.builds[build.Version] = append(c.builds[build.Version], movedBase)
		}
		if today.compilesLike(build.Runtime) && build.Runtime.Go != today.goVersion {
			c.builds[build.Version] = append(c.builds[build.Version], otherGo)
		}
	}

	err = reader.Client.Read(ctx, reader.Own(found).Reference, func(artifact oci.Artifact) error {
		bases, _, err := oci.Unpack(artifact)
		if moved(bases) {
			c.catalog = []string{movedBase}
		}
		return err
	})
	c.warnings = append(c.warnings, slices.Sorted(maps.Keys(unknown))...)
	return c, err
}

// regenerate makes the builds in memory, and compares their fingerprints with the record's.
func (p *Project) regenerate(ctx context.Context, published catalog.State, builds []version.Version, request StatusRequest, scratch string) (comparison, error) {
	unlock, err := p.Paths().LockToRead(ctx, p.Progress)
	if err != nil {
		return comparison{}, err
	}
	defer unlock()

	own, err := project.OpenCharts(p.Dir, p.Config)
	if err != nil {
		return comparison{}, err
	}
	charts, lacking, err := p.borrowCharts(ctx, chartLoan{have: own, builds: builds, repo: request.Repo, host: request.Registry, scratch: scratch})
	if err != nil {
		return comparison{}, err
	}

	revisitor := project.Revisitor{
		Workspace:    p.workspace(charts, project.Respect),
		Fingerprints: p.fingerprinter(charts, p.PinsOperands(request.Registry)),
		Published:    published.Record.Builds,
	}
	results, err := stage.Run(ctx, stage.Computing("generate", p.Progress), builds, revisitor.Revisit)

	c := comparison{builds: map[version.Version][]string{}}
	for _, each := range results {
		v, known := each.Version, published.Record.Builds[each.Version]
		c.builds[v] = known.Differences(each.Value.Today)
		if each.Err != nil || known.Output == "" {
			c.builds[v] = []string{notCompared}
		}

		switch {
		case lacking[v] != nil:
			c.warnings = append(c.warnings, fmt.Sprintf("A chart could not be fetched to compare with: %v", lacking[v]))
		case each.Err != nil:
			c.warnings = append(c.warnings, fmt.Sprintf("%s cannot be generated today: %v", v, each.Err))
		}
	}
	c.warnings = slices.Compact(c.warnings)
	return c, err
}
