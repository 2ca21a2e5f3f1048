package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/test/arcade"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestInitWritesAConfigThatNeedsNoEdit(t *testing.T) {
	dir, repository := t.TempDir(), fixture.Repository(t, arcade.Chart(t))
	initialize := []string{"-C", dir, "init", "--chart", "arcade", "--repo", repository}
	execute(t, initialize...).expect(t, 0, "--config arcade release --registry HOST/NAMESPACE\n", "")
	written := fixture.ReadFile(t, dir+"/config/arcade.yaml")
	fixture.Golden(t, "testdata/arcade.yaml", strings.ReplaceAll(written, repository, "REPOSITORY"))
	execute(t, initialize...).expect(t, 1, "", "--force overwrites it")

	for _, command := range []string{"vendor", "generate", "validate"} {
		execute(t, "-C", dir, "--config", "arcade", command).expect(t, 0, "", "")
	}
	files, err := filepath.Glob(dir + "/bundles/*/" + arcade.Version + "/manifests/*.clusterserviceversion.yaml")
	if err != nil || len(files) != 1 {
		t.Fatalf("CSVs: %v %v", files, err)
	}
	var csv v1alpha1.ClusterServiceVersion
	fixture.Must(t, yaml.Unmarshal([]byte(fixture.ReadFile(t, files[0])), &csv))

	if diff := cmp.Diff(map[string][]string{
		"kinds":    {"Arcade", "Cabinet", "Hero", "Shard", "Trophy"},
		"images":   {"arcade/exporter@sha256:" + strings.Repeat("0123456789abcdef", 4), "arcade/server:7.2", "arcade/tools:3", "tools/cache:6"},
		"bind":     {"arcade-staff", "view"},
		"escalate": {"arcade-staff"},
	}, factsOf(csv)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func factsOf(csv v1alpha1.ClusterServiceVersion) map[string][]string {
	facts := map[string][]string{}
	for _, owned := range csv.Spec.CustomResourceDefinitions.Owned {
		facts["kinds"] = append(facts["kinds"], owned.Kind)
	}
	for _, related := range csv.Spec.RelatedImages {
		if name, isOperand := strings.CutPrefix(related.Image, "registry.example.com/"); isOperand && related.Image != csv.Annotations["containerImage"] {
			facts["images"] = append(facts["images"], name)
		}
	}
	for _, rule := range csv.Spec.InstallStrategy.StrategySpec.ClusterPermissions[0].Rules {
		for _, verb := range []string{"bind", "escalate"} {
			if slices.Contains(rule.Verbs, verb) {
				facts[verb] = append(facts[verb], rule.ResourceNames...)
			}
		}
	}

	for _, list := range facts {
		slices.Sort(list)
	}
	return facts
}

// smallChart has one ConfigMap, with the given text as its value on line 5.
func smallChart(value string) fixture.Chart {
	return fixture.Chart{Name: "small", Version: "1.0.0", Files: map[string][]byte{
		"Chart.yaml":         []byte("apiVersion: v2\nname: small\nversion: 1.0.0\n"),
		"values.yaml":        []byte("domain: \"\"\n"),
		"templates/map.yaml": []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: small}\ndata:\n  value: " + value + "\n"),
	}}
}

