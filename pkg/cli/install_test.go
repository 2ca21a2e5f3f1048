package cli

import (
	"bytes"
	"io"
	"log"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/registry"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// consumer runs commands in a project of the sample chart, with no cluster and an empty registry.
type consumer struct {
	*testing.T
	dir, registry, stdin string
}

// newConsumer adds the given lines to the sample's config, and vendors its charts.
func newConsumer(t *testing.T, config string) consumer {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	c := consumer{T: t, dir: t.TempDir(), registry: server.Listener.Addr().String() + "/sample"}
	t.Setenv("KUBECONFIG", filepath.Join(c.dir, "no-kubeconfig"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	fixture.WriteFile(t, filepath.Join(c.dir, "config", "sample.yaml"), "formatVersion: 1\nextends: sample\nregistry: "+c.registry+"\n"+config)
	c.expect(0, "", "vendor")
	return c
}

// expect returns stdout. stderr must hold the phrase, and a failure must print no result.
func (c consumer) expect(status int, phrase string, args ...string) string {
	c.Helper()
	var stdout, stderr bytes.Buffer
	got := Run(c.Context(), append([]string{"-C", c.dir, "--config", "sample"}, args...), strings.NewReader(c.stdin), &stdout, &stderr)
	printedOnFailure := status != 0 && stdout.Len() > 0
	if got != status || !strings.Contains(stderr.String(), phrase) || printedOnFailure {
		c.Errorf("%q: exit status %d, want %d with %q\n%.300s%s", args, got, status, phrase, &stdout, &stderr)
	}
	return stdout.String()
}

type printedObjects []unstructured.Unstructured

func (c consumer) objects(args ...string) (all printedObjects) {
	c.Helper()
	for _, document := range strings.Split("\n"+c.expect(0, "", args...), "\n---\n")[1:] {
		var object unstructured.Unstructured
		fixture.Must(c, yaml.Unmarshal([]byte(document), &object))
		all = append(all, object)
	}
	return all
}

func (p printedObjects) kinds() string {
	var kinds []string
	for _, object := range p {
		kinds = append(kinds, object.GetKind())
	}
	return strings.Join(kinds, " ")
}

// expect compares a field of the first object of a kind with YAML.
func (p printedObjects) expect(t *testing.T, kind, path, text string) {
	t.Helper()
	i := slices.IndexFunc(p, func(o unstructured.Unstructured) bool { return o.GetKind() == kind })
	if i < 0 {
		t.Fatalf("there is no %s among %s", kind, p.kinds())
	}
	got, _, _ := unstructured.NestedFieldNoCopy(p[i].Object, strings.Split(path, ".")...)
	var want any
	fixture.Must(t, yaml.Unmarshal([]byte(text), &want))
	gotText, _ := yaml.Marshal(got)
	wantText, _ := yaml.Marshal(want)
	if diff := cmp.Diff(string(wantText), string(gotText)); diff != "" {
		t.Errorf("%s %s (-want +got):\n%s", kind, path, diff)
	}
}

func TestInstallPrintsEachRoute(t *testing.T) {
	c := newConsumer(t, "")
	for route, want := range map[string]string{
		"olm":   "Namespace CatalogSource OperatorGroup Subscription Sample",
		"olmv1": "Namespace ClusterCatalog ClusterExtension Sample",
		"manifests": "Namespace CustomResourceDefinition CustomResourceDefinition ServiceAccount ClusterRole ClusterRoleBinding " +
			"Role RoleBinding ClusterRole Service Deployment Sample",
	} {
		if got := c.objects("install", "-o", "yaml", "--via", route).kinds(); got != want {
			t.Errorf("--via %s gives %s", route, got)
		}
	}

	olm := c.objects("install", "-o", "yaml", "--version", "1.1.0", "-n", "games",
		"--node-selector", "pool=a", "--resources", "limits.cpu=1", "--toleration", "spot")
	for path, want := range map[string]string{
		"spec.channel":             "stable",
		"spec.startingCSV":         "sample-operator.v1.1.0",
		"spec.installPlanApproval": "Manual",
		"spec.sourceNamespace":     "games",
		"spec.config.nodeSelector": "{pool: a, kubernetes.io/os: linux}",
		"spec.config.resources":    "{limits: {cpu: '1', memory: 256Mi}, requests: {cpu: 50m, memory: 128Mi}}",
		"spec.config.tolerations":  "[{key: spot, operator: Exists}]",
	} {
		olm.expect(t, "Subscription", path, want)
	}
	olm.expect(t, "CatalogSource", "spec.grpcPodConfig", "{extractContent: {catalogDir: /configs}, securityContextConfig: restricted}")
	olm.expect(t, "OperatorGroup", "spec.targetNamespaces", "[games]")

	global := c.objects("install", "-o", "yaml", "--global")
	global.expect(t, "OperatorGroup", "spec.targetNamespaces", "null")

	manual := c.objects("install", "-o", "yaml", "--via", "olmv1")
	manual.expect(t, "ClusterExtension", "spec.source.catalog.version", "1.2.0")
	automatic := c.objects("install", "-o", "yaml", "--via", "olmv1", "--approval", "Automatic")
	automatic.expect(t, "ClusterExtension", "spec.source.catalog.version", "null")
}

func TestInstallValues(t *testing.T) {
	c := newConsumer(t, "")
	file := func(text string) string {
		name := filepath.Join(t.TempDir(), "values.yaml")
		fixture.WriteFile(t, name, text)
		return name
	}
	spec := func(want string, args ...string) {
		t.Helper()
		c.objects(append([]string{"install", "-o", "yaml"}, args...)...).expect(t, "Sample", "spec", want)
	}
	spec("{replicas: 2}")
	spec("{replicas: 2, metrics: {enabled: true}}", "--set", "metrics.enabled=true")
	spec("{}", "-f", file("# nothing\n"))
	spec("{a: {b: 1, c: [w, z], d: null}}", "--set", "a.c[1]=z,a.d=null", "-f", file("a: {b: 1, c: [v]}"), "-f", file("a: {c: [w, x]}"))
	if out := c.expect(0, "", "install", "-o", "yaml", "-f", file("id: 9007199254740993")); !strings.Contains(out, "id: 9007199254740993\n") {
		t.Errorf("a large integer was rounded:\n%s", out)
	}
	for text, want := range map[string]string{
		"[a]":                            "not a mapping",
		"a: 1\n---\nb: 2":                "2 documents",
		"a: [":                           "line 1",
		"{apiVersion: v1, kind: Sample}": "whole object",
		"replicas: two":                  `is "two", and must be of type integer`,
	} {
		c.expect(2, want, "install", "-o", "yaml", "-f", file(text))
	}
}

func TestInstallRefusals(t *testing.T) {
	c := newConsumer(t, "catalog: {rebuilds: [1.1.1-1, 1.1.1-2]}")
	for args, want := range map[string]string{
		"--via helm":                    "want one of",
		"--version latest":              "is not a version",
		"--namespace A":                 "lower-case",
		"--name A_":                     "lower-case",
		"--operator-image a:b:c":        "not an image reference",
		"--image-pull-policy always":    "want Always",
		"--pull-secret A":               "name of a Secret",
		"--toleration a=b:Sometimes":    "the effect must be",
		"--toleration =b":               "want KEY",
		"--node-selector a":             "want KEY=VALUE",
		"--node-selector a=-":           "not a label",
		"--resources memory=1Gi":        "must be requests or limits",
		"--resources limits.cpu=lots":   "not an amount",
		"--resources limits.cpu=10m":    "requests.cpu would be 50m",
		"--env A":                       "want NAME=VALUE",
		"--env WATCH_NAMESPACE=a":       "--global",
		"--metrics-port 80":             "from 1024",
		"--set a":                       "has no value",
		"--values absent.yaml":          "absent.yaml",
		"--debug --health-port 9000":    "--via olm cannot carry --health-port (use --via manifests), --debug",
		"--via olmv1 --toleration a":    "--via olmv1 cannot carry --toleration",
		"--service-account a":           "use --via olmv1",
		"--via manifests --debug":       "needs an image that has dlv",
		"--via olmv1 --version 1.1.1-1": "give --version 1.1.1-2",

		"--via manifests --health-port 8443":   "would both be 8443",
		"--approval Automatic --pull-secret a": "takes it off",
		"--approval Automatic --version 1.0.0": "would not stop at 1.0.0",
	} {
		c.expect(2, want, append([]string{"install", "-o", "yaml"}, strings.Fields(args)...)...)
	}
	c.expect(1, `no channel "fast"`, "install", "-o", "yaml", "--channel", "fast")
	c.expect(1, "no cluster is configured", "install")
	c.expect(1, "no cluster is configured", "uninstall")
}

func TestInstallRefusesHugeValuesByTheirSize(t *testing.T) {
	c := newConsumer(t, "")
	huge := strings.Repeat("# a comment\n", bounded.Settings/10)
	file := filepath.Join(t.TempDir(), "values.yaml")
	fixture.WriteFile(t, file, huge)

	c.expect(2, "larger than the limit of 4 MiB", "install", "-o", "yaml", "-f", file)
	c.stdin = huge
	c.expect(2, "larger than the limit of 4 MiB", "install", "-o", "yaml", "-f", "-")
}

func TestInstallNeverTurnsToTheDefaultRegistry(t *testing.T) {
	var output bytes.Buffer
	status := Run(t.Context(), []string{"-C", t.TempDir(), "install", "-o", "yaml"}, strings.NewReader(""), &output, &output)
	if status != 1 || !strings.Contains(output.String(), "give --registry") {
		t.Errorf("in an empty folder, install exited %d and said %q", status, &output)
	}

	c := newConsumer(t, "")
	fixture.WriteFile(t, filepath.Join(c.dir, "config", "sample.yaml"), "extends: sample\nregistry: quay.io/agones-operator")
	c.expect(1, "no registry of yours", "install", "-o", "yaml")
	c.expect(1, "the project has no sample 1.3.0: give --registry", "export", "bundle-yaml", "--version", "1.3.0")
}

func TestInstallGrantsTheDefaultNamespaces(t *testing.T) {
	c := newConsumer(t, "api: {example: {rooms: [default]}}\n"+
		"install: {openShift: [{name: games, runAsUser: 1000, namespaces: rooms, accounts: [{name: sdk}]}]}")
	c.stdin = "replicas: 1"

	printed := c.objects("install", "-o", "yaml", "--cluster-type", "openshift", "-f", "-")
	printed.expect(t, "RoleBinding", "subjects", "[{kind: ServiceAccount, namespace: default, name: sdk}]")
}
