package rules_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

const dependenciesFile edit.File = "metadata/dependencies.yaml"

func TestEachBundleCaseBreaksOnlyItsRule(t *testing.T) {
	linttest.RunCases(t, "bundle", linttest.OnBundle, bundleCases)
}

var bundleCases = []linttest.Case{{
	Rule: "bundle-load",
	Says: "mapping values are not allowed",
	Line: "}: [",
	Edit: edit.Service.Append("}: [\n"),
}, {
	Rule: "bundle-load",
	Says: "has no kind",
	Line: "Hello",
	Edit: edit.File("manifests/README.md").Put("Hello\n"),
}, {
	Rule: "bundle-load",
	Says: "the file is empty",
	Edit: edit.Service.Put(""),
}, {
	Rule: "bundle-load",
	Says: "hidden file",
	Edit: edit.File("manifests/.DS_Store").Put("x"),
}, {
	Rule: "bundle-load",
	Says: "may not hold a folder",
	Edit: edit.File("manifests/crds/a.yaml").Put("x"),
}, {
	Rule: "bundle-load",
	Says: "there is no ClusterServiceVersion",
	Edit: edit.CSV.Remove(),
}, {
	Rule: "bundle-load",
	Says: "a second ClusterServiceVersion",
	Line: "kind:",
	Edit: edit.Object("operators.coreos.com/v1alpha1", "ClusterServiceVersion", ""),
}, {
	Rule: "bundle-load",
	Says: "there is no metadata folder",
	Edit: edit.Annotations.Remove(),
}, {
	Rule: "bundle-load",
	Says: "has the key annotations",
	Edit: edit.Annotations.Swap("annotations:", "labels:"),
}, {
	Rule: "bundle-load",
	Says: "keywords must be a list",
	Line: "keywords",
	Edit: edit.CSV.Swap("[widgets]", "widgets"),
}, {
	Rule: "bundle-load",
	Says: "supported must be true or false",
	Line: "OwnNamespace",
	Edit: edit.CSV.Swap("supported: true", `supported: "true"`),
}, {
	Rule: "bundle-load",
	Says: `spec.version "one" is not valid`,
	Line: "version: one",
	Edit: edit.CSV.Swap("version: 1.2.0", "version: one"),
}, {
	Rule: "bundle-load",
	Says: "the bare version 1.60 as a number",
	Line: "version: 1.60",
	Edit: edit.CSV.Swap("version: 1.2.0", "version: 1.60"),
}, {
	Rule: "bundle-load",
	Says: "must be apiextensions.k8s.io/v1",
	Line: "apiVersion",
	Edit: edit.CRD.Swap("k8s.io/v1", "k8s.io/v2"),
}, {
	Rule: "bundle-load",
	Says: "the bare 5 as a number",
	Line: "sleep",
	Edit: edit.CSV.Append("                livenessProbe: {exec: {command: [sleep, 5]}}\n"),
}, {
	Rule: "bundle-format",
	Says: "the manifests are in manifests/",
	Line: "deploy/",
	Edit: edit.Annotations.Swap("manifests/", "deploy/"),
}, {
	Rule: "bundle-format",
	Says: "package.v1 is missing",
	Line: "annotations:",
	Edit: edit.Annotations.Swap("package.v1", "packet.v1"),
}, {
	Rule: "bundle-format",
	Says: "is plain, but",
	Line: "mediatype",
	Edit: edit.Annotations.Swap("registry+v1", "plain"),
}, {
	Rule: "bundle-format",
	Says: "Invalid semver",
	Line: "olm.package",
	Edit: dependenciesFile.Put("dependencies:\n- {type: olm.package, value: {packageName: gears, version: latest}}\n"),
}, {
	Rule: "bundle-objects",
	Says: "does not install a Deployment",
	Line: "kind:",
	Edit: edit.Object("apps/v1", "Deployment", ""),
}, {
	Rule: "bundle-objects",
	Says: "not allowed on this type",
	Line: "namespace:",
	Edit: edit.Object("v1", "ConfigMap", "  namespace: tools\n"),
}, {
	Rule: "bundle-csv",
	Says: "metadata.name",
	Line: "name: Widgets",
	Edit: edit.CSV.Swap("widgets.v1.2.0", "Widgets.v1.2.0"),
}, {
	Rule: "bundle-csv",
	Says: "MinKubeVersion has an invalid value: 1.30",
	Line: "minKubeVersion",
	Edit: edit.CSV.Swap("1.30.0", "1.30"),
}, {
	Rule: "bundle-csv",
	Says: "example must have a provided API",
	Line: `"Gadget"`,
	Edit: edit.CSV.Swap(`"Widget"`, `"Gadget"`),
}, {
	Rule: "bundle-csv",
	Says: "not a JSON list",
	Line: `"size": 3,`,
	Edit: edit.ExampleSpec(`{"size": 3,}`),
}, {
	Rule:     "bundle-csv",
	Severity: finding.Warning,
	Says:     "minKubeVersion is not informed",
	Line:     "spec:",
	Edit:     edit.CSV.Swap("  minKubeVersion: 1.30.0\n", ""),
}, {
	Rule: "bundle-crds",
	Says: "spec.scope: Unsupported value",
	Line: "scope:",
	Edit: edit.CRD.Swap("Namespaced", "Everywhere"),
}, {
	Rule: "bundle-contents",
	Says: "not found in bundle",
	Line: "widgets.example.com",
	Edit: edit.CRD.Remove(),
}, {
	Rule: "bundle-contents",
	Says: "invalid service account",
	Line: "name: operator",
	Edit: edit.Object("v1", "ServiceAccount", ""),
}, {
	Rule: "bundle-contents",
	Says: "invalid image pullspec",
	Line: "https://",
	Edit: edit.CSV.Swap("example.com/widgets/widget:", "https://example.com/widget:"),
}, {
	Rule: "bundle-contents",
	Says: `expected name "widgets-v1.2.0-1"`,
	Line: "name: widgets",
	Edit: edit.InSpec(`release: "1"`),
}, {
	Rule: "bundle-contents",
	Says: "maximum bundle compressed size",
	Edit: edit.Bulk(800_000),
}}
