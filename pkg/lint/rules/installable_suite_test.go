package rules_test

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

const dependencies edit.File = "metadata/dependencies.yaml"

func TestEachInstallableCaseBreaksOnlyItsRule(t *testing.T) {
	linttest.RunCases(t, "installable", linttest.OnBundle, slices.Concat(installableCases, clusterCases, offeredCases))
}

var installableCases = []linttest.Case{{
	Rule:     "deployment",
	Severity: finding.Warning,
	Says:     "has no Deployment",
	Line:     "deployments:",
	Edit:     edit.All(edit.CSV.CutFrom("      deployments:"), edit.CSV.Append("      deployments: []\n")),
}, {
	Rule: "deployment",
	Says: "image: Required value",
	Line: "name: manager",
	Edit: edit.CSV.CutFrom("                image:"),
}, {
	Rule: "deployment",
	Says: "invalid image",
	Line: "${IMG}",
	Edit: edit.CSV.Swap("  image: example.com/widgets/operator:v1.2.0", "  image: ${IMG}"),
}, {
	Rule:    "deployment",
	Implies: "csv-accepted",
	Says:    "containers: Required value",
	Line:    "spec:",
	Edit:    edit.CSV.CutFrom("              containers:"),
}, {
	Rule: "deployment",
	Says: "(app=gears) does not match",
	Line: "selector:",
	Edit: edit.CSV.Swap("matchLabels: {app: widgets}", "matchLabels: {app: gears}"),
}, {
	Rule: "deployment",
	Says: "missing or empty",
	Line: "selector:",
	Edit: edit.CSV.Swap("matchLabels: {app: widgets}", "matchLabels: {}"),
}, {
	Rule: "deployment",
	Says: "no install strategy",
	Line: "strategy:",
	Edit: edit.CSV.Swap("strategy: deployment", "strategy: helm"),
}, {
	Rule: "service-account",
	Says: "which nothing creates",
	Line: "serviceAccountName",
	Edit: edit.CSV.Swap("- serviceAccountName: operator", "- serviceAccountName: other"),
}, {
	Rule:     "service-account",
	Severity: finding.Warning,
	Says:     "default, which has no permissions",
	Line:     "spec:",
	Edit:     edit.CSV.Swap("              serviceAccountName: operator\n", ""),
}, {
	Rule: "service-account",
	Says: "rules[0].apiGroups: Required value",
	Line: "resources: [widgets]",
	Edit: edit.CSV.Swap("apiGroups: [example.com], ", ""),
}, {
	Rule: "crd-accepted",
	Says: "properties[size].type: Unsupported value",
	Line: "type: whole",
	Edit: edit.CRD.Swap("type: integer", "type: whole"),
}, {
	Rule: "crd-accepted",
	Says: "undefined field 'sise'",
	Line: "rule:",
	Edit: edit.CRD.Swap("self.size", "self.sise"),
}, {
	Rule: "crd-accepted",
	Says: "properties[colour].default",
	Line: "default: 7",
	Edit: edit.CRD.Swap("default: red", "default: 7"),
}, {
	Rule: "crd-accepted",
	Says: "no API server since 1.22",
	Line: "v1beta1",
	Edit: edit.AsV1beta1(),
}, {
	Rule:     "example-valid",
	Severity: finding.Warning,
	Says:     "less than or equal to 100",
	Line:     `"size": 101`,
	Edit:     edit.ExampleSpec(`{"size": 101}`),
}, {
	Rule:     "example-valid",
	Severity: finding.Warning,
	Says:     "unlucky size",
	Line:     `"size": 13`,
	Edit:     edit.ExampleSpec(`{"size": 13}`),
}, {
	Rule:     "example-valid",
	Severity: finding.Warning,
	Says:     "spec.size: Required value",
	Line:     `"spec"`,
	Edit:     edit.ExampleSpec(`{}`),
}, {
	Rule:     "example-valid",
	Severity: finding.Warning,
	Says:     "does not serve",
	Line:     "example.com/v1",
	Implies:  "apis",
	Edit:     edit.CRD.Swap("served: true", "served: false"),
}, {
	Rule:     "example-valid",
	Severity: finding.Warning,
	Says:     "spec.ports[0].name",
	Line:     `"ports"`,
	Edit:     edit.ExampleSpec(`{"size": 3, "ports": [{"name": "a"}], "extra": {"kept": 1}}`),
}, {
	Rule:     "descriptor-paths",
	Severity: finding.Warning,
	Says:     `no "numbr" there; the nearest is "number"`,
	Line:     "numbr",
	Edit:     edit.CSV.Swap("].number", "].numbr"),
}, {
	Rule:     "descriptor-paths",
	Severity: finding.Warning,
	Says:     `status descriptor "status.phase"`,
	Line:     "status.phase",
	Edit:     edit.CSV.Swap("path: phase", "path: status.phase"),
}, {
	Rule:     "one-object-per-file",
	Severity: finding.Warning,
	Says:     "ignores the 1 document",
	Line:     "kind: Secret",
	Edit:     edit.Service.Append("---\nkind: Secret\n"),
}, {
	Rule:     "one-object-per-file",
	Severity: finding.Warning,
	Says:     "is also in extra.yaml",
	Line:     "name:",
	Edit:     edit.All(edit.Object("v1", "Service", "spec: {clusterIP: None}\n"), edit.Service.Swap("widgets-metrics", "operator")),
}, {
	Rule:     "packed-size",
	Severity: finding.Warning,
	Says:     "89% of",
	Line:     "apiVersion",
	Edit:     edit.Bulk(700_000),
}, {
	Rule: "packed-size",
	Says: "that OLM can unpack",
	Line: "properties",
	Edit: edit.File("metadata/properties.yaml").Put(
		"properties: [{type: bulk, value: " + base64.StdEncoding.EncodeToString(edit.Noise(800_000)) + "}]\n",
	),
}, {
	Rule:     "olm-v1",
	Severity: finding.Warning,
	Says:     "AllNamespaces",
	Line:     "installModes",
	Edit:     edit.CSV.Swap("AllNamespaces, supported: true", "AllNamespaces, supported: false"),
}, {
	Rule:     "olm-v1",
	Severity: finding.Warning,
	Says:     "requires the CRD gears.example.com",
	Line:     "gears",
	Edit:     edit.CSV.Swap("    owned:", "    required: [{name: gears.example.com, version: v1, kind: Gear}]\n    owned:"),
}, {
	Rule:     "olm-v1",
	Severity: finding.Warning,
	Says:     "owns an APIService",
	Line:     "owned",
	Edit:     edit.InSpec("apiservicedefinitions: {owned: [{name: gears, group: example.org, version: v1, kind: Gear, deploymentName: widgets-operator}]}"),
}, {
	Rule:     "olm-v1",
	Severity: finding.Warning,
	Says:     "dependency of type olm.package",
	Line:     "gears",
	Edit:     dependencies.Put("dependencies:\n- {type: olm.package, value: {packageName: gears, version: 1.0.0}}\n"),
}, {
	Rule: "private-key",
	Says: "holds a private key",
	Line: "BEGIN",
	Edit: edit.Object(
		"v1",
		"Secret",
		"stringData:\n  key: |\n    "+strings.ReplaceAll(keyShaped("RSA "), "\n", "\n    "),
	),
}, {
	Rule: "private-key",
	Says: "a private key",
	Line: "key:",
	Edit: edit.Object("v1", "ConfigMap", "data:\n  key: "+strconv.Quote(keyShaped(""))),
}, {
	Rule: "private-key",
	Says: "base64-encoded",
	Line: "tls.key",
	Edit: encodedKey(""),
}, {
	Rule: "private-key",
	Says: "key, base64",
	Line: "tls.key",
	Edit: encodedKey("\n"),
}, {
	Rule: "private-key",
	Says: ", base64-encoded",
	Line: "tls.key",
	Edit: encodedKey("#\n"),
}, {
	Rule: "read-as-written",
	Says: "the bare 1.60 as the number 1.6",
	Line: "support:",
	Edit: edit.CSV.Swap("support: Example", "support: 1.60"),
}, {
	Rule: "read-as-written",
	Says: "the bare no as the boolean false",
	Line: "certified",
	Edit: edit.Object("v1", "ConfigMap", "  labels: {certified: no}\n"),
}, {
	Rule: "read-as-written",
	Says: `the bare 4.10 as "4.1"`,
	Line: "4.10",
	Edit: edit.Annotations.Swap("v4.17", "4.10"),
}, {
	Rule: "read-as-written",
	Says: `the version "v1.2.0"`,
	Line: "version: v1.2.0",
	Edit: edit.CSV.Swap("version: 1.2.0", "version: v1.2.0"),
}, {
	Rule: "read-as-written",
	Says: "cannot read the skipRange",
	Line: "skipRange",
	Edit: edit.CSV.Swap("    support:", "    olm.skipRange: '>=v1.1'\n    support:"),
}, {
	Rule: "read-as-written",
	Says: "port must be a number",
	Line: "port:",
	Edit: edit.Service.Swap("8443", "https"),
}, {
	Rule: "read-as-written",
	Says: "dependencies must be a list",
	Line: "dependencies",
	Edit: dependencies.Put("dependencies: none\n"),
}, {
	Rule:     "read-as-written",
	Severity: finding.Warning,
	Says:     `the bare y as "true"`,
	Line:     "y:",
	Edit:     edit.CRD.Swap("              ports:", "              y: {type: integer}\n              ports:"),
}, {
	Rule:     "known-fields",
	Severity: finding.Warning,
	Says:     `"replace" is unknown here, and has no effect; the nearest is "replaces"`,
	Line:     "replace:",
	Edit:     edit.InSpec("replace: widgets.v1.1.0"),
}, {
	Rule:     "known-fields",
	Severity: finding.Warning,
	Says:     "x-kubernetes-patch-strategy",
	Line:     "merge",
	Edit:     edit.CRD.Swap("number:", "number:\n                      x-kubernetes-patch-strategy: merge"),
}, {
	Rule:     "known-fields",
	Severity: finding.Warning,
	Says:     `"displayName" is repeated`,
	Line:     "displayName: Widgets",
	Edit:     edit.InSpec("displayName: First"),
}, {
	Rule: "package-name",
	Says: `named "My_Widgets"`,
	Line: "package.v1",
	Edit: edit.Annotations.Swap("widgets", "My_Widgets"),
}, {
	Rule:     "image-labels",
	Severity: finding.Warning,
	Says:     `"fast" here, but "stable"`,
	Line:     "channels",
	Edit:     edit.Annotations.Swap("stable", "fast"),
}}
