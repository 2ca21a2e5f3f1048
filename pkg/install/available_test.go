package install

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func parse(t *testing.T, text string) version.Version {
	t.Helper()
	v, err := version.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func project(t *testing.T) *Available {
	var versions []version.Version
	for text := range strings.FieldsSeq("1.0.0 1.1.0 1.1.1 1.2.0 1.2.0-1 1.3.0 1.5.0 1.6.0-rc") {
		versions = append(versions, parse(t, text))
	}
	return &Available{Origin: "the project", Graph: graph.Layout("p", versions)}
}

func TestChoose(t *testing.T) {
	for _, c := range []struct{ version, channel, want string }{
		{"", "", "1.5.0 in stable"},
		{"", "stable-v1.2", "1.2.0-1 in stable-v1.2"},
		{"1.1.0", "", "1.1.0 in stable"},
		{"1.6.0-rc", "", "1.6.0-rc in candidate"},
		{"1.4.0", "", "the project has no version 1.4.0; its newest is 1.5.0"},
		{"", "fast", `the project has no channel "fast"; its default is stable`},
		{"1.1.0", "stable-v1.2", "1.1.0 is not in channel stable-v1.2: give --channel stable"},
	} {
		var wanted *version.Version
		if c.version != "" {
			wanted = new(parse(t, c.version))
		}

		v, channel, err := project(t).Choose(wanted, c.channel)
		got := fmt.Sprintf("%s in %s", v, channel.Name)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.version, c.channel, got, c.want)
		}
	}
}

func TestChooseAVersionThatIsNotPromoted(t *testing.T) {
	available := project(t)
	available.Graph.Channels = slices.DeleteFunc(available.Graph.Channels, func(c graph.Channel) bool { return c.Name == "stable" })

	_, channel, err := available.Choose(new(parse(t, "1.5.0")), "")
	if err != nil || !channelHolds(channel, parse(t, "1.5.0")) {
		t.Errorf("got the channel %q, %v", channel.Name, err)
	}
}

func TestHops(t *testing.T) {
	const byOLM, byName = true, false
	available := project(t)

	for _, c := range []struct {
		byOLMv0                 bool
		channel, from, to, want string
	}{
		{byOLM, "stable", "1.0.0", "1.3.0", "[1.1.1 1.2.0-1 1.3.0]"},
		{byOLM, "stable", "1.1.1", "1.1.1", "[]"},
		{byOLM, "stable", "1.1.0", "1.1.1", "straight to 1.2.0-1, past 1.1.1"},
		{byOLM, "stable-v1.1", "1.1.0", "1.1.1", "[1.1.1]"},
		{byOLM, "stable-v1.2", "1.1.0", "1.2.0-1", "[1.2.0-1]"},
		{byOLM, "stable-v1.3", "1.1.0", "1.3.0", "no way from 1.1.0"},
		{byName, "stable", "1.0.0", "1.2.0", "[1.1.1 1.2.0]"},
		{byName, "stable", "1.1.0", "1.1.1", "[1.1.1]"},
		{byName, "stable", "1.2.0", "1.2.0-1", "[1.2.0-1]"},
		{byName, "stable", "1.2.0-1", "1.2.0", "going down"},
		{byName, "stable", "1.3.0", "1.5.0", "lacks 1.4"},
	} {
		channel, err := available.Graph.Channel(c.channel)
		if err != nil {
			t.Fatal(err)
		}
		upgrade := upgrade{Channel: channel, From: parse(t, c.from), To: parse(t, c.to), ByOLMv0: c.byOLMv0}

		hops, err := upgrade.Hops(&config.Config{Package: "p"}, available)
		got := fmt.Sprint(hops)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
