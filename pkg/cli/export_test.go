package cli

import (
	"archive/tar"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestExportBundleYAML(t *testing.T) {
	c := newConsumer(t, "catalog: {rebuilds: [1.2.0-1]}")
	image := "registry.example.com/rhel/sample@sha256:" + strings.Repeat("a", 64)
	args := []string{"export", "bundle-yaml", "--version", "1.2.0-1", "--operator-image", image, "--pull-secret", "rhel"}
	c.objects(args...).expect(t, "ServiceAccount", "imagePullSecrets", "[{name: rhel}]")

	file := filepath.Join(t.TempDir(), "install.yaml")
	c.expect(0, "Wrote", append(args, "--output", file)...)
	text := fixture.ReadFile(t, file)
	if text != c.expect(0, "", args...) || !strings.HasPrefix(text, "# sample-operator 1.2.0-1,") || !strings.Contains(text, "image: "+image) {
		t.Errorf("the file differs from stdout, or lacks the version or the image:\n%s", text)
	}
	c.expect(1, "", "export", "bundle-yaml", "--version", "0.9.0", "--output", file)
	if fixture.ReadFile(t, file) != text {
		t.Error("a failed export changed the file")
	}
}

func TestExportTurnsToTheRegistryOnlyForWhatTheProjectLacks(t *testing.T) {
	c := newConsumer(t, "")
	// The registry is empty, so whatever succeeds has not asked it.
	c.expect(0, "", "export", "kustomize-schema", "--version", "1.0.0")
	turned := "The project has no sample 1.3.0 and no --registry is given, so reading " + c.registry
	c.expect(1, turned, "export", "kustomize-schema", "--version", "1.3.0")
	c.expect(1, "publish there first", "export", "kustomize-schema", "--version", "1.0.0", "--registry", c.registry)
}

func TestExportUsage(t *testing.T) {
	c := newConsumer(t, "")
	const vars = "allocation-endpoint-vars --authorized-member user:a@example.com "
	for args, want := range map[string]string{
		"":                               "must be one of",
		"bundel-yaml --version 1.0.0":    "must be one of",
		"bundle-yaml --output=":          "is empty",
		"community --repository quay":    "want one of",
		vars:                             "context",
		vars + "--context a=101":         "from 0 to 100",
		vars + "--context a=0":           "every weight is 0",
		vars + "--context a --context a": "named twice",
	} {
		c.expect(2, want, append([]string{"export"}, strings.Fields(args)...)...)
	}
}

func TestExportCommunity(t *testing.T) {
	checkout := t.TempDir()
	submit := func(c consumer, status int, phrase, version string, more ...string) {
		t.Helper()
		before, err := fileset.ReadDir(checkout)
		fixture.Must(t, err)
		c.expect(status, phrase, append([]string{"export", "community", "--version", version, "--output", checkout}, more...)...)
		after, err := fileset.ReadDir(checkout)
		fixture.Must(t, err)
		for _, name := range before.Changes(after) {
			if _, existed := before[name]; existed || status != 0 {
				t.Errorf("submitting %s changed %s", version, name)
			}
		}
	}
	fixture.WriteFile(t, filepath.Join(checkout, "operators", "other", "ci.yaml"), "reviewers: [other]\n")
	submit(newConsumer(t, ""), 1, "names no maintainer", "1.0.0", "--reviewer", "me")
	submit(newConsumer(t, "csv: {maintainers: [{name: Me, email: me@example.com}]}"), 1, "me@example.com is a placeholder", "1.0.0", "--reviewer", "me")
	const contact = "maintainers: [{name: Team, email: team@studio.internal}]"
	submit(newConsumer(t, "csv: {provider: x, "+contact+"}"), 1, "check_required_fields", "1.0.0", "--reviewer", "me", "--repository", "openshift")

	c := newConsumer(t, "catalog: {rebuilds: [1.2.0-1]}\ncsv: {"+contact+"}")
	submit(c, 1, "give --reviewer", "1.0.0")
	submit(c, 0, "Wrote", "1.0.0", "--reviewer", "me")
	submit(c, 1, "would skip 1.1", "1.2.0")
	submit(c, 0, "Wrote", "1.1.1")
	submit(c, 0, "Wrote", "1.0.0")
	submit(c, 1, "second head", "1.1.0")
	submit(c, 1, "cannot take the rebuild", "1.2.0-1")
	submit(c, 1, "maps no template", "1.2.0", "--repository", "openshift")

	folder := filepath.Join(checkout, "operators", "sample-operator")
	c.expect(0, "", "validate", folder, "--select", "operatorhub-io")
	if ci := fixture.ReadFile(t, filepath.Join(folder, "ci.yaml")); !strings.Contains(ci, "updateGraph: semver-mode") {
		t.Errorf("ci.yaml is:\n%s", ci)
	}
	fixture.Must(t, os.Remove(filepath.Join(folder, "1.1.1", "metadata", "annotations.yaml")))
	submit(c, 1, "refuse a change to a bundle", "1.1.1")

	archive := c.expect(0, "", "export", "community", "--reviewer", "me", "--version", "1.2.0")
	first, err := tar.NewReader(strings.NewReader(archive)).Next()
	if err != nil || !strings.HasPrefix(first.Name, "operators/sample-operator/1.2.0/manifests/") {
		t.Errorf("the archive starts with %v: %v", first, err)
	}
}
