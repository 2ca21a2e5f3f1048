package release

import (
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func (pl plan) describeImages(d delivery) images {
	names, before := pl.to.names, pl.to.before.Catalog
	described := images{
		layout:  d.layout,
		rebuilt: pl.rebuilt(),
		catalog: &CatalogImage{Image: names.Latest(), Digest: d.digest, Head: pl.next.Head(), Updated: !pl.isCurrent(), SignedBy: pl.next.Record.SignedBy},
	}
	if d.digest != "" {
		described.catalog.Permanent = names.Permanent(pl.next.Newest(), d.digest)
	}

	builds, folders := pl.built.builds(), pl.generated.folders
	for _, v := range pl.next.Entries.Versions() {
		entry := pl.next.Entries[v]
		operatorImage := entry.RelatedImage(pl.Charts.Config.Package)

		// Without "latest", no cluster could see what the recovered catalog holds. So this run publishes that too.
		wasVisible := before.Latest != "" && before.Has(v)
		if wasVisible {
			described.kept++
		} else {
			described.published = append(described.published, Published{
				Version:       v,
				OperatorImage: operatorImage,
				BundleImage:   entry.Image(),
				Adopted:       builds[v].Adopted || before.Has(v),
			})
		}

		isNews := folders[v].Created || !wasVisible
		if isNews && folders[v].Entry != nil {
			described.announce = append(described.announce, Announcement{Version: v, Previous: previous(folders, v), OperatorImage: operatorImage})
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