func TestInitRefusesWithTheCauseAndWritesNothing(t *testing.T) {
	const crdWithCA = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things.example.com
  annotations: {ca: {{ (genCA "small" 1).Cert | b64enc }} }
spec:
  group: example.com
  names: {kind: Thing, plural: things}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`
	for want, chart := range map[string]fixture.Chart{
		"templates/map.yaml:5: the templates pass the limit of 256 MiB":     smallChart(`{{ repeat 3000000000 "x" }}`),
		"templates/map.yaml:5: the templates pass the limit of 500000 loop": smallChart(`{{ range 1000000 }}{{ range 1000000 }}{{ end }}{{ end }}`),
		"templates/map.yaml:5":                                    smallChart(`{{ .Values.no.such.key }}`),
		"templates/thing.yaml: a CRD holds a value that the":      smallChart("x").With("templates/thing.yaml", crdWithCA),
		"values.yaml: it has more than the limit of 20000 values": smallChart("x").With("values.yaml", "many: ["+strings.Repeat("0,", 200_000)+"0]"),
		"it is a library chart":                                   smallChart("x").Edited(t, "Chart.yaml", "name:", "type: library\nname:"),
	} {
		dir := t.TempDir()
		execute(t, "-C", dir, "init", "--chart", "small", "--repo", fixture.Repository(t, chart)).expect(t, 1, "", want)
		if written, _ := os.ReadDir(dir); len(written) > 0 {
			t.Errorf("%s: %v is written", want, written)
		}
	}
}

func TestInitTakesAChartsSourceAndValuesThatItRequires(t *testing.T) {
	source, dir := t.TempDir(), t.TempDir()
	for name, text := range smallChart(`{{ required "a domain is needed" .Values.domain }}`).Files {
		fixture.WriteFile(t, filepath.Join(source, name), string(text))
	}

	execute(t, "-C", dir, "init", "--chart", "small", "--repo", source, "--set", "Domain=a").expect(t, 1, "", "no value Domain. Did you mean domain?")
	execute(t, "-C", dir, "init", "--chart", "small", "--repo", source, "--set", "domain=play.example.com").expect(t, 0, "small 1.0.0", "")
	execute(t, "-C", dir, "--config", "small", "vendor").expect(t, 0, "", "")
	execute(t, "-C", dir, "--config", "small", "install", "-o", "yaml", "--via", "manifests", "--operator-image", "localhost/own:v1").expect(t, 0, "domain: play.example.com", "")
}

// initSmall runs init, and then all that must pass with its config. It returns the project's folder.
func initSmall(t *testing.T, repository string, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	execute(t, append([]string{"-C", dir, "init", "--chart", "small", "--repo", repository}, flags...)...).expect(t, 0, "", "")
	for _, command := range []string{"vendor", "generate", "validate"} {
		execute(t, "-C", dir, "--config", "small", command).expect(t, 0, "", "")
	}
	return dir
}

func loadSmall(t *testing.T, dir string) *config.Config {
	t.Helper()
	cfg, err := config.Load(dir, "small")
	fixture.Must(t, err)
	return cfg
}

func TestInitCoversEveryVersionInTheRange(t *testing.T) {
	const service = "{{ if .Values.hub }}%s\napiVersion: v1\nkind: Service\nmetadata: {name: hub}\n{{ end }}\n"
	const hook = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: migration\n  annotations:\n    helm.sh/hook: pre-upgrade\n"
	newest := smallChart("x").With("values.yaml", "hub: false\ntag: ''\n").With("templates/hub.yaml", fmt.Sprintf(service, ""))
	needsTag := newest.With("templates/hub.yaml", fmt.Sprintf(service, `{{ $_ := required "a tag is needed" .Values.tag }}`))
	hasHook := needsTag.With("templates/hook.yaml", hook)
	repository := fixture.Repository(t, hasHook, needsTag.As("1.1.0"), needsTag.As("1.2.0"), newest.As("1.3.0"), newest.As("1.4.0"))

	cfg := loadSmall(t, initSmall(t, repository, "--versions", ">=1.0.0"))
	var ranges []string
	for _, profile := range cfg.Profiles {
		ranges = append(ranges, profile.Versions.String())
	}
	if diff := cmp.Diff([]string{">=1.3.0", ">=1.1.0 <1.3.0", "<1.1.0"}, ranges); diff != "" {
		t.Errorf("the profiles' versions (-want +got):\n%s", diff)
	}
	if len(cfg.Waivers) > 0 {
		t.Errorf("waived %v", cfg.Waivers)
	}
}

func TestInitTakesAChartThatNamesNoNamespaceAndGeneratesNothing(t *testing.T) {
	chart := smallChart("x").With("templates/secret.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: small}}")
	if cfg := loadSmall(t, initSmall(t, fixture.Repository(t, chart))); len(cfg.Waivers) > 0 {
		t.Errorf("it waives %v", cfg.Waivers)
	}
}

func TestInitLetsAnUpgradeDeleteADroppedKind(t *testing.T) {
	older := smallChart("x").With("values.yaml", "quota: false\n").
		With("templates/quota.yaml", "{{ if .Values.quota }}\napiVersion: v1\nkind: ResourceQuota\nmetadata: {name: small}\n{{ end }}\n")

	cfg := loadSmall(t, initSmall(t, fixture.Repository(t, older, smallChart("x").As("1.1.0")), "--versions", ">=1.0.0"))
	if got := fmt.Sprint(cfg.Operator.Removes); got != "[{resourcequotas >=1.1.0}]" || len(cfg.Waivers) > 0 {
		t.Errorf("it removes %s, with the waivers %v", got, cfg.Waivers)
	}
}

func TestInitNamesTheOlderVersionThatCannotBeReleased(t *testing.T) {
	repository := fixture.Repository(t, smallChart(`{{ .Values.no.such.key }}`), smallChart("x").As("1.1.0"))

	result := execute(t, "-C", t.TempDir(), "init", "--chart", "small", "--repo", repository, "--versions", ">=1.0.0")
	result.expect(t, 1, "", "small 1.0.0 cannot be released")
	result.expect(t, 1, "", "give --versions '>=1.1.0'")
}

// withOwnResource renders a Store for each item of the value stores, and its CRD requires a provider that fits schema.
func withOwnResource(schema string) fixture.Chart {
	return smallChart("x").With("values.yaml", "stores:\n  - {name: main, provider: null}\n").
		With("templates/store.yaml", `{{ range .Values.stores }}
---
apiVersion: example.com/v1
kind: Store
metadata: {name: {{ .name }} }
spec:
  provider: {{ .provider }}
{{ end }}
`).
		With("crds/stores.yaml", `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stores.example.com
spec:
  group: example.com
  names: {kind: Store, plural: stores}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, required: [provider], properties: {provider: `+schema+`}}
