package bundle_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// lobbies has one of the two spec fields that the sample's config describes, and a version that is not served.
const lobbies = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lobbies.games.example.com}
spec:
  group: games.example.com
  names: {kind: Lobby}
  versions:
    - {name: v1alpha1, served: false}
    - {name: v1beta1, served: true}
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {properties: {spec: {properties: {players: {}}}}}}}
`

var digest = "@sha256:" + strings.Repeat("a", 64)

func input(t *testing.T) bundle.Input {
	t.Helper()
	cfg, err := config.Load(t.TempDir(), "sample")
	fixture.Must(t, err)
	definition, err := crd.Parse([]byte(lobbies))
	fixture.Must(t, err)

	return bundle.Input{
		Config:        cfg,
		Version:       version.Version{Major: 1, Minor: 2},
		Date:          time.Date(2026, time.March, 1, 1, 0, 0, 0, time.FixedZone("east", 2*60*60)),
		Analysis:      &chart.Analysis{},
		CRDs:          []crd.CRD{definition},
		OperatorImage: "registry.example.com/sample" + digest,
	}
}

func build(t *testing.T, in bundle.Input) *bundle.Bundle {
	t.Helper()
	b, err := bundle.New(in)
	fixture.Must(t, err)
	return b
}

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

func TestFiles(t *testing.T) {
	b := build(t, input(t))

	expectEqual(t, "files", b.Files.Names(), []string{
		"manifests/lobbies.games.example.com.crd.yaml",
		"manifests/sample-operator-metrics-reader.clusterrole.yaml",
		"manifests/sample-operator-metrics.service.yaml",
		"manifests/sample-operator.clusterserviceversion.yaml",
		"manifests/samples.charts.example.com.crd.yaml",
		"metadata/annotations.yaml",
		"tests/scorecard/config.yaml",
	})
	expectEqual(t, "the chart's CRD", string(b.Files["manifests/lobbies.games.example.com.crd.yaml"]), lobbies)
	expectEqual(t, "createdAt", b.CSV.Annotations["createdAt"], "2026-02-28T23:00:00Z")
	expectEqual(t, "a second build", build(t, input(t)).Files, b.Files)
}

func TestTheVersionDecidesNameChannelsAndKubernetes(t *testing.T) {
	type listing struct{ Name, Version, Release, Kubernetes, Channels, DefaultChannel string }

	for text, want := range map[string]listing{
		"1.1.0":    {"sample-operator.v1.1.0", "1.1.0", "[]", "1.30.0", "stable,stable-v1.1", "stable"},
		"1.2.0-3":  {"sample-operator-v1.2.0-3", "1.2.0", "[3]", "1.32.0", "stable,stable-v1.2", "stable"},
		"1.3.0-rc": {"sample-operator.v1.3.0-rc", "1.3.0-rc", "[]", "1.32.0", "candidate", ""},
	} {
		v, err := version.Parse(text)
		fixture.Must(t, err)
		in := input(t)
		in.Version = v

		b := build(t, in)
		labels, err := bundle.Labels(b.Files)
		fixture.Must(t, err)

		expectEqual(t, text, listing{
			Name:           b.CSV.Name,
			Version:        b.CSV.Spec.Version.String(),
			Release:        fmt.Sprint(b.CSV.Spec.Release.Release),
			Kubernetes:     b.CSV.Spec.MinKubeVersion,
			Channels:       labels["operators.operatorframework.io.bundle.channels.v1"],
			DefaultChannel: labels["operators.operatorframework.io.bundle.channel.default.v1"],
		}, want)
	}
}

func TestRelatedImagesHaveDistinctNames(t *testing.T) {
	in := input(t)
	in.Analysis.Objects = []chart.Object{
		{Images: []string{"a.example.com/server:1", "b.example.com/server:1", "c.example.com/server-2:1"}},
		{Images: []string{"a.example.com/server:1", "d.example.com/sample-operator:1"}},
	}

	expectEqual(t, "related images", build(t, in).CSV.Spec.RelatedImages, []v1alpha1.RelatedImage{
		{Name: "sample-operator", Image: in.OperatorImage},
		{Name: "server", Image: "a.example.com/server:1"},
		{Name: "server-2", Image: "b.example.com/server:1"},
		{Name: "server-2-2", Image: "c.example.com/server-2:1"},
		{Name: "sample-operator-2", Image: "d.example.com/sample-operator:1"},
	})
}

func TestOnlyABundleOfDigestsWorksDisconnected(t *testing.T) {
	for image, want := range map[string]string{"example.com/server" + digest: "true", "example.com/server:1": "false"} {
		in := input(t)
		in.Analysis.Objects = []chart.Object{{Images: []string{image}}}

		expectEqual(t, image, build(t, in).CSV.Annotations["features.operators.openshift.io/disconnected"], want)
	}
}

func TestTheConfigsAnnotationsWin(t *testing.T) {
	in := input(t)
	in.Config.CSV.Annotations = map[string]string{"support": "Another team"}

	expectEqual(t, "support", build(t, in).CSV.Annotations["support"], "Another team")
}

func TestOwnedAPIsDescribeOnlyWhatTheVersionHas(t *testing.T) {
	in := input(t)
	in.Analysis.Defaults = config.Values{"replicas": 1}
	object := func(kind, namespace, hook string) chart.Object {
		return chart.Object{GVK: schema.GroupVersionKind{Version: "v1", Kind: kind}, Namespace: namespace, Hook: hook}
	}
	in.Analysis.Objects = []chart.Object{
		object("Service", "sample-system", ""),
		object("Service", "sample-system", ""),
		object("ConfigMap", "sample-system", ""),
		object("Secret", "elsewhere", ""),
		object("Job", "sample-system", "pre-delete"),
	}

	var got []string
	for _, owned := range build(t, in).CSV.Spec.CustomResourceDefinitions.Owned {
		words := []string{owned.Kind, owned.Version}
		for _, descriptor := range owned.SpecDescriptors {
			words = append(words, "spec."+descriptor.Path)
		}
		for _, descriptor := range owned.StatusDescriptors {
			words = append(words, "status."+descriptor.Path)
		}
		for _, resource := range owned.Resources {
			words = append(words, resource.Kind)
		}
		got = append(got, strings.Join(words, " "))
	}

	expectEqual(t, "owned APIs", got, []string{
		"Sample v1alpha1 spec.replicas status.conditions status.version ConfigMap Service",
		"Lobby v1beta1 spec.players Pod",
		"Lobby v1 spec.players Pod",
	})
}

func TestExamplesStartWithTheOperatorsResource(t *testing.T) {
	var examples []metav1.TypeMeta
	fixture.Must(t, json.Unmarshal([]byte(build(t, input(t)).CSV.Annotations["alm-examples"]), &examples))

	expectEqual(t, "examples", examples, []metav1.TypeMeta{
		{APIVersion: "charts.example.com/v1alpha1", Kind: "Sample"},
		{APIVersion: "games.example.com/v1", Kind: "Lobby"},
	})
}

func TestNewRefuses(t *testing.T) {
	for want, spoil := range map[string]func(*bundle.Input){
		"has no row for 0.9": func(in *bundle.Input) { in.Version = version.Version{Minor: 9} },
		"the CRD lobbies.games.example.com is defined twice":  func(in *bundle.Input) { in.CRDs = append(in.CRDs, in.CRDs[0]) },
		"the CRD samples.charts.example.com is defined twice": func(in *bundle.Input) { in.CRDs[0].Name = "samples.charts.example.com" },
	} {
		in := input(t)
		spoil(&in)

		_, err := bundle.New(in)
		expectError(t, err, want)
	}
}

func TestReadTakesBackWhatNewWrote(t *testing.T) {
	in := input(t)
	in.Version.Release = 1
	written := build(t, in)

	read, err := bundle.Read(written.Files)
	fixture.Must(t, err)

	asJSON := func(b *bundle.Bundle) string {
		text, err := json.MarshalIndent(b.CSV, "", " ")
		fixture.Must(t, err)
		return string(text)
	}
	expectEqual(t, "the CSV", asJSON(read), asJSON(written))
	expectEqual(t, "the operator's image", bundle.OperatorImage(read.CSV), in.OperatorImage)

	var kinds []string
	for _, c := range read.CRDs {
		kinds = append(kinds, c.Kind)
	}
	expectEqual(t, "CRDs", kinds, []string{"Lobby", "Sample"})
}

func TestReadNamesTheFileAtFault(t *testing.T) {
	for _, name := range []string{
		"manifests/sample-operator.clusterserviceversion.yaml",
		"manifests/lobbies.games.example.com.crd.yaml",
	} {
		for _, damage := range []string{"", "a: [", "spec: 1"} {
			files := build(t, input(t)).Files
			files[name] = []byte(damage)

			_, err := bundle.Read(files)
			expectError(t, err, name+": ")
		}
	}

	_, err := bundle.Read(fileset.Set{})
	expectError(t, err, "no file named *.clusterserviceversion.yaml")

	_, err = bundle.Labels(fileset.Set{"metadata/annotations.yaml": []byte("a: [")})
	expectError(t, err, "metadata/annotations.yaml: ")
}
