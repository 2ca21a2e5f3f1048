package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func (p publisher) labels(image string) string {
	p.t.Helper()
	file, err := fixture.Pull(p.t, p.registry+"/"+image, "amd64").ConfigFile()
	fixture.Must(p.t, err)

	var values []string
	for key := range strings.FieldsSeq("name vendor version release summary maintainer team") {
		values = append(values, file.Config.Labels[key])
	}
	if file.Config.Labels["description"] == "" {
		p.t.Errorf("%s has no description", image)
	}
	return strings.Join(values, "|")
}

func TestImagesHaveTheLabelsThatPreflightAsksFor(t *testing.T) {
	p := newPublisher(t, maintained)
	p.run("release", "--versions=1.0.0 || 1.1.0").expect(t, 0, "Published:", "")
	published := fixture.Tags(t, p.registry, "sample", "sample-operator", "sample-operator-catalog")

	config := p.dir + "/config/sample.yaml"
	fixture.WriteFile(t, config, strings.Replace(fixture.ReadFile(t, config), "publish: {", "publish: {labels: {team: games, vendor: Studio}, ", 1))
	o := p.run("release", "--versions=1.0.0 || 1.1.0")
	now := fixture.Tags(t, p.registry, "sample", "sample-operator", "sample-operator-catalog")
	if strings.Contains(o.stdout, "Differs") || fmt.Sprint(now) != fmt.Sprint(published) {
		t.Errorf("new labels have changed what is published:\n%s", o.stdout)
	}

	p.run("rebuild", "--versions=1.1.0", "--reason=Labels.").expect(t, 0, "Published: 1.1.0-1", "")
	p.run("withdraw", "1.1.0-1", "--reason=Faulty.").expect(t, 0, "", "")
	const team = "|Team <team@studio.internal>|"
	for image, want := range map[string]string{
		"sample:v1.0.0":                  "sample|agones-olm|1.0.0|0|Sample operator" + team,
		"sample:v1.1.0-1":                "sample|Studio|1.1.0|1|Sample operator" + team + "games",
		"sample-operator:v1.1.0-1":       "sample-operator|Studio|1.1.0|1|Sample bundle" + team + "games",
		"sample-operator-catalog:latest": "sample-operator-catalog|Studio|1.1.0|0|Sample catalog" + team + "games",
	} {
		if got := p.labels(image); got != want {
			t.Errorf("%s has %s, want %s", image, got, want)
		}
	}
}
