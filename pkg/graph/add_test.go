package graph_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// stated reads an entry such as "1.2.0 replaces=1.0.0 skips=1.1.0 range=<1.2.0". Its name is its version.
func stated(text string) graph.Entry {
	fields := strings.Fields(text)
	e := graph.Entry{Name: fields[0], Version: semver.MustParse(fields[0])}
	for _, field := range fields[1:] {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "replaces":
			e.Replaces = value
		case "skips":
			e.Skips = strings.Split(value, ",")
		case "range":
			e.SkipRange = value
		}
	}
	return e
}

func edgesIn(p graph.Package) string {
	var entries []string
	for _, e := range p.Channels[0].Entries {
		text := e.Name
		if e.Replaces != "" {
			text += " replaces=" + e.Replaces
		}
		if len(e.Skips) > 0 {
			text += " skips=" + strings.Join(e.Skips, ",")
		}
		entries = append(entries, text)
	}
	return strings.Join(entries, "; ")
}

func TestAddAndRemove(t *testing.T) {
	for name, c := range map[string]struct{ steps, want string }{
		"by version":             {"1.0.0; 1.1.0", "1.0.0; 1.1.0 replaces=1.0.0"},
		"twice":                  {"1.0.0; 1.0.0", "1.0.0"},
		"the CSV's edges":        {"1.0.0; 1.1.0; 1.2.0 replaces=1.0.0 skips=1.1.0", "1.0.0; 1.1.0 replaces=1.0.0; 1.2.0 replaces=1.0.0 skips=1.1.0"},
		"only skips":             {"1.0.0; 1.1.0; 1.2.0 skips=1.1.0", "1.0.0; 1.1.0 replaces=1.0.0; 1.2.0 replaces=1.0.0 skips=1.1.0"},
		"only a range":           {"1.0.0; 1.1.0 range=<1.1.0", "1.0.0; 1.1.0 replaces=1.0.0"},
		"a range over the head":  {"1.0.0; 1.1.0; 1.2.0 replaces=1.0.0 range=<1.2.0", "1.0.0; 1.1.0 replaces=1.0.0; 1.2.0 replaces=1.0.0 skips=1.1.0"},
		"the first replaces one": {"1.1.0 replaces=1.0.0; 1.0.0", "1.1.0 replaces=1.0.0; 1.0.0"},
		"a late patch":           {"1.0.0; 1.1.0; 1.0.1", "1.0.0; 1.1.0 replaces=1.0.0 skips=1.0.1; 1.0.1 replaces=1.0.0"},
		"past another channel's": {"1.0.0; fast 1.1.0; 1.2.0 replaces=1.1.0", "1.0.0; 1.2.0 replaces=1.0.0 skips=1.1.0"},
		"from another channel":   {"1.0.0; fast 1.1.0; 1.2.0", "1.0.0; 1.2.0 replaces=1.0.0 skips=1.1.0"},
		"not from another major": {"1.0.0; fast 1.1.0; 2.0.0", "1.0.0; 2.0.0 replaces=1.0.0"},
		"promoted after a patch": {"1.0.0; fast 1.1.0; 1.0.1; promote 1.1.0", "1.0.0; 1.0.1 replaces=1.0.0; 1.1.0 replaces=1.0.1"},
		"past a missing one":     {"1.0.0; 1.2.0 replaces=1.1.0", "replaces 1.1.0, which is not there"},
		"beside the head":        {"1.0.0; 1.1.0; 1.2.0 replaces=1.0.0", "clusters on 1.1.0 would be stranded"},
		"downward":               {"1.1.0; 1.0.0 replaces=1.1.0", "would move down to 1.0.0"},
		"one taken out":          {"1.0.0; 1.1.0; 1.2.0; remove 1.1.0", "1.0.0; 1.2.0 replaces=1.0.0 skips=1.1.0"},
		"the head taken out":     {"1.0.0; 1.1.0; remove 1.1.0; 1.2.0", "1.0.0; 1.2.0 replaces=1.0.0 skips=1.1.0"},
		"a skipper taken out":    {"1.0.0; 1.1.0; 1.0.1; remove 1.1.0", "1.0.0; 1.0.1 replaces=1.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			var p graph.Package
			var withdrawn []graph.Entry
			for step := range strings.SplitSeq(c.steps, "; ") {
				before := p
				switch verb, rest, _ := strings.Cut(step, " "); verb {
				case "remove":
					p, withdrawn = p.Remove(rest), append(withdrawn, stated(rest))
				case "promote":
					e, _ := p.Entry(rest)
					p = p.Promote(e, "stable", withdrawn)
				case "fast":
					p = p.Add(stated(rest), []string{verb}, withdrawn)
				default:
					p = p.Add(stated(step), []string{"stable"}, withdrawn)
				}
				if err := p.KeepsPaths(before); err != nil {
					if !strings.Contains(err.Error(), c.want) {
						t.Errorf("%s: %v", step, err)
					}
					return
				}
			}
			if got := edgesIn(p); got != c.want {
				t.Errorf("got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestVersionsInAnyOrderReachTheHead(t *testing.T) {
	for seed := range uint64(50) {
		var p graph.Package
		for _, patch := range rand.New(rand.NewPCG(seed, 26)).Perm(8) {
			p = p.Add(stated(fmt.Sprint("1.0.", patch)), []string{"stable"}, nil)
			if err := p.Verify(); err != nil {
				t.Fatalf("seed %d: %s: %v", seed, edgesIn(p), err)
			}
		}
	}
}

func TestRandomChangesStrandNoCluster(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 26))
		var p graph.Package
		var withdrawn []graph.Entry
		for range 16 {
			before, e := p, stated(fmt.Sprint("1.0.", random.IntN(8)))
			channel := []string{"stable", "fast"}[random.IntN(2)]
			offered, isOffered := p.Entry(e.Name)
			switch {
			case !isOffered:
				withdrawn = slices.DeleteFunc(withdrawn, func(gone graph.Entry) bool { return gone.Name == e.Name })
				p = p.Add(e, []string{channel}, withdrawn)
			case random.IntN(2) == 0:
				p = p.Promote(offered, channel, withdrawn)
			default:
				p, withdrawn = p.Remove(e.Name), append(withdrawn, e)
			}
			if err := errors.Join(p.KeepsPaths(before), p.Verify()); err != nil {
				t.Fatalf("seed %d, with %s: %v\nfrom %+v\nto %+v", seed, e.Name, err, before, p)
			}
		}
	}
}

func TestWithdrawnBuildKeepsItsPathInItsChannel(t *testing.T) {
	first, second, third := version.Version{Major: 1}, version.Version{Major: 1, Minor: 1}, version.Version{Major: 1, Minor: 2}
	placed := graph.Placement{second: {graph.Candidate}}
	err := placed.RefuseGaps([]version.Version{second, third}, []version.Version{first})
	if err == nil || !strings.Contains(err.Error(), "stable would skip 1.1") {
		t.Error(err)
	}
}
