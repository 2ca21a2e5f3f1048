package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestWithNoRegistryNothingGoesToACluster(t *testing.T) {
	const contact = "csv: {maintainers: [{name: Team, email: team@studio.internal}]}\n"
	for name, registry := range map[string]string{"none": `""`, "an earlier built-in config's": "quay.io/agones-operator"} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			fixture.WriteFile(t, dir+"/config/sample.yaml", "extends: sample\n"+contact+"registry: "+registry)
			run := func(line string) outcome {
				return execute(t, append([]string{"-C", dir, "--config", "sample"}, strings.Fields(line)...)...)
			}
			run("vendor --versions 1.2.0").expect(t, 0, "", "")
			run("generate").expect(t, 0, "", "")

			for _, folder := range []string{"bundles", "catalog"} {
				files, err := fileset.ReadDir(dir + "/" + folder)
				fixture.Must(t, err)
				if text := fmt.Sprintf("%s", files); strings.Contains(text, "agones-operator/sample") || !strings.Contains(text, "registry.invalid/sample:v1.2.0") {
					t.Errorf("%s/ does not name registry.invalid alone", folder)
				}
			}

			for _, line := range []string{"install -o yaml", "install -o yaml --via olmv1", "export bundle-yaml", "export community --reviewer me"} {
				if o := run(line); o.status != 1 || o.stdout != "" || !strings.Contains(o.stderr, "--registry") {
					t.Errorf("%s exited %d, and said %q", line, o.status, o.stderr)
				}
			}
			run("export bundle-yaml --operator-image localhost/own:v1.2.0").expect(t, 0, "image: localhost/own:v1.2.0", "")
			run("export kustomize-schema").expect(t, 0, "definitions", "")
		})
	}
}

// lobby is a project whose chart runs an image of the chart's own name, from the namespace that it is released to.
type lobby struct {
	t             *testing.T
	dir, registry string
}

func newLobby(t *testing.T, tag string) lobby {
	l := lobby{t: t, dir: t.TempDir(), registry: fixture.NewRegistry(t).Host + "/studio"}
	chart := fixture.Chart{Name: "lobby", Version: "1.0.0", Files: fileset.Set{
		"Chart.yaml":  []byte("{apiVersion: v2, name: lobby, version: 1.0.0, description: Our own lobby service.}"),
		"values.yaml": fmt.Appendf(nil, "image: {repository: %q, tag: %s}", l.registry+"/lobby", tag),
		"templates/deployment.yaml": []byte(`apiVersion: apps/v1
kind: Deployment
metadata: {name: lobby}
spec:
  selector: {matchLabels: {app: lobby}}
  template:
    metadata: {labels: {app: lobby}}
    spec:
      containers: [{name: lobby, image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"}]
`),
	}}
	execute(t, "-C", l.dir, "init", "--chart", "lobby", "--repo", fixture.Repository(t, chart)).expect(t, 0, "", "")
	return l
}

func (l lobby) release() outcome {
	return execute(l.t, "-C", l.dir, "--config", "lobby", "release", "--registry", l.registry, "--catalog-base", "scratch")
}

func TestTheOperatorKeepsOutOfTheApplicationsRepository(t *testing.T) {
	l := newLobby(t, "v1.0.0")
	l.release().expect(t, 0, "Published: 1.0.0", "")
	if tags := fixture.Tags(t, l.registry, "lobby"); len(tags) > 0 {
		t.Errorf("the application's repository has %v", tags)
	}
}

func TestAConfigWithoutRepositoriesIsRefusedWhereTheyCollide(t *testing.T) {
	for _, tag := range []string{"v1.0.0", "stable"} {
		l := newLobby(t, tag)
		fixture.Base{Architectures: []string{"amd64"}}.Push(t, l.registry+"/lobby:"+tag)
		file := l.dir + "/config/lobby.yaml"
		fixture.WriteFile(t, file, strings.Replace(fixture.ReadFile(t, file), "\nrepositories:", "\n#", 1))

		o := l.release()
		if said := o.stdout + o.stderr; o.status != 1 || !strings.Contains(said, "repositories.operator") || strings.Contains(said, "elete") {
			t.Errorf("with the tag %s: %+v", tag, o)
		}
		if tags := fixture.Tags(t, l.registry, "lobby"); len(tags) != 1 {
			t.Errorf("the application's repository has %v", tags)
		}
	}
}

func TestTheConfigNamesEachRepository(t *testing.T) {
	p := newPublisher(t, bareCatalog+"\nrepositories: {operator: one, bundle: two, catalog: three}")
	p.run("release", "--versions", "1.0.0").expect(t, 0, "/org/three:latest", "")
	p.run("export", "bundle-yaml").expect(t, 0, "image: "+p.registry+"/one@", "")

	p.run("mirror", p.registry, p.host+"/production", "--rewrite").expect(t, 0, "/production/three:latest", "")
	for _, image := range []string{"one:v1.0.0", "two:v1.0.0", "three:latest"} {
		_, err := crane.Digest(p.host + "/production/" + image)
		fixture.Must(t, err)
	}
}

func TestPublishedRepositoriesKeepTheirNames(t *testing.T) {
	p := newPublisher(t, bareCatalog)
	p.run("release", "--versions", "1.0.0").expect(t, 0, "Published:", "")
	file := p.dir + "/config/sample.yaml"
	settings := fixture.ReadFile(t, file)

	for key, published := range map[string]string{"operator": "sample", "bundle": "sample-operator", "catalog": "sample-operator-catalog"} {
		fixture.WriteFile(t, file, settings+"\nrepositories: {"+key+": other}")
		o := p.run("release")
		if want := "repositories." + key + " to " + published; o.status != 1 || !strings.Contains(o.stdout+o.stderr, want) {
			t.Errorf("want %q; got %+v", want, o)
		}
		if o := p.run("export", "bundle-yaml"); o.status != 1 {
			t.Errorf("with another %s, export gave %+v", key, o)
		}
	}
	if tags := fixture.Tags(t, p.registry, "other"); len(tags) > 0 {
		t.Errorf("it pushed %v", tags)
	}
}

func TestABundleNamesNoMaintainerThatNobodyHasSet(t *testing.T) {
	for _, settings := range []string{"", "csv: {maintainers: [{name: agones-olm maintainers, email: maintainers@example.com}]}"} {
		p := newPublisher(t, bareCatalog+"\n"+settings)
		p.run("release", "--versions", "1.0.0").expect(t, 0, "no errors, 0 warnings", "")
		if text := fmt.Sprint(fixture.Files(t, fixture.Pull(t, p.registry+"/sample-operator:v1.0.0", "amd64"))); strings.Contains(text, "maintainers") {
			t.Errorf("with %q, the bundle names a maintainer", settings)
		}
		p.run("export", "community", "--reviewer", "me").expect(t, 1, "", "csv.maintainers")
	}
}

func TestNoBundleRunsTheApplicationAsItsOperator(t *testing.T) {
	l := newLobby(t, "v1.0.0")
	file := l.dir + "/config/lobby.yaml"
	fixture.WriteFile(t, file, strings.Replace(fixture.ReadFile(t, file), "\nrepositories:", "\nregistry: "+l.registry+"\n#", 1))

	execute(t, "-C", l.dir, "--config", "lobby", "vendor").expect(t, 0, "", "")
	execute(t, "-C", l.dir, "--config", "lobby", "export", "bundle-yaml").expect(t, 1, "", "repositories.operator")
}
