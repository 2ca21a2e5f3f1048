package rules_test

import (
	"strings"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

const validWebhook = "{type: ValidatingAdmissionWebhook, generateName: check.example.com, deploymentName: widgets-operator, " +
	"sideEffects: None, admissionReviewVersions: [v1], " +
	"rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]}"

// withWebhook adds the validWebhook, with each old text replaced by the new one that follows it.
func withWebhook(oldAndNew ...string) edit.Edit {
	return edit.InSpec("webhookdefinitions: [" + strings.NewReplacer(oldAndNew...).Replace(validWebhook) + "]")
}

func inContainer(line string) edit.Edit {
	return edit.CSV.Swap("                resources:\n", "                "+line+"\n                resources:\n")
}

func inPod(line string) edit.Edit {
	return edit.CSV.Swap("              containers:\n", "              "+line+"\n              containers:\n")
}

func withConstraint(value string) edit.Edit {
	return dependencies.Put("dependencies:\n- {type: olm.constraint, value: " + value + "}\n")
}

// clusterCases are about what OLM and the API server refuse. test/e2e/verdicts asks them about the same kinds of fault.
var clusterCases = []linttest.Case{{
	Rule: "csv-accepted",
	Says: "sideEffects: Required value",
	Line: "webhookdefinitions",
	Edit: withWebhook("sideEffects: None, ", ""),
}, {
	Rule: "csv-accepted",
	Says: "Duplicate value",
	Line: "env:",
	Edit: inContainer("env: [{name: A}, {name: A}]"),
}, {
	Rule: "csv-accepted",
	Says: "metadata.labels: Invalid value",
	Line: "labels:",
	Edit: edit.CSV.Swap("  annotations:", "  labels: {tier: not valid}\n  annotations:"),
}, {
	Rule: "csv-accepted",
	Says: "a label has at most 63",
	Line: "name:",
	Edit: edit.CSV.Swap("name: widgets.v1.2.0", "name: "+strings.Repeat("w", 60)+".v1.2.0"),
}, {
	Rule: "deployment",
	Says: `volumeMounts[0].name: Not found: "tls"`,
	Line: "volumeMounts",
	Edit: inContainer("volumeMounts: [{name: tls, mountPath: /tls}]"),
}, {
	Rule: "deployment",
	Says: "must be less than or equal to memory limit",
	Line: "requests",
	Edit: edit.CSV.Append("                  limits: {memory: 1Mi}\n"),
}, {
	Rule: "deployment",
	Says: "is paused",
	Line: "paused",
	Edit: edit.CSV.Swap("          selector:", "          paused: true\n          selector:"),
}, {
	Rule: "deployment",
	Says: "metadata.labels: Invalid value",
	Line: "label:",
	Edit: edit.CSV.Swap("- name: widgets-operator\n", "- name: widgets-operator\n        label: {tier: not valid}\n"),
}, {
	Rule: "object-accepted",
	Says: "spec.ports[0].port: Invalid value: 70000",
	Line: "70000",
	Edit: edit.Service.Swap("8443", "70000"),
}, {
	Rule: "object-accepted",
	Says: "must start with a letter before Kubernetes 1.36",
	Line: "3widgets",
	Edit: edit.Service.Swap("widgets-metrics", "3widgets"),
}, {
	Rule: "object-accepted",
	Says: "resourceVersion: Forbidden",
	Line: "resourceVersion",
	Edit: edit.Object("v1", "ConfigMap", "  resourceVersion: '12'\n"),
}, {
	Rule: "object-accepted",
	Says: "which no current API server serves",
	Line: "v1beta1",
	Edit: edit.Object("policy/v1beta1", "PodDisruptionBudget", ""),
}, {
	Rule: "object-accepted",
	Says: "subjects[0].namespace: Required value",
	Line: "subjects",
	Edit: edit.Object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding",
		"roleRef: {kind: ClusterRole, name: view}\nsubjects: [{kind: ServiceAccount, name: operator}]\n"),
}, {
	Rule: "webhooks",
	Says: `names the Deployment "hooks"`,
	Line: "hooks",
	Edit: withWebhook("widgets-operator", "hooks"),
}, {
	Rule: "webhooks",
	Says: "cover every API group",
	Line: "webhookdefinitions",
	Edit: withWebhook("[example.com]", "['*']"),
}, {
	Rule: "webhooks",
	Says: "generateName: Invalid value",
	Line: "webhookdefinitions",
	Edit: withWebhook("check.example.com", "check"),
}, {
	Rule: "webhooks",
	Says: `operations[0]: Unsupported value: "create"`,
	Line: "webhookdefinitions",
	Edit: withWebhook("CREATE", "create"),
}, {
	Rule: "webhooks",
	Says: "does not support AllNamespaces alone",
	Line: "installModes",
	Edit: withWebhook("ValidatingAdmissionWebhook", "ConversionWebhook, conversionCRDs: [widgets.example.com]"),
}, {
	Rule: "webhooks",
	Says: "Service widgets.operator-service, which OLM makes",
	Line: "- name: widgets.operator",
	Edit: edit.All(edit.CSV.Swap("name: widgets-operator", "name: widgets.operator"), withWebhook("widgets-operator", "widgets.operator")),
}, {
	Rule: "apis",
	Says: `owns version "v1" of widgets.example.com, which is not served`,
	Line: "version: v1",
	Edit: edit.CRD.Swap("served: true", "served: false"),
}, {
	Rule: "apis",
	Says: `no CRD of the bundle has that name; the nearest is "widgets.example.com"`,
	Line: "widget.example.com",
	Edit: edit.CSV.Swap("- name: widgets.example.com", "- name: widget.example.com"),
}, {
	Rule: "apis",
	Says: `gears.example.com has the name "widget" too`,
	Line: "names:",
	Edit: edit.File("manifests/a.yaml").Put(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "gears.example.com"},
		"spec": {"group": "example.com", "scope": "Cluster", "names": {"kind": "Gear", "plural": "gears", "shortNames": ["widget"]},
		"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}]}}`),
}, {
	Rule: "apis",
	Says: `nothing can provide the required API "gears"`,
	Line: "gears",
	Edit: edit.CSV.Swap("    owned:", "    required: [{name: gears, version: v1, kind: Gear}]\n    owned:"),
}, {
	Rule: "apis",
	Says: `APIService v1.example.org names the Deployment ""`,
	Line: "apiservicedefinitions",
	Edit: edit.InSpec("apiservicedefinitions: {owned: [{name: gears, group: example.org, version: v1, kind: Gear}]}"),
}, {
	Rule: "requirements",
	Says: `the versionRange "1.3" of gears`,
	Line: "olm.constraint",
	Edit: withConstraint("{all: {constraints: [{not: {constraints: [{package: {packageName: gears, versionRange: '1.3'}}]}}]}}"),
}, {
	Rule: "requirements",
	Says: `unknown field "name"`,
	Line: "olm.constraint",
	Edit: withConstraint("{package: {name: gears, versionRange: '>=1.0.0'}}"),
}, {
	Rule: "requirements",
	Says: "must have type Bool",
	Line: "olm.constraint",
	Edit: withConstraint("{any: {constraints: [{cel: {rule: properties}}]}}"),
}, {
	Rule: "requirements",
	Says: "it has none of",
	Line: "olm.properties",
	Edit: edit.CSV.Swap("    support:", `    olm.properties: '[{"type": "olm.constraint", "value": {}}]'`+"\n    support:"),
}, {
	Rule:     "api-required",
	Severity: finding.Warning,
	Says:     "needs the API monitoring.coreos.com/v1",
	Line:     "apiVersion",
	Edit:     edit.Object("monitoring.coreos.com/v1", "ServiceMonitor", ""),
}, {
	Rule:     "api-required",
	Severity: finding.Warning,
	Says:     "Deployments in apps/v1",
	Line:     "nativeAPIs",
	Edit:     edit.InSpec("nativeAPIs: [{group: apps, version: v1, kind: Deployments}]"),
}, {
	Rule:     "api-required",
	Severity: finding.Warning,
	Says:     "Deployment in app/v1",
	Line:     "nativeAPIs",
	Edit:     edit.InSpec("nativeAPIs: [{group: app, version: v1, kind: Deployment}]"),
}, {
	Rule:     "references",
	Severity: finding.Warning,
	Says:     "without Secret tls",
	Line:     "volumes",
	Edit:     edit.All(inPod("volumes: [{name: a, secret: {secretName: tls}}]"), inContainer("volumeMounts: [{name: a, mountPath: /a}]")),
}, {
	Rule:     "references",
	Severity: finding.Warning,
	Says:     `the key "level", which ConfigMap operator lacks`,
	Line:     "env:",
	Edit: edit.All(
		edit.Object("v1", "ConfigMap", "data: {colour: red}\n"),
		inContainer("env: [{name: A, valueFrom: {configMapKeyRef: {name: operator, key: level}}}]"),
	),
}}
