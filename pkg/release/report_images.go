package release

import (
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func (pl plan) describeImages(d delivery) images {
	names, before := pl.to.names, pl.to.before.Catalog
	described := images{
		layout:  d.layout,
		rebuilt: pl.rebuilt(),
		changes: pl.next.Changes,
		catalog: &CatalogImage{Image: names.Latest(), Digest: d.digest, Head: pl.next.Head(), Updated: !pl.isCurrent(), SignedBy: pl.next.Record.SignedBy},
	}
	if d.digest != "" {
		described.catalog.Permanent = publish.Reader{Repos: names}.Permanent(pl.next.State, d.digest)
	}

	builds, folders := pl.built.builds(), pl.generated.folders
	for _, v := range pl.next.Entries.Versions() {
		entry := pl.next.Entries[v]
		operatorImage, bundleImage := entry.RelatedImage(pl.Charts.Config.Package), entry.Image()
		if pl.target.DryRun && !before.Has(v) {
			operatorImage, bundleImage = names.OperatorTag(v), names.BundleTag(v)
		}

		// No cluster could see what the log holds beyond "latest". So this run publishes that too.
		isOurs := slices.Contains(pl.logged, v)
		wasVisible := slices.Contains(before.Offered, v) && !isOurs
		if wasVisible {
			described.kept++
		} else {
			described.published = append(described.published, Published{
				Version:       v,
				OperatorImage: operatorImage,
				BundleImage:   bundleImage,
				Adopted:       builds[v].Adopted || before.Has(v) && !isOurs,
			})
		}

		// A build that stands in for a version whose tags were taken has no folder of its own.
		asked := v
		if added, found := pl.built.added[v]; found && !added.follows {
			asked = added.replaces
		}
		isNews := folders[asked].Created || !wasVisible
		if isNews && folders[asked].Entry != nil {
			described.announce = append(described.announce, Announcement{Version: v, Previous: previous(folders, asked), OperatorImage: operatorImage})
		}
	}
	return described
}

func (pl plan) rebuilt() []Rebuilt {
	var rebuilt []Rebuilt
	for _, v := range pl.selection.Accepted {
		added, found := pl.built.added[v]
		switch {
		case added.follows:
			rebuilt = append(rebuilt, Rebuilt{Version: v, Replaces: added.replaces, After: &pl.selection.Accepted[0]})
		case found:
			rebuilt = append(rebuilt, Rebuilt{Version: v, Replaces: added.replaces})
		}
	}
	return rebuilt
}

// previous returns the stable version before v, if that has a bundle.
func previous(folders project.Folders, v version.Version) *version.Version {
	var nearest *version.Version
	for earlier := range folders {
		precedes := earlier.Pre == "" && earlier.Compare(v) < 0
		nearer := nearest == nil || earlier.Compare(*nearest) > 0
		if precedes && nearer {
			nearest = &earlier
		}
	}

	if nearest == nil || folders[*nearest].Entry == nil {
		return nil
	}
	return nearest
}

// guessedKubernetes leaves alone a table of one row, which is meant for every version.
func guessedKubernetes(cfg *config.Config, added []version.Version) []string {
	if len(cfg.Kubernetes) < 2 {
		return nil
	}

	var warnings []string
	last := cfg.Kubernetes[len(cfg.Kubernetes)-1]
	for _, v := range added {
		if v.Line().Compare(last.From) > 0 {
			warnings = append(warnings, fmt.Sprintf(
				"%s takes its minKubeVersion, %s, from the row for %s. Check what upstream supports, and add a row under kubernetes in the config.",
				v, last.Min, last.From))
		}
	}
	return warnings
}
