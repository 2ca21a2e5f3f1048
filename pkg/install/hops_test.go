package install

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func parseVersion(t *testing.T, text string) version.Version {
	t.Helper()
	v, err := version.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestHops(t *testing.T) {
	var versions []version.Version
	for text := range strings.FieldsSeq("1.0.0 1.1.0 1.1.1 1.2.0 1.2.0-1 1.3.0 1.5.0") {
		versions = append(versions, parseVersion(t, text))
	}
	for _, c := range []struct {
		route                   Route
		channel, from, to, want string
	}{
		{OLM, "stable", "1.0.0", "1.3.0", "[1.1.1 1.2.0-1 1.3.0]"},
		{OLM, "stable", "1.1.1", "1.1.1", "[]"},
		{OLM, "stable", "1.1.0", "1.1.1", "straight to 1.2.0-1, past 1.1.1"},
		{OLM, "stable-v1.1", "1.1.0", "1.1.1", "[1.1.1]"},
		{OLM, "stable-v1.2", "1.1.0", "1.2.0-1", "[1.2.0-1]"},
		{OLM, "stable-v1.3", "1.1.0", "1.3.0", "no way from 1.1.0"},
		{Manifests, "stable", "1.0.0", "1.2.0", "[1.1.1 1.2.0]"},
		{Manifests, "stable", "1.1.0", "1.1.1", "[1.1.1]"},
		{OLMv1, "stable", "1.2.0", "1.2.0-1", "[1.2.0-1]"},
		{Manifests, "stable", "1.2.0-1", "1.2.0", "going down"},
		{Manifests, "stable", "1.3.0", "1.5.0", "lacks 1.4"},
	} {
		p := &plan{Request: Request{Config: &config.Config{Package: "p"}, Route: c.route}, offer: &Offer{Graph: graph.Layout("p", versions)}}
		var err error
		if p.target, p.channel, err = p.offer.Choose(new(parseVersion(t, c.to)), c.channel); err != nil {
			t.Fatal(err)
		}
		hops, err := p.hops(parseVersion(t, c.from))
		got := fmt.Sprint(hops)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s in %s from %s to %s: got %s, want %s", c.route, c.channel, c.from, c.to, got, c.want)
		}
	}
}

func TestAnUpgradeDoesNotKeepAnImageOfTheOldChart(t *testing.T) {
	earlier := record{parseVersion(t, "1.0.0"), Settings{Channel: "stable", Options: Options{Image: "example.com/own:v1.0.0", Global: new(true)}}}
	s := &state{route: Manifests, recorded: true, earlier: earlier, installed: &earlier.Version}
	if r, err := s.continued(Request{}); err != nil || r.Image != earlier.Image || *r.Version != earlier.Version || !on(r.Global) {
		t.Errorf("with no flag: %+v, %v", r, err)
	}
	upgrade := Request{Version: new(parseVersion(t, "1.1.0"))}
	if _, err := s.continued(upgrade); err == nil || !strings.Contains(err.Error(), "holds the chart of 1.0.0") {
		t.Errorf("with a newer version: %v", err)
	}
	upgrade.ResetOptions = true
	if r, err := s.continued(upgrade); err != nil || r.Image != "" || on(r.Global) || r.Channel != "stable" {
		t.Errorf("with --reset-options: %+v, %v", r, err)
	}
}
