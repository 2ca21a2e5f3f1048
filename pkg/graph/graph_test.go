package graph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func versions(t *testing.T, text string) (all []version.Version) {
	t.Helper()
	for field := range strings.FieldsSeq(text) {
		v, err := version.Parse(field)
		fixture.Must(t, err)
		all = append(all, v)
	}
	return all
}

func entry(v, replaces, skipRange string, skips ...string) graph.Entry {
	return graph.Entry{Name: v, Version: semver.MustParse(v), Replaces: replaces, SkipRange: skipRange, Skips: skips}
}

func TestTheTwoOLMsChooseDifferently(t *testing.T) {
	deprecated := entry("1.1.0", "1.0.0", "")
	deprecated.Deprecated = true
	for name, c := range map[string]struct {
		entries []graph.Entry
		v0, v1  string
	}{
		"chained skips": {
			entries: []graph.Entry{entry("1.4.0", "", ""), entry("1.4.1", "", "", "1.4.0"), entry("1.4.2", "", "", "1.4.1")},
			v1:      "1.4.1 1.4.2",
		},
		"nearest the head": {
			entries: []graph.Entry{entry("1.0.0", "", ""), entry("1.2.0", "1.0.0", ""), entry("1.1.0", "1.2.0", "<1.1.0")},
			v0:      "1.1.0",
			v1:      "1.2.0",
		},
		"deprecated hop": {
			entries: []graph.Entry{entry("1.0.0", "", ""), deprecated, entry("1.2.0", "1.1.0", "")},
			v0:      "1.1.0 1.2.0",
		},
	} {
		for olm, want := range map[graph.OLM]string{graph.V0: c.v0, graph.V1: c.v1} {
			var got []string
			for _, hop := range (graph.Channel{Entries: c.entries}).Walker(olm).Walk(c.entries[0]) {
				got = append(got, hop.Name)
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s, %s: hops %v, want %q", name, olm, got, want)
			}
		}
	}
}

func TestVerifyNamesEachFault(t *testing.T) {
	for want, entries := range map[string][]graph.Entry{
		"has 2 heads":                    {entry("1.0.0", "", ""), entry("1.1.0", "", "")},
		"1.1.0 moves down to 1.0.0":      {entry("1.1.0", "", ""), entry("1.0.0", "1.1.0", "")},
		"1.0.0 moves to 1.2.0, past 1.1": {entry("1.0.0", "", ""), entry("1.1.0", "1.0.0", ""), entry("1.2.0", "1.1.0", "<1.2.0")},
		"OLM v0, in channel c, 1.4.0 is stranded": {
			entry("1.4.0", "", ""), entry("1.4.1", "", "", "1.4.0"), entry("1.4.2", "", "", "1.4.1"),
		},
	} {
		p := graph.Package{Channels: []graph.Channel{{Name: "c", Entries: entries}}}
		if err := p.Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReleasable(t *testing.T) {
	for _, c := range []struct{ candidates, published, waiting string }{
		{"1.11.0 1.12.0 1.14.0 1.15.0", "", "[{1.14.0 1.13} {1.15.0 1.13}]"},
		{"1.57.0 1.59.0 1.61.0", "1.60.0", "[{1.57.0 1.58}]"},
		{"1.51.0 1.54.0", "1.50.0 1.53.0", "[]"},
		{"1.61.0-rc 1.62.0", "1.60.0", "[{1.62.0 1.61}]"},
		{"1.61.0-rc", "1.59.0", "[{1.61.0-rc 1.60}]"},
		{"2.0.0 2.2.0", "1.60.0", "[{2.2.0 2.1}]"},
		{"2.1.0", "1.60.0", "[{2.1.0 2.0}]"},
		{"1.62.0 2.0.0", "1.60.0", "[{1.62.0 1.61} {2.0.0 1.61}]"},
		{"1.60.0", "1.29.0-rc", "[{1.60.0 1.30}]"},
	} {
		if _, waiting := graph.Releasable(versions(t, c.candidates), versions(t, c.published), nil); fmt.Sprint(waiting) != c.waiting {
			t.Errorf("%s onto %s: waiting %v, want %s", c.candidates, c.published, waiting, c.waiting)
		}
	}
}

// Versions arrive in any order, with late patches, rebuilds and pre-releases, in batches of any size.
func TestRandomHistoriesStrandNobody(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		var arrived, published []version.Version
		channelsOf := map[string][]string{}
		for range 8 {
			for range 1 + random.IntN(4) {
				v := version.Version{Major: 1, Minor: 8 + random.Uint64N(6), Patch: random.Uint64N(3), Release: max(0, random.IntN(7)-4)}
				if random.IntN(8) == 0 {
					v.Pre = "rc"
				}
				arrived = append(arrived, v)
			}
			releasable, _ := graph.Releasable(arrived, published, nil)
			if slices.ContainsFunc(published, func(v version.Version) bool { return !slices.Contains(releasable, v) }) {
				t.Fatalf("seed %d: %v loses some of %v", seed, releasable, published)
			}
			published = releasable
			p := graph.Layout("op", published)
			if err := p.Verify(); err != nil {
				t.Fatalf("seed %d: %v: %v", seed, published, err)
			}
			if fault := walkEverything(p, channelsOf); fault != "" {
				t.Fatalf("seed %d: %v: %s", seed, published, fault)
			}
		}
	}
}

// walkEverything does not rely on Verify. It follows every cluster to the end, in every channel that it was ever in.
func walkEverything(p graph.Package, channelsOf map[string][]string) string {
	for _, c := range p.Channels {
		for _, e := range c.Entries {
			if !slices.Contains(channelsOf[e.Name], c.Name) {
				channelsOf[e.Name] = append(channelsOf[e.Name], c.Name)
			}
			if len(e.Version.Pre) > 0 && c.Name != graph.Candidate {
				return e.Name + " is in " + c.Name
			}
		}
	}
	for name, channels := range channelsOf {
		from, _ := p.Installed(name)
		// A user may also move on to the next minor's channel.
		if next, err := p.Channel(fmt.Sprintf("stable-v1.%d", from.Version.Minor+1)); err == nil {
			channels = append(slices.Clone(channels), next.Name)
		}
		for _, channel := range channels {
			c, err := p.Channel(channel)
			if err != nil {
				return err.Error()
			}
			if len(from.Version.Pre) > 0 && channel != graph.Candidate {
				continue
			}
			for _, olm := range []graph.OLM{graph.V0, graph.V1} {
				at := from
				for _, hop := range c.Walker(olm).Walk(from) {
					if hop.Compare(at) <= 0 || hop.Version.Minor > at.Version.Minor+1 {
						return fmt.Sprintf("%s hops from %s to %s in %s", olm, at.Name, hop.Name, channel)
					}
					at = hop
				}
				if at.Name != slices.MaxFunc(c.Entries, graph.Entry.Compare).Name {
					return fmt.Sprintf("%s leaves %s at %s in %s", olm, name, at.Name, channel)
				}
			}
		}
	}
	return ""
}
