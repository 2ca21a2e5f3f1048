package release

import (
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/record"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// report puts a plan that has been carried out into the summary. The digest is empty in a dry run that would push.
func (p *Project) report(assembled assembly, to destination, digest string, summary *Summary) {
	before := to.before.Catalog

	summary.Catalog = &CatalogImage{Image: to.names.Latest(), Digest: digest, Head: assembled.Head(), Updated: !assembled.Current}
	summary.Catalog.SignedBy = assembled.Record.SignedBy
	if digest != "" {
		summary.Catalog.Permanent = to.names.Permanent(assembled.Newest(), digest)
	}

	// Without "latest", no cluster could see what the recovered catalog holds. So this run publishes that too.
	wasVisible := func(v version.Version) bool { return before.Latest != "" && before.Has(v) }
	adopted := map[version.Version]bool{}
	for _, build := range assembled.Added {
		adopted[build.Version] = build.Adopted
		summary.warnOfGuessedKubernetes(p.Config, build.Version)
		if build.Record == record.Other() && !p.superseded(build.Version, before) {
			summary.addDifferences(build.Version, []string{record.AdoptedImages})
		}
	}

	for _, v := range assembled.Entries.Versions() {
		entry := assembled.Entries[v]
		operatorImage := entry.RelatedImage(p.Config.Package)

		if wasVisible(v) {
			summary.Kept++
		} else {
			summary.Published = append(summary.Published, Published{
				Version:       v,
				OperatorImage: operatorImage,
				BundleImage:   entry.Image(),
				Adopted:       adopted[v] || before.Has(v),
			})
		}

		folder := assembled.folders[v]
		isNews := folder.Created || !wasVisible(v)
		if isNews && folder.Entry != nil {
			summary.Announce = append(summary.Announce, Announcement{
				Version:       v,
				Previous:      assembled.folders.previous(v),
				OperatorImage: operatorImage,
			})
		}
	}
}

// previous returns the stable version before v, if that has a bundle.
func (f folders) previous(v version.Version) *version.Version {
	var previous *version.Version
	for earlier := range f {
		precedes := earlier.Pre == "" && earlier.Compare(v) < 0
		nearer := previous == nil || earlier.Compare(*previous) > 0
		if precedes && nearer {
			previous = &earlier
		}
	}
	if previous == nil || f[*previous].Entry == nil {
		return nil
	}
	return previous
}

func (s *Summary) addFolders(generated folders) {
	for _, v := range generated.versions() {
		s.Changed = append(s.Changed, generated[v].Changed...)
		if generated[v].Entry != nil {
			s.Bundles++
		}
	}
}

func (s *Summary) addReports(reports ...lint.Report) {
	s.Report = lint.Merge(append(reports, s.Report)...)
}

func (s *Summary) addDifferences(v version.Version, parts []string) {
	if len(parts) == 0 {
		return
	}
	s.Drifted = append(s.Drifted, Drift{Version: v, Rebuild: source.NextRebuild(v)})
	s.Differences = append(s.Differences, Difference{Version: v, Parts: parts})
}

// noteUnused names what the project has or asks for, and this run passes over.
func (s *Summary) noteUnused(charts source.Charts, before published.Catalog) {
	for _, file := range charts.Store.Unlocked() {
		s.note("%s is not in the lock file, and is not used. Charts come in through \"agones-olm vendor\".", file)
	}
	for _, rebuild := range charts.Config.Catalog.Rebuilds {
		if !charts.Has(rebuild) && !before.Knows(rebuild) {
			s.note("The rebuild %s waits for its chart: run \"agones-olm vendor --versions %s\".", rebuild, rebuild.Upstream())
		}
	}
}

// warnOfGuessedKubernetes leaves alone a table of one row, which is meant for every version.
func (s *Summary) warnOfGuessedKubernetes(cfg *config.Config, v version.Version) {
	if len(cfg.Kubernetes) < 2 {
		return
	}
	if last := cfg.Kubernetes[len(cfg.Kubernetes)-1]; v.Line().Compare(last.From) > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf(
			"%s takes its minKubeVersion, %s, from the row for %s. Check what upstream supports, and add a row under kubernetes in the config.",
			v, last.Min, last.From))
	}
}

func (s *Summary) warnOfPlaceholders(cfg *config.Config) {
	for _, maintainer := range cfg.CSV.Maintainers {
		if text.PlaceholderEmail(maintainer.Email) {
			s.Warnings = append(s.Warnings, fmt.Sprintf(
				"The maintainer %s is a placeholder, and a published bundle keeps it for good. Set csv.maintainers in the config.", maintainer.Email))
		}
	}
}
