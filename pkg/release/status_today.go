package release

import (
	"context"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/release/prepare"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/record"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/release/stage"
	"github.com/agones-operator/agones-olm/pkg/release/store"
	"github.com/agones-operator/agones-olm/pkg/release/worktree"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// The differences that no fingerprint shows, because they come from outside the tool and the config.
const (
	movedBase = "base image"
	otherGo   = "Go"
	// notCompared stands for the differences of a build that cannot be generated here.
	notCompared = "unknown"
)

// compareWithToday says what a rebuild of each version would change. What it cannot find out is only a warning.
func (p *Project) compareWithToday(ctx context.Context, reader published.Reader, found published.Catalog, options Options, report *Status) error {
	all := found.Entries.Versions()
	newest := slices.DeleteFunc(slices.Clone(all), func(v version.Version) bool { return source.Superseded(v, all) })
	generated, err := p.differences(ctx, found, newest, options, &report.Outcome)
	if err != nil {
		return err
	}

	today := baseWatch{client: p.Registry, report: &report.Outcome, digests: map[string][]string{}}
	goVersion, _ := operator.GoVersion(ctx) // without Go, nothing is known of the Go that a rebuild would use
	for i := range report.Builds {
		build := &report.Builds[i]
		if !slices.Contains(newest, build.Version) {
			continue
		}

		build.Differs = append(build.Differs, generated[build.Version]...)
		if today.moved(ctx, build.bases) {
			build.Differs = append(build.Differs, movedBase)
		}
		comparable := build.Runtime.Name == builtinRuntime && goVersion != "" && build.Runtime.Go != ""
		if comparable && build.Runtime.Go != goVersion {
			build.Differs = append(build.Differs, otherGo)
		}
	}

	return reader.Client.Read(ctx, reader.Own(found).Reference, func(artifact oci.Artifact) error {
		bases, _, err := oci.Unpack(artifact)
		if today.moved(ctx, bases) {
			report.Catalog.Differs = append(report.Catalog.Differs, movedBase)
		}
		return err
	})
}

// differences generates the builds in memory, and compares their fingerprints with the record's.
func (p *Project) differences(ctx context.Context, found published.Catalog, builds []version.Version, options Options, report *Outcome) (map[version.Version][]string, error) {
	unlock, err := p.Paths().LockToRead(ctx, p.Progress)
	if err != nil {
		return nil, err
	}
	defer unlock()

	differences := map[version.Version][]string{}
	vendoring := newSummary(options)
	err = p.withCharts(ctx, builds, options, vendoring, func(charts source.Charts) error {
		revisitor := prepare.Revisitor{
			Workspace:    p.workspace(charts, worktree.Respect),
			Fingerprints: record.Fingerprinter{Charts: charts, Tool: p.ToolBuild(), Pinned: options.PinOperands},
			Published:    found.Record.Builds,
		}
		results, err := stage.Run(ctx, stage.Computing("generate", p.Progress), builds, revisitor.Revisit)

		for _, result := range results {
			v, known := result.Version, found.Record.Builds[result.Version]
			differences[v] = known.Differences(result.Value.Today)
			if result.Err != nil || known.Output == "" {
				differences[v] = []string{notCompared}
			}
			if result.Err != nil && charts.Has(v) {
				report.warn("%s cannot be generated today: %v", v, result.Err)
			}
		}
		return err
	})

	for _, failure := range vendoring.Failed {
		report.warn("A chart could not be fetched to compare with: %s", failure.Error)
	}
	return differences, err
}

// baseWatch looks up each base image once.
type baseWatch struct {
	client  store.Store
	report  *Outcome
	digests map[string][]string
}

// moved reports whether a base's name leads to other bytes today.
func (w baseWatch) moved(ctx context.Context, bases []oci.Base) bool {
	return slices.ContainsFunc(bases, func(base oci.Base) bool {
		name, digest := base.Origin()
		if name == "" {
			return false
		}
		today := w.digestsOf(ctx, name)
		return len(today) > 0 && !slices.Contains(today, digest)
	})
}

func (w baseWatch) digestsOf(ctx context.Context, name string) []string {
	if digests, known := w.digests[name]; known {
		return digests
	}

	w.digests[name] = nil
	err := w.client.Read(ctx, name, func(artifact oci.Artifact) error {
		manifests, err := store.Manifests(artifact)
		for _, manifest := range manifests {
			digest, err := manifest.Digest()
			if err != nil {
				return err
			}
			w.digests[name] = append(w.digests[name], digest.String())
		}
		return err
	})
	if err != nil {
		w.report.warn("It is not known whether the base image has moved: %v", err)
	}
	return w.digests[name]
}
