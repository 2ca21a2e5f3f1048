package rules_test

import (
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

func withProperties(list string) edit.Edit {
	return edit.File("metadata/properties.yaml").Put("properties:\n" + list + "\n")
}

func withMaxOpenShift(value string) edit.Edit {
	return withProperties("- {type: olm.maxOpenShiftVersion, value: " + value + "}")
}

func inAnnotations(line string) edit.Edit {
	return edit.CSV.Swap("    capabilities:", "    "+line+"\n    capabilities:")
}

func withPermission(field, rule string) edit.Edit {
	if field == "permissions" {
		return edit.CSV.Swap("      deployments:", "        - "+rule+"\n      deployments:")
	}
	return edit.CSV.Swap("      permissions:", "      "+field+": [{serviceAccountName: operator, rules: ["+rule+"]}]\n      permissions:")
}

const readNodes = "{apiGroups: [''], resources: [nodes], verbs: [get]}"

var (
	convertedByWebhook = edit.CRD.Swap("  versions:\n", "  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], "+
		"clientConfig: {service: {name: webhook, namespace: system}}}}\n  versions:\n")
	secondVersion = edit.CRD.Swap("  versions:\n", "  versions:\n  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}\n")
	ownNamespace  = inContainer("env: [{name: WATCH_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]")
)

// offeredCases are about what a bundle offers, and does not deliver.
var offeredCases = []linttest.Case{{
	Rule: "properties",
	Says: "olm.gvk property, whose value has the wrong form",
	Line: "olm.properties",
	Edit: inAnnotations(`olm.properties: '[{"type": "olm.gvk", "value": "Widget"}]'`),
}, {
	Rule: "max-openshift-version",
	Says: "the bare 4.10 reaches the catalog as 4.1,",
	Line: "olm.properties",
	Edit: inAnnotations(`olm.properties: '[{"type": "olm.maxOpenShiftVersion", "value": 4.10}]'`),
}, {
	Rule: "max-openshift-version",
	Says: "more than a major and a minor",
	Line: "4.18.3",
	Edit: withMaxOpenShift("4.18.3"),
}, {
	Rule: "max-openshift-version",
	Says: "given twice",
	Line: "olm.properties",
	Edit: edit.All(withMaxOpenShift(`"4.18"`), inAnnotations(`olm.properties: '[{"type": "olm.maxOpenShiftVersion", "value": "4.19"}]'`)),
}, {
	Rule: "webhooks-reached",
	Says: "only its stored version works",
	Line: "conversion:",
	Edit: edit.All(convertedByWebhook, secondVersion),
}, {
	Rule:     "webhooks-reached",
	Severity: finding.Warning,
	Says:     "no Service and no CA",
	Line:     "conversion:",
	Edit:     convertedByWebhook,
}, {
	Rule:     "webhooks-reached",
	Severity: finding.Warning,
	Says:     "no ConversionWebhook definition",
	Line:     "conversion:",
	Edit: edit.All(convertedByWebhook, secondVersion,
		withPermission("clusterPermissions", "{apiGroups: [apiextensions.k8s.io], resources: ['*'], verbs: [patch]}")),
}, {
	Rule: "webhooks-reached",
	Says: `the port named "https"`,
	Line: "targetPort",
	Edit: withWebhook("sideEffects", "targetPort: https, sideEffects"),
}, {
	Rule:     "related-images",
	Severity: finding.Warning,
	Says:     "RELATED_IMAGE_GEAR names example.com/gear:v1",
	Line:     "RELATED_IMAGE_GEAR",
	Edit:     inContainer("env: [{name: RELATED_IMAGE_GEAR, value: 'example.com/gear:v1'}]"),
}, {
	Rule:     "binding-subjects",
	Severity: finding.Warning,
	Says:     "in the namespace system",
	Line:     "subjects",
	Edit: edit.Object("rbac.authorization.k8s.io/v1", "RoleBinding",
		"roleRef: {kind: ClusterRole, name: view}\nsubjects: [{kind: ServiceAccount, name: operator, namespace: system}]\n"),
}, {
	Rule:     "permission-scope",
	Severity: finding.Warning,
	Says:     "cannot grant widgets",
	Line:     "resources: [widgets]",
	Edit:     edit.CRD.Swap("Namespaced", "Cluster"),
}, {
	Rule:     "watch-namespace",
	Severity: finding.Warning,
	Says:     "supports the mode AllNamespaces",
	Line:     "WATCH_NAMESPACE",
	Edit:     edit.All(ownNamespace, edit.CSV.Swap("supported: true", "supported: false")),
}, {
	Rule:     "known-fields",
	Severity: finding.Warning,
	Says:     `"skipRange" adds no edge`,
	Line:     "skipRange",
	Edit:     inAnnotations("skipRange: <1.2.0"),
}}
