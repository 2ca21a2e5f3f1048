package release

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/trial"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func parseVersions(t *testing.T, list string) []version.Version {
	var versions []version.Version
	for text := range strings.FieldsSeq(list) {
		v, err := version.Parse(text)
		fixture.Must(t, err)
		versions = append(versions, v)
	}
	return versions
}

func TestWhatIsTested(t *testing.T) {
	for _, c := range []struct{ versions, asked, locally, throughOLM string }{
		{"1.0.0 1.1.0 1.1.1 1.2.0", "", "[{1.1.0 1.2.0} {1.1.1 1.2.0} {1.2.0 1.2.0}]", "1.1.0>1.2.0 1.1.1>1.2.0 1.2.0"},
		// OLM v0 goes from 1.0.0 straight to the patch, and in the minor's own channel from 1.1.0.
		{"1.0.0 1.1.0 1.1.1 1.2.0", "1.1.x", "[{1.0.0 1.1.0} {1.1.0 1.1.0} {1.0.0 1.1.1} {1.1.0 1.1.1} {1.1.1 1.1.1}]", "1.1.0 1.0.0>1.1.1 1.1.0>1.1.1 1.1.1"},
		{"1.0.0", "", "[{1.0.0 1.0.0}]", "1.0.0"},
	} {
		versions := parseVersions(t, c.versions)
		asked, err := version.ParseRange(c.asked)
		fixture.Must(t, err)

		subjects, err := (&Project{Config: &config.Config{Package: "p"}}).subjectsOf(catalog.State{}, versions, asked)
		if got := fmt.Sprint(subjects); got != c.locally {
			t.Errorf("%s with %q: %s, %v; want %s", c.versions, c.asked, got, err, c.locally)
		}

		cases, err := casesIn(graph.Layout("p", versions), asked, func(e graph.Entry) (trial.Build, error) { return trial.Build{Version: e.Label()}, nil })
		var names []string
		for _, each := range cases {
			names = append(names, strings.ReplaceAll(each.Skip("").Name(), " to ", ">"))
		}
		if got := strings.Join(names, " "); got != c.throughOLM {
			t.Errorf("%s with %q through OLM: %s, %v; want %s", c.versions, c.asked, got, err, c.throughOLM)
		}
	}
}