`)
}

func TestInitWritesAnExampleThatTheChartsOwnCRDsAccept(t *testing.T) {
	cfg := loadSmall(t, initSmall(t, fixture.Repository(t, withOwnResource("{type: string}"))))
	if got := fmt.Sprint(cfg.API.Example); got != "map[stores:[map[name:main provider:example]]]" {
		t.Errorf("the example is %s", got)
	}

	strict := fixture.Repository(t, withOwnResource("{type: string, enum: [disk]}"))
	execute(t, "-C", t.TempDir(), "init", "--chart", "small", "--repo", strict).
		expect(t, 1, "", "templates/store.yaml: its own CRD refuses Store main: spec.provider")
	initSmall(t, strict, "--set", "stores[0].name=main,stores[0].provider=disk")
}

func TestInitPutsValuesOfEveryTypeInTheExample(t *testing.T) {
	const given = `{a.b: 1, empty: [], nothing: null, ports: [80, 443], ratio: 0.5, share: 1, users: [{name: ann}]}`
	values := filepath.Join(t.TempDir(), "values.yaml")
	fixture.WriteFile(t, values, given)

	cfg := loadSmall(t, initSmall(t, fixture.Repository(t, smallChart("{{ toJson .Values | sha256sum }}").With("values.yaml", "share: 0.25\n")), "--values", values))
	const want = "map[a.b:1 empty:[] nothing:<nil> ports:[80 443] ratio:0.5 share:1 users:[map[name:ann]]]"
	if got := fmt.Sprint(cfg.API.Example); got != want {
		t.Errorf("the example is %s, want %s", got, want)
	}
	if len(cfg.Adapt.Defaults) > 0 || len(cfg.API.Fields) > 0 {
		t.Errorf("want no defaults and no types, got %v and %v", cfg.Adapt.Defaults, cfg.API.Fields)
	}
}
