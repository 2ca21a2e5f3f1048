package rules_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

func randomEntries(random *rand.Rand) []string {
	names := []string{v100, v110, v120, "widgets.v0.9.0"}
	pick := func() string { return names[random.IntN(len(names))] }

	entries := []string{v100, v110, v120}
	for i := range entries {
		if random.IntN(4) > 0 {
			entries[i] += ", replaces: " + pick()
		}
		if random.IntN(4) == 0 {
			entries[i] += ", skips: [" + pick() + "]"
		}
	}
	return entries
}

// Whatever the edges, opm-validate has opm's verdict, and places each fault itself.
func TestRandomChannelsAgreeWithOPM(t *testing.T) {
	const rounds = 300
	random := rand.New(rand.NewPCG(1, 2))

	refused := 0
	for range rounds {
		entries := randomEntries(random)
		files := linttest.Catalog(t, edit.Entries(entries...))
		report := linttest.CheckCatalog(t, files.FS(), "catalog")
		text := linttest.Written(t, report, "text")

		fails := slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Rule == "opm-validate" })
		unplaced := strings.Contains(text, "invalid index") || strings.Contains(text, "could not finish")
		if fails == linttest.OPMAccepts(files) || unplaced {
			t.Fatalf("entries %q:\n%s", entries, text)
		}
		if fails {
			refused++
		}
	}

	if refused < rounds/10 || refused > rounds*9/10 {
		t.Errorf("%d of %d were refused, which tests only one side", refused, rounds)
	}
}

func TestADanglingEdgeIsNamedWithBothHeads(t *testing.T) {
	files := linttest.Catalog(t, edit.Catalog.Swap("replaces: "+v110, "replaces: widgets.1.1.0"))
	const want = "catalog.yaml:13: error: " + v120 + " replaces widgets.1.1.0, which is not in the catalog; " +
		"channel stable is left with the heads " + v110 + ", " + v120
	linttest.Refuses(t, linttest.CheckCatalog(t, files.FS()), want)
}
