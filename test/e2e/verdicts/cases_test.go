//go:build real

package verdicts

import (
	"slices"
	"strings"
	"testing"
)

const deploymentPath = "/spec/install/spec/deployments/0"

// namedCase is a change that no slip of one field would make.
type namedCase struct {
	name, part string
	changes    []operation
	// upgrade installs the unchanged bundle first.
	upgrade, quick bool
	// inCSV goes with a change to another file.
	inCSV []operation
}

var secondVersion = map[string]any{
	"name": "v2", "served": false, "storage": false,
	"schema": map[string]any{"openAPIV3Schema": map[string]any{"type": "object"}},
}

var unwiredConversion = map[string]any{"strategy": "Webhook", "webhook": map[string]any{
	"conversionReviewVersions": []string{"v1"},
	"clientConfig":             map[string]any{"service": map[string]string{"name": "webhook", "namespace": "system"}},
}}

func owned(version string) map[string]any {
	return map[string]any{"name": "kettles.kettle.example.com", "kind": "Kettle", "version": version}
}

var namedCases = []namedCase{
	{name: "rules on OLM's group", part: "admission", quick: true, changes: []operation{
		replace("/spec/webhookdefinitions/0/rules/0/apiGroups/0", "operators.coreos.com"),
	}},
	{name: "two target ports", part: "admission", changes: []operation{replace("/spec/webhookdefinitions/0/targetPort", 9444)}},
	{name: "a resource beside its wildcard", part: "admission", changes: []operation{
		replace("/spec/webhookdefinitions/0/rules/0/resources", []string{"kettles", "*"}),
	}},
	{name: "a resource after its wildcard", part: "admission", changes: []operation{
		replace("/spec/webhookdefinitions/0/rules/0/resources", []string{"*", "kettles"}),
	}},
	{name: "a long name for a Deployment with a webhook", part: "conversion", changes: []operation{
		replace(deploymentPath+"/name", strings.Repeat("m", 56)),
		replace("/spec/webhookdefinitions/0/deploymentName", strings.Repeat("m", 56)),
	}},
	{name: "a mount of OLM's certificate", part: "admission", changes: []operation{
		set(deploymentPath+"/spec/template/spec/containers/0/volumeMounts", []map[string]string{{"name": "webhook-cert", "mountPath": "/tls"}}),
	}},
	{name: "a privileged container", part: "csv", changes: []operation{
		set(deploymentPath+"/spec/template/spec/containers/0/securityContext", map[string]bool{"privileged": true}),
	}},
	{name: "a paused Deployment", part: "csv", changes: []operation{set(deploymentPath+"/spec/paused", true)}},
	{name: "a Service that starts with a digit", part: "service", changes: []operation{replace("/metadata/name", "3scale")}},
	{name: "a headless Service", part: "service", changes: []operation{set("/spec/clusterIP", "None")}},
	{name: "a load balancer with a health check", part: "service", changes: []operation{
		replace("/spec/type", "LoadBalancer"), set("/spec/externalTrafficPolicy", "Local"),
	}},
	{name: "an exported object", part: "configmap", changes: []operation{set("/metadata/resourceVersion", "12")}},
	{name: "an exported CRD", part: "crd", changes: []operation{set("/metadata/resourceVersion", "12")}},
	{name: "an exported CSV", part: "csv", changes: []operation{set("/metadata/resourceVersion", "12")}},
	{name: "a removed API", part: "budget", changes: []operation{replace("/apiVersion", "policy/v1beta1")}},
	{name: "an API that is not there", part: "budget", changes: []operation{
		replace("/apiVersion", "monitoring.coreos.com/v1"), replace("/kind", "ServiceMonitor"),
	}},
	{name: "an unserved version, owned last", part: "crd", changes: []operation{set("/spec/versions/-", secondVersion)},
		inCSV: []operation{set("/spec/customresourcedefinitions/owned/-", owned("v2"))}},
	{name: "an unserved version, owned first", part: "crd", changes: []operation{set("/spec/versions/-", secondVersion)},
		inCSV: []operation{set("/spec/customresourcedefinitions/owned/0", owned("v2"))}},
	{name: "a package property without a value", part: "properties", changes: []operation{set("/properties/-", map[string]string{"type": "olm.package"})}},
	{name: "a custom property without a value", part: "properties", changes: []operation{set("/properties/-", map[string]string{"type": "mine"})}},
	{name: "a property without a type", part: "properties", changes: []operation{set("/properties/-", map[string]int{"value": 1})}},
	{name: "an API property as text", part: "properties", changes: []operation{replace("/properties/1/value", "Kettle")}},
	{name: "a property with no OpenShift version", part: "properties", changes: []operation{replace("/properties/0/value", "4.x")}},
	{name: "a file that opm ignores", part: "dependencies", changes: []operation{replace("/dependencies", "none")}},
	{name: "a port name that no container has", part: "admission", changes: []operation{
		replace("/spec/webhookdefinitions/0/targetPort", "https"), replace("/spec/webhookdefinitions/1/targetPort", "https"),
	}},
	{name: "a conversion that nothing wires", part: "crd", changes: []operation{
		set("/spec/versions/-", secondVersion), replace("/spec/versions/1/served", true), set("/spec/conversion", unwiredConversion),
	}},
	{name: "a minKubeVersion with a v", part: "csv", changes: []operation{set("/spec/minKubeVersion", "v1.28.0")}},
	{name: "a minKubeVersion without a patch", part: "csv", changes: []operation{set("/spec/minKubeVersion", "1.28")}},
	{name: "an object with a namespace", part: "configmap", changes: []operation{set("/metadata/namespace", "tools")}},
	{name: "an object without a kind", part: "configmap", changes: []operation{replace("/kind", "")}},
	{name: "a dependency of unknown type", part: "dependencies", changes: []operation{replace("/dependencies/0/type", "mine")}},
	{name: "a dependency on no package", part: "dependencies", changes: []operation{replace("/dependencies/0/value/packageName", "")}},
	{name: "an empty display name", part: "csv", changes: []operation{replace("/spec/displayName", "")}},
	{name: "no install modes", part: "csv", changes: []operation{replace("/spec/installModes", []string{})}},
	{name: "a kind that bundles cannot hold", part: "configmap", changes: []operation{replace("/kind", "LimitRange")}},

	{name: "nothing", part: "service", upgrade: true, quick: true},
	{name: "a stored version dropped", part: "crd", upgrade: true, quick: true, changes: []operation{replace("/spec/versions/0/name", "v2")},
		inCSV: []operation{replace("/spec/customresourcedefinitions/owned/0/version", "v2")}},
	{name: "another scope", part: "crd", upgrade: true, changes: []operation{replace("/spec/scope", "Cluster")}},
	{name: "another kind", part: "crd", upgrade: true, changes: []operation{replace("/spec/names/kind", "Pot")},
		inCSV: []operation{replace("/spec/customresourcedefinitions/owned/0/kind", "Pot")}},
	{name: "a tighter schema", part: "crd", upgrade: true, changes: []operation{
		replace("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/litres/maximum", 2),
	}},
	{name: "another selector", part: "csv", upgrade: true, changes: []operation{
		replace(deploymentPath+"/spec/selector/matchLabels/app", "other"),
		replace(deploymentPath+"/spec/template/metadata/labels/app", "other"),
	}},
	{name: "another Deployment", part: "csv", upgrade: true, changes: []operation{replace(deploymentPath+"/name", "other")}},
	{name: "a Service made headless", part: "service", upgrade: true, changes: []operation{set("/spec/clusterIP", "None")}},
	{name: "another port", part: "service", upgrade: true, changes: []operation{replace("/spec/ports/1/port", 8081)}},
	{name: "immutable data", part: "configmap", upgrade: true, changes: []operation{replace("/data/level", "info")}},
	{name: "another type of Secret", part: "secret", upgrade: true, changes: []operation{replace("/type", "Opaque")}},
	{name: "another role", part: "rolebinding", upgrade: true, changes: []operation{replace("/roleRef/name", "edit")}},
	{name: "another cluster role", part: "clusterrolebinding", upgrade: true, changes: []operation{replace("/roleRef/name", "edit")}},
	{name: "another priority", part: "priorityclass", upgrade: true, changes: []operation{replace("/value", 2000)}},
	{name: "another budget", part: "budget", upgrade: true, changes: []operation{replace("/spec/minAvailable", 0)}},
}

func (c namedCase) trial(t *testing.T, parts []part) *trial {
	t.Helper()
	p := parts[slices.IndexFunc(parts, func(p part) bool { return p.name == c.part })]

	changed := p.bundle(t)
	for _, o := range c.changes {
		changed.patch(t, p.file, o)
	}
	for _, o := range c.inCSV {
		changed.patch(t, csvFile, o)
	}
	if !c.upgrade {
		return &trial{name: c.name, versions: []bundle{changed}}
	}

	changed.patch(t, csvFile, replace("/metadata/name", "kettle.v1.1.0"), replace("/spec/version", "1.1.0"))
	return &trial{name: "an upgrade with " + c.name, versions: []bundle{p.bundle(t), changed}, valid: len(c.changes) == 0}
}
