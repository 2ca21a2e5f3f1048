package rules_test

import (
	"encoding/base64"
	"encoding/pem"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
)

// pemShaped has the form of a key or a certificate, and is none.
func pemShaped(kind string) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: edit.Noise(120)}))
}

func keyShaped(algorithm string) string { return pemShaped(algorithm + "PRIVATE KEY") }

// encodedKey adds a Secret with a key in base64. The prefix shifts the key within the groups of three bytes.
func encodedKey(prefix string) edit.Edit {
	encoded := base64.StdEncoding.EncodeToString([]byte(prefix + keyShaped("EC ")))
	return edit.Object("v1", "Secret", "data:\n  tls.key: "+encoded+"\n")
}

func configMapOf(text string) edit.Edit {
	return edit.Object("v1", "ConfigMap", "data:\n  text: |\n    "+strings.ReplaceAll(text, "\n", "\n    "))
}

// These look like faults, and are none, for any suite.
func TestWhatMustPass(t *testing.T) {
	const binding = "roleRef: {kind: ClusterRole, name: view}\nsubjects: [{kind: ServiceAccount, name: operator}]\n"
	for name, e := range map[string]edit.Edit{
		"a rebuild":                                 edit.All(edit.InSpec(`release: "1"`), edit.CSV.Swap("widgets.v1.2.0", "widgets-v1.2.0-1")),
		"a placeholder for keys":                    configMapOf("-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\n"),
		"a certificate":                             configMapOf(pemShaped("CERTIFICATE")),
		"a CRD's stale status":                      edit.CRD.Append("status:\n  acceptedNames: {kind: '', plural: ''}\n  storedVersions: []\n"),
		"a path with no index":                      edit.CSV.Swap("ports[0].number", "ports.number"),
		"a webhook":                                 withWebhook(),
		"a mount of OLM's certificate":              edit.All(withWebhook(), inContainer("volumeMounts: [{name: webhook-cert, mountPath: /tls}]")),
		"a privileged container":                    inContainer("securityContext: {privileged: true}"),
		"an optional Secret":                        inContainer("envFrom: [{secretRef: {name: extra, optional: true}}]"),
		"a quoted maxOpenShiftVersion":              withMaxOpenShift(`"4.20"`),
		"a bare one that keeps its digits":          withMaxOpenShift("4.18"),
		"a property of the author's own":            withProperties("- {type: example.com/tier}"),
		"a port that is not declared":               edit.All(withWebhook("sideEffects", "targetPort: 9443, sideEffects"), inContainer("ports: [{containerPort: 8080}]")),
		"a named port":                              edit.All(withWebhook("sideEffects", "targetPort: https, sideEffects"), inContainer("ports: [{name: https, containerPort: 9443}]")),
		"the operator's image as an operand":        inContainer("env: [{name: RELATED_IMAGE_SELF, value: 'example.com/widgets/operator:v1.2.0'}]"),
		"nodes in both kinds of permission":         edit.All(withPermission("permissions", readNodes), withPermission("clusterPermissions", readNodes)),
		"nodes, for all namespaces only":            edit.All(withPermission("permissions", readNodes), edit.CSV.Swap("supported: true", "supported: false")),
		"one resource, in the operator's namespace": ownNamespace,
		"a Secret from OpenShift": edit.All(
			inContainer("envFrom: [{secretRef: {name: tls}}]"),
			edit.Service.Swap("\nspec:", "\n  annotations: {service.beta.openshift.io/serving-cert-secret-name: tls}\nspec:"),
		),
		"an API that is required": edit.All(
			edit.Object("monitoring.coreos.com/v1", "ServiceMonitor", ""),
			edit.InSpec("nativeAPIs: [{group: monitoring.coreos.com, version: v1, kind: ServiceMonitor}]"),
		),
		"paths through a map, with and without its key": edit.All(
			edit.CRD.Swap("              extra:", "              tenants:\n                type: object\n"+
				"                additionalProperties: {type: object, properties: {rate: {type: integer}}}\n              extra:"),
			edit.CSV.Swap("      - path: size", "      - path: tenants.rate\n      - path: tenants.first.rate\n      - path: size"),
		),
		"rights from a binding": edit.All(
			edit.CSV.Swap("- {apiGroups: [example.com], resources: [widgets], verbs: [get, list, watch]}", "  []"),
			edit.Object("rbac.authorization.k8s.io/v1", "RoleBinding", binding),
		),
		"anchors and merges": edit.All(
			edit.CSV.Swap("matchLabels: {app", "matchLabels: &pods {app"),
			edit.CSV.Swap("labels: {app: widgets}", "labels: {<<: *pods, tier: operator}"),
		),
	} {
		t.Run(name, func(t *testing.T) {
			linttest.Passes(t, linttest.CheckBundle(t, linttest.Bundle(t, e).FS()))
		})
	}
}
