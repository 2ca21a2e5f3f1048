package catalog_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// randomHistory is a registry after some runs that each added a build, with an operator that only ever gets newer.
// Each run also rebuilds what it would otherwise lead back to.
func randomHistory(random *rand.Rand) (catalog.State, []version.Version) {
	state := catalog.State{Entries: catalog.Entries{}, Record: catalog.Record{Operators: map[version.Version]int{}}}
	for minor := range uint64(4) {
		state.Entries[version.Version{Major: 1, Minor: minor}] = catalog.Entry{}
	}

	generation := 1
	for range 8 {
		generation += random.IntN(3) / 2
		v := version.Version{Major: 1, Minor: random.Uint64N(4), Patch: random.Uint64N(3)}
		if v.Patch > 0 && random.IntN(4) == 0 {
			v.Pre = "rc"
		}
		if state.Has(v) {
			v = state.NextRebuild(v)
		}

		added := []version.Version{v}
		for _, outdated := range state.Outdated(generation, nil) {
			if v.Compare(outdated) < 0 {
				added = append(added, state.NextRebuild(outdated))
			}
		}
		for _, build := range added {
			state.Entries[build], state.Record.Operators[build] = catalog.Entry{}, generation
		}
	}
	return state, state.Entries.Versions()
}

func TestNoEdgeLeadsToAnOlderOperator(t *testing.T) {
	cfg := sample(t)
	bypasses := 0
	for seed := range uint64(200) {
		state, versions := randomHistory(rand.New(rand.NewPCG(seed, 0)))
		history := state.Record.History()

		// Compose also makes sure that every build reaches the head, under both OLMs.
		composed, err := catalog.Compose(catalog.ListingOf(cfg, history), state.Entries)
		if err != nil {
			t.Fatalf("seed %d, %v: %v", seed, versions, err)
		}
		edges := composed.Graph.Edges()
		for _, edge := range edges {
			if history.Generation(edge.To) < history.Generation(edge.From) {
				t.Fatalf("seed %d: %s leads to %s, with the generations %v", seed, edge.From, edge.To, history.Operators)
			}
		}
		if len(edges) < len(graph.Layout(cfg.Package, versions).Edges()) {
			bypasses++
		}
	}

	if bypasses < 50 {
		t.Errorf("only %d of the histories needed an edge removed", bypasses)
	}
}

func TestAnOlderOperatorWithoutARebuildIsRefused(t *testing.T) {
	cfg := sample(t)
	newer := *parse(t, "1.0.1")
	operators := map[version.Version]int{newer: 2}

	for name, c := range map[string]struct {
		history catalog.History
		builds  []string
	}{
		"after a build":           {catalog.History{Operators: operators}, []string{"1.0.0", "1.0.1", "1.1.0"}},
		"after a withdrawn build": {catalog.History{Operators: operators, Withdrawn: []version.Version{newer}}, []string{"1.0.0", "1.1.0"}},
	} {
		_, err := catalog.Compose(catalog.ListingOf(cfg, c.history), entriesOf(t, cfg, c.builds...))
		if err == nil || !strings.Contains(err.Error(), "from 1.0.1 to 1.1.0, whose operator is older") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestARecordTakesTheLowestFormatThatHoldsIt(t *testing.T) {
	for want, record := range map[int]catalog.Record{
		1: {},
		2: {SignedBy: "sha256:key"},
		3: {SignedBy: "sha256:key", Operators: map[version.Version]int{{Major: 1}: 2}},
	} {
		data, err := record.JSON()
		fixture.Must(t, err)
		read, err := catalog.ParseRecord(data)
		fixture.Must(t, err)
		if read.FormatVersion != want {
			t.Errorf("format %d, want %d, for %s", read.FormatVersion, want, data)
		}
	}
}
