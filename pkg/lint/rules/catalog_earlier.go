package rules

import (
	"fmt"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// The names of the rules about WithEarlier.
const (
	UpgradePathRule  = "upgrade-path-kept"
	VersionsKeptRule = "versions-kept"
	DigestsKeptRule  = "digests-kept"
)

// CatalogWithEarlier is a catalog beside the catalogs that it succeeds.
type CatalogWithEarlier struct {
	*load.Catalog
	Earlier []*load.Catalog
	// AmongOthers says that a package that is missing here may be in another catalog of the run.
	AmongOthers bool
}

func checkUpgradePathsKept(c CatalogWithEarlier) []finding.Finding {
	var found []finding.Finding
	for _, earlier := range c.Earlier {
		for _, was := range earlier.Packages {
			switch now := c.Package(was.Name); {
			case now != nil:
				found = append(found, lostInPackage(was, now)...)
			case !c.AmongOthers:
				fault := c.Origin().Errorf("package %s of %s is gone, so none of its versions can upgrade", was.Name, earlier.Name)
				found = append(found, fault.WithRemedy("Keep the package and deprecate it, or compare with the folder of one package."))
			}
		}
	}
	return found
}

func lostInPackage(was, now *load.Package) []finding.Finding {
	var found []finding.Finding
	for _, old := range channelsOf(was) {
		if kept := now.Channel(old.Name); kept != nil {
			found = append(found, lostInChannel(old, channelOf(now, *kept))...)
			continue
		}
		const message = "channel %s of %s is gone, and with it the upgrade path of %s"
		found = append(found, now.Origin().Errorf(message, old.Name, now.Name, entryNames(old.Entries)).
			WithRemedy("Keep the channel and deprecate it: subscriptions name their channel."))
	}
	return found
}

func lostInChannel(old, now channel) []finding.Finding {
	// Deprecation holds a cluster back on purpose, and stranded-v1 warns of it.
	old = old.withoutDeprecations()
	now = now.withoutDeprecations()

	losses := make([][]string, len(old.Entries))
	for _, olm := range []graph.OLM{graph.V0, graph.V1} {
		before, couldWalk := old.route(olm)
		after, canWalk := now.route(olm)
		if !couldWalk || !canWalk {
			continue
		}

		for i, entry := range old.Entries {
			_, couldArrive := before.stop(entry)
			last, canArrive := after.stop(entry)
			if couldArrive && !canArrive {
				losses[i] = append(losses[i], fmt.Sprintf("under %s %s", olm, howFar(entry, last)))
			}
		}
	}

	var found []finding.Finding
	for i, entry := range old.Entries {
		if len(losses[i]) > 0 {
			how := strings.Join(losses[i], ", and ")
			found = append(found, now.At("entries").Errorf("%s has lost its upgrade path in channel %s: %s", entry.Name, now.Name, how))
		}
	}
	return found
}

// checkVersionsKept leaves a whole package or channel that is gone to checkUpgradePathsKept.
func checkVersionsKept(c CatalogWithEarlier) []finding.Finding {
	var found []finding.Finding
	for _, earlier := range c.Earlier {
		for _, was := range earlier.Packages {
			if now := c.Package(was.Name); now != nil {
				found = append(found, goneFromPackage(was, now)...)
			}
		}
	}
	return found
}

func goneFromPackage(was, now *load.Package) []finding.Finding {
	const consequence = "so nobody can install it from there, pin it or mirror it"

	var found []finding.Finding
	for _, old := range was.Channels {
		kept := now.Channel(old.Value.Name)
		if kept == nil {
			continue
		}
		listed := map[string]bool{}
		for _, entry := range kept.Value.Entries {
			listed[entry.Name] = true
		}

		for _, entry := range old.Value.Entries {
			if !listed[entry.Name] {
				found = append(found, kept.At("entries").Warnf("%s is gone from channel %s, %s", entry.Name, old.Value.Name, consequence))
			}
		}
	}
	return found
}
