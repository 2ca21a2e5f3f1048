package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const maintainer = `--maintainer=Studio, Inc #1 <ops@studio.internal>`

func filesIn(t *testing.T, dir string) string {
	t.Helper()
	files, err := fileset.ReadDir(dir)
	fixture.Must(t, err)
	return strings.Join(files.Names(), " ")
}

func TestInitWithCIWritesTwoFiles(t *testing.T) {
	small := "--repo=" + fixture.Repository(t, smallChart("a"))
	for _, c := range []struct {
		args          []string
		config, files string
	}{
		{[]string{"--ci=github"}, "agones", ".github/workflows/release-agones.yaml config/agones.yaml"},
		{[]string{"--ci=gitlab", "--versions=>=1.58"}, "agones", ".gitlab-ci.yml config/agones.yaml"},
		{[]string{"--ci=github", "--chart=small", small}, "small", ".github/workflows/release-small.yaml config/small.yaml"},
	} {
		dir := t.TempDir()
		args := append([]string{"-C", dir, "init", "--registry=quay.io/studio", maintainer}, c.args...)
		execute(t, args...).expect(t, 0, " doctor\n", "")
		execute(t, args...).expect(t, 1, "", "--force overwrites it")

		cfg, err := config.Load(dir, c.config)
		fixture.Must(t, err)
		got := fmt.Sprintln(filesIn(t, dir), cfg.Registry, cfg.CSV.Provider, cfg.CSV.Maintainers)
		if want := c.files + " quay.io/studio Studio, Inc #1 [{Studio, Inc #1 ops@studio.internal}]\n"; got != want {
			t.Errorf("got %swant %s", got, want)
		}
	}
}

func TestInitWithCIKeepsTheProjectsConfig(t *testing.T) {
	dir := t.TempDir()
	const own = "extends: agones\n"
	fixture.WriteFile(t, dir+"/config/mine.yaml", own)

	execute(t, "-C", dir, "--config=mine", "init", "--ci=github", "--registry=ghcr.io/studio", "--force").expect(t, 0, "Add no secret", "")
	fixture.Golden(t, "testdata/release-mine.yaml", fixture.ReadFile(t, dir+"/.github/workflows/release-mine.yaml"))
	if got := fixture.ReadFile(t, dir+"/config/mine.yaml"); got != own {
		t.Errorf("the config is now %q", got)
	}
}

func TestInitWithCIRefusesAndWritesNothing(t *testing.T) {
	const start = "--ci=github|--registry=quay.io/studio|"
	for args, want := range map[string]string{
		"--ci=github":  "--ci needs --registry",
		"--ci=jenkins": "want one of",
		maintainer:     "--maintainer needs --chart or --ci",

		start + "--force":                          "give --maintainer",
		start + "--maintainer=ops@studio.internal": "want a name and an address",
		start + "--maintainer=Me <me@example.com>": "can never receive mail",
		start + "--config=my.yaml":                 "must be a name",
	} {
		dir := t.TempDir()
		execute(t, append([]string{"-C", dir, "init"}, strings.Split(args, "|")...)...).expect(t, 2, "", want)
		if files := filesIn(t, dir); files != "" {
			t.Errorf("%s wrote %s", args, files)
		}
	}
}

func TestAConfigNeedsOnlyItsChartAndItsKind(t *testing.T) {
	dir := t.TempDir()
	fixture.WriteFile(t, dir+"/config/small.yaml", "formatVersion: 1\nchart: {name: small, repository: "+fixture.Repository(t, smallChart("a"))+"}\n"+
		"api: {group: charts.studio.internal, kind: Small, plural: smalls}\n")
	execute(t, "-C", dir, "--config=small", "release").expect(t, 0, "Built:     1.0.0", "")
}

func TestDiffOfVersionsThatTheProjectLacks(t *testing.T) {
	operands := fixture.NewRegistry(t)
	for _, image := range []string{"sample/lobby-server:1.0.0", "sample/lobby-sidecar:1.0.0", "tools/kubectl:1.34"} {
		fixture.Base{Architectures: []string{"amd64"}}.Push(t, operands.Host+"/"+image)
	}
	p := newPublisher(t, bareCatalog+"\nimages: {mirrors: [{source: registry.example.com, mirror: "+operands.Host+"}]}")
	p.run("release", "--versions", "1.0.0", "--pin-operands").expect(t, 0, "Published:", "")
	elsewhere := p
	elsewhere.dir = t.TempDir()
	fixture.WriteFile(t, elsewhere.dir+"/config/sample.yaml", fixture.ReadFile(t, p.dir+"/config/sample.yaml"))
	upstream := "--repo=" + fixture.Repository(t, fixture.Sample(t, "1.2.0"))

	o := elsewhere.run("diff", "1.0.0", "1.2.0", upstream)
	for _, want := range []string{"1.30-1.33 -> 1.32-1.35", "lobby-server:1.0.0 -> ", "~ replicas: 1 -> 2", "+ poddisruptionbudgets.policy", "v1.spec.modes: field added"} {
		o.expect(t, 0, want, "")
	}
	elsewhere.run("diff", "1.0.0", "1.3.0", upstream).expect(t, 1, "", "1.3.0 is neither vendored nor published")
	if files := filesIn(t, elsewhere.dir); files != "config/sample.yaml" {
		t.Errorf("the project now has %s", files)
	}
}
