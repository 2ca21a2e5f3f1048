package check

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Whatever the edges, opm-validate has opm's verdict, and places each fault itself.
func TestRandomChannelsAgreeWithOPM(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{v100, v110, v120, "widgets.v0.9.0"}
	pick := func() string { return names[random.IntN(len(names))] }
	c, refused := checker(t, "catalog"), 0
	const rounds = 300
	for range rounds {
		list := slices.Clone(names[:3])
		for i := range list {
			if random.IntN(4) > 0 {
				list[i] += ", replaces: " + pick()
			}
			if random.IntN(4) == 0 {
				list[i] += fmt.Sprintf(", skips: [%s]", pick())
			}
		}
		files := fixture(t, "catalog", entries(list...))
		report := c.Catalog(".", files.FS())
		fails := slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Rule == "opm-validate" })
		text := written(t, report, "text")
		if fails == opmAccepts(files) || strings.Contains(text, "invalid index") || strings.Contains(text, "could not finish") {
			t.Fatalf("entries %q:\n%s", list, text)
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
	files := fixture(t, "catalog", swap(catalogPath, "replaces: "+v110, "replaces: widgets.1.1.0"))
	want := "catalog.yaml:13: error: " + v120 + " replaces widgets.1.1.0, which is not in the catalog; channel stable is left with the heads " + v110 + ", " + v120
	if got := written(t, checker(t).Catalog(".", files.FS()), "text"); !strings.Contains(got, want) {
		t.Error(got)
	}
}

func TestAgainst(t *testing.T) {
	against := []Target{folderTarget("testdata/catalog", catalogTarget)}
	c, err := New(Options{Select: []string{"opm-validate"}, Against: against})
	if err != nil {
		t.Fatal(err)
	}
	covered := fixture(t, "catalog", withoutBundle(v100), entries(v110+", skipRange: '<1.1.0'", v120+", replaces: "+v110))
	if report := c.Catalog("new", covered.FS()); report.Failed(true) {
		t.Errorf("a pruned version that a skipRange covers:\n%s", written(t, report, "text"))
	}
	renamed := fixture(t, "catalog", rewrite(catalogPath, strings.NewReplacer("widgets", "gears").Replace))
	if got := written(t, c.Catalog("new", renamed.FS()), "text"); !strings.Contains(got, "package widgets of testdata/catalog is gone") {
		t.Error(got)
	}
}
