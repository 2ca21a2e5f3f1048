package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// plan is the catalog that a run ends with, and the builds that it adds.
type plan struct {
	added   []*images
	entries catalog.Entries
	catalog []byte
	record  record
	// current says that the published catalog is this one already.
	current bool
}

var errNothingToPublish = errors.New("no version is fit to publish")

func (r *run) built() []*images {
	var built []*images
	for _, j := range r.jobs {
		if j.err == nil && j.images != nil {
			built = append(built, j.images)
		}
	}
	return built
}

// newPlan joins the candidates to what is published, and validates the result.
func (r *run) newPlan(ctx context.Context, candidates []*images, before *published) (*plan, error) {
	p := &plan{entries: maps.Clone(before.entries), record: r.carriedRecord(before)}
	if err := r.reformEntries(ctx, p.entries); err != nil {
		return nil, err
	}
	byVersion := map[version.Version]*images{}
	for _, candidate := range candidates {
		byVersion[candidate.Version] = candidate
	}
	admitted, waiting := graph.Admit(sortedKeys(byVersion), before.versions(), r.Config.Catalog.AcceptGaps)
	r.summary.Waiting = append(r.summary.Waiting, waiting...)
	for _, v := range admitted {
		if added, isNew := byVersion[v]; isNew {
			p.added, p.entries[v], p.record.Builds[v] = append(p.added, added), added.entry, added.record
		}
	}
	if len(p.entries) == 0 {
		return nil, errNothingToPublish
	}
	content, err := catalog.New(r.Config, p.entries)
	if err != nil {
		return nil, err
	}
	if len(content.Unmatched) > 0 {
		return nil, fmt.Errorf("the config deprecates %s, which the catalog does not have", strings.Join(content.Unmatched, " and "))
	}
	if p.catalog, err = content.YAML(); err != nil {
		return nil, err
	}
	p.current = bytes.Equal(p.catalog, before.catalog) && p.record.Base == before.record.Base && slices.Equal(p.record.Platforms, before.record.Platforms)
	if p.current {
		return p, r.treeChecked()
	}
	revived, err := content.Revives(before.catalog)
	if err != nil {
		return nil, err
	}
	for _, name := range revived {
		r.summary.note("%s is no longer deprecated, because the config does not list it.", name)
	}
	return p, errors.Join(r.checkCatalog(r.latest(), p.catalog)(), r.treeChecked())
}

// carriedRecord keeps the published catalog's base and platforms unless told otherwise, because clusters depend on them.
func (r *run) carriedRecord(before *published) record {
	next := record{
		FormatVersion: recordFormat, Base: cmp.Or(r.options.CatalogBase, before.record.Base, NoBase),
		Platforms: slices.Compact(slices.Sorted(slices.Values(slices.Concat(before.record.Platforms, r.platforms())))),
		Builds:    map[version.Version]buildRecord{},
	}
	maps.Copy(next.Builds, before.record.Builds)
	for _, j := range r.jobs {
		// Where a newer tool or config gives the same output, note that, and the next run need not generate it.
		if known := next.Builds[j.version]; j.err == nil && known.Output != "" && known.Output == j.record.Output {
			known.Inputs, known.Entry = j.record.Inputs, j.record.Entry
			next.Builds[j.version] = known
		}
	}
	return next
}

func (p *plan) head() version.Version {
	versions := p.entries.Versions()
	return versions[len(versions)-1]
}

func (r *run) packCatalog(ctx context.Context, p *plan) (image.Artifact, error) {
	bases, err := r.pullBases(ctx, p.record.Base, p.record.Platforms)
	if err != nil {
		return nil, err
	}
	data, err := json.MarshalIndent(p.record, "", "  ")
	if err != nil {
		return nil, err
	}
	created := time.Unix(0, 0)
	for v := range p.entries {
		if locked, found := r.store.Find(v); found && locked.Date.After(created) {
			created = locked.Date
		}
	}
	return r.packing.Catalog(bases, fileset.Set{r.catalogPath(): p.catalog, recordFile: data}, r.about("catalog", p.head().String(), created))
}

func (r *run) catalogImage(p *plan, digest string) *CatalogImage {
	c := &CatalogImage{Image: r.latest(), Digest: digest, Head: p.head(), Updated: !p.current}
	if _, hex, found := strings.Cut(digest, ":"); found {
		c.Permanent = fmt.Sprintf("%s:%s-%.12s", r.Config.CatalogRepository(r.packing.registry), c.Head.Tag(), hex)
	}
	return c
}

// report puts a plan that has been carried out into the summary.
func (r *run) report(p *plan, digest string) {
	r.summary.Catalog, r.summary.Kept = r.catalogImage(p, digest), len(p.entries)-len(p.added)
	for _, added := range p.added {
		r.summary.Published = append(r.summary.Published, added.Published)
		if added.record.Output == otherOutput && !r.superseded(added.Version) {
			r.summary.Drifted = append(r.summary.Drifted, driftOf(added.Version))
		}
	}
	for _, j := range r.jobs {
		entry, inCatalog := p.entries[j.version]
		if !inCatalog || j.entry == nil || !j.created && r.published.has(j.version) {
			continue
		}
		announcement := Announcement{Version: j.version, OperatorImage: entry.RelatedImage(r.Config.Package)}
		if j.previous != nil && j.previous.entry != nil {
			announcement.Previous = &j.previous.version
		}
		r.summary.Announce = append(r.summary.Announce, announcement)
	}
}

func sortedKeys[T any](byVersion map[version.Version]T) []version.Version {
	return version.Sorted(slices.Collect(maps.Keys(byVersion)))
}
