package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/publish"
)

// logNotes tells of the catalogs that a run takes in, and that clusters are not offered.
func logNotes(reader publish.Reader, before publish.Catalog) []string {
	ahead := strings.Join(before.Ahead, " and ")
	switch {
	case ahead == "":
		return nil
	case before.Latest == "":
		return []string{fmt.Sprintf("There is no %s, so this release builds on %s.", reader.Repos.Latest(), ahead)}
	}
	return []string{fmt.Sprintf("%s lacks changes of %s, so this run takes them in.", reader.Repos.Latest(), ahead)}
}

// gapsOfMerge warns where two changes that crossed leave out a minor, which each alone would have refused to do.
// Both have been published, so neither can be taken back.
func gapsOfMerge(cfg *config.Config, before publish.Catalog, next catalog.Entries) []string {
	if !before.Forked() || len(next) == 0 {
		return nil
	}

	// The oldest build counts even if it is withdrawn, since clusters may still run it.
	var warnings []string
	known := before.Known()
	for _, gap := range graph.Gaps(known, append(next.Versions(), known[0])) {
		if !slices.Contains(cfg.Catalog.AcceptGaps, gap) {
			warnings = append(warnings, fmt.Sprintf(`Two runs have crossed, and together they leave no build of %s, so clusters skip that minor or find no upgrade. `+
				`Publish one with "agones-olm rebuild", or put one back with "agones-olm withdraw --undo".`, gap))
		}
	}
	return warnings
}
