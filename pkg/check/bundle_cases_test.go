package check

import (
	"encoding/base64"
	"encoding/pem"
	"math/rand/v2"
	"strconv"
	"strings"
)

func object(apiVersion, kind, rest string) edit {
	return put("manifests/extra.yaml", "apiVersion: "+apiVersion+"\nkind: "+kind+"\nmetadata:\n  name: operator\n"+rest)
}

// noise does not compress.
func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func bulk(size int) edit {
	return object("v1", "ConfigMap", "data:\n  bulk: "+base64.StdEncoding.EncodeToString(noise(size))+"\n")
}

// keyShaped has the form of a private key, and is none.
func keyShaped(kind string) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind + "PRIVATE KEY", Bytes: noise(120)}))
}

func encodedKey(prefix string) edit {
	return object("v1", "Secret", "data:\n  tls.key: "+base64.StdEncoding.EncodeToString([]byte(prefix+keyShaped("EC ")))+"\n")
}

var (
	asV1beta1 = all(cutFrom(crdPath, "  versions:"), swap(crdPath, "k8s.io/v1", "k8s.io/v1beta1"), add(crdPath, "  version: v1\n"))
	withSpec  = func(spec string) edit { return swap(csvPath, `{"size": 3}`, spec) }
	inSpec    = func(text string) edit { return swap(csvPath, "\nspec:\n", "\nspec:\n  "+text+"\n") }
)

var bundleCases = []ruleCase{
	{"basic-check-spec", Warning, "has no spec", "{", swap(csvPath, `"spec": {"size": 3}`, `"spec": null`)},
	{"olm-bundle-validation", Error, "channels.v1 is empty", "channels.v1", swap(annotationsPath, ": stable", `: ""`)},
	{"olm-crds-have-validation", Error, "spec.weight", `"weight"`, all(withSpec(`{"weight": 3}`), swap(csvPath, "path: size", "path: weight"))},
	{"olm-crds-have-validation", Error, "status.mood", `"mood"`, withSpec(`{}, "status": {"mood": "good"}`)},
	{"olm-crds-have-resources", Error, "lists no resources", "widgets.example.com", swap(csvPath, `[{kind: Pod, version: v1, name: ""}]`, "[]")},
	{"olm-spec-descriptors", Error, "descriptor for ports", "specDescriptors", withSpec(`{"ports": []}`)},
	{"olm-status-descriptors", Error, "no status descriptor", "widgets.example.com",
		all(withSpec(`{}, "status": {"phase": "Ready"}`), swap(csvPath, "[{path: phase}]", "[]"))},

	{"bundle-load", Error, "mapping values are not allowed", "}: [", add(servicePath, "}: [\n")},
	{"bundle-load", Error, "has no kind", "Hello", put("manifests/README.md", "Hello\n")},
	{"bundle-load", Error, "the file is empty", "", put(servicePath, "")},
	{"bundle-load", Error, "hidden file", "", put("manifests/.DS_Store", "x")},
	{"bundle-load", Error, "may not hold a folder", "", put("manifests/crds/a.yaml", "x")},
	{"bundle-load", Error, "there is no ClusterServiceVersion", "", remove(csvPath)},
	{"bundle-load", Error, "a second ClusterServiceVersion", "kind:", object("operators.coreos.com/v1alpha1", csvKind, "")},
	{"bundle-load", Error, "there is no metadata folder", "", remove(annotationsPath)},
	{"bundle-load", Error, "has the key annotations", "", swap(annotationsPath, "annotations:", "labels:")},
	{"bundle-format", Error, "the manifests are in manifests/", "deploy/", swap(annotationsPath, "manifests/", "deploy/")},
	{"bundle-load", Error, "keywords must be a list", "keywords", swap(csvPath, "[widgets]", "widgets")},
	{"bundle-load", Error, "supported must be true or false", "OwnNamespace", swap(csvPath, "supported: true", `supported: "true"`)},
	{"bundle-load", Error, `spec.version "one" is not valid`, "version: one", swap(csvPath, "version: 1.2.0", "version: one")},
	{"bundle-load", Error, "the bare version 1.60 as a number", "version: 1.60", swap(csvPath, "version: 1.2.0", "version: 1.60")},
	{"bundle-load", Error, "must be apiextensions.k8s.io/v1", "apiVersion", swap(crdPath, "k8s.io/v1", "k8s.io/v2")},
	{"bundle-load", Error, "the bare 5 as a number", "sleep",
		add(csvPath, "                livenessProbe: {exec: {command: [sleep, 5]}}\n")},
	{"bundle-format", Error, "package.v1 is missing", "annotations:", swap(annotationsPath, "package.v1", "packet.v1")},
	{"bundle-format", Error, "is plain, but", "mediatype", swap(annotationsPath, "registry+v1", "plain")},
	{"bundle-format", Error, "Invalid semver", "olm.package",
		put("metadata/dependencies.yaml", "dependencies:\n- {type: olm.package, value: {packageName: gears, version: latest}}\n")},
	{"bundle-objects", Error, "does not install a Deployment", "kind:", object("apps/v1", "Deployment", "")},
	{"bundle-objects", Error, "not allowed on this type", "namespace:", object("v1", "ConfigMap", "  namespace: tools\n")},
	{"bundle-csv", Error, "metadata.name", "name: Widgets", swap(csvPath, "widgets.v1.2.0", "Widgets.v1.2.0")},
	{"bundle-csv", Error, "MinKubeVersion has an invalid value: 1.30", "minKubeVersion", swap(csvPath, "1.30.0", "1.30")},
	{"bundle-csv", Error, "example must have a provided API", `"Gadget"`, swap(csvPath, `"Widget"`, `"Gadget"`)},
	{"bundle-csv", Error, "not a JSON list", `"size": 3,`, withSpec(`{"size": 3,}`)},
	{"bundle-csv", Warning, "minKubeVersion is not informed", "spec:", swap(csvPath, "  minKubeVersion: 1.30.0\n", "")},
	{"bundle-crds", Error, "spec.scope: Unsupported value", "scope:", swap(crdPath, "Namespaced", "Everywhere")},
	{"bundle-contents", Error, "not found in bundle", "widgets.example.com", remove(crdPath)},
	{"bundle-contents", Error, "invalid service account", "name: operator", object("v1", "ServiceAccount", "")},
	{"bundle-contents", Error, "invalid image pullspec", "https://", swap(csvPath, "example.com/widgets/widget:", "https://example.com/widget:")},
	{"bundle-contents", Error, `expected name "widgets-v1.2.0-1"`, "name: widgets", inSpec(`release: "1"`)},
	{"bundle-contents", Error, "maximum bundle compressed size", "", bulk(800_000)},

	{"operatorhubv2", Error, "email nobody is invalid", "maintainers:", swap(csvPath, "widgets@example.com", "nobody")},
	{"operatorhubv2", Error, "empty list", "icon:", swap(csvPath, "icon:\n  - {mediatype: image/svg+xml, base64data: PHN2Zy8+}", "icon: []")},
	{"capabilities", Error, `"Magic"`, "capabilities:", swap(csvPath, "Basic Install", "Magic")},
	{"categories", Error, `"Games"`, "categories:", swap(csvPath, "Application Runtime", "Games")},
	{"alpha-deprecated-apis", Error, "removed in v1.25", "policy/v1beta1", object("policy/v1beta1", "PodDisruptionBudget", "")},
	{"alpha-deprecated-apis", Warning, "removed in v1.22", "v1beta1", all(asV1beta1, swap(csvPath, "1.30.0", "1.16.0"))},
	{"good-practices", Error, "unable to find a deployment", "spec:", cutFrom(csvPath, "      deployments:")},
	{"good-practices", Warning, "resource requests", "name: manager", cutFrom(csvPath, "                resources:")},

	{"deployment", Error, "has no Deployment", "spec:", cutFrom(csvPath, "      deployments:")},
	{"deployment", Error, "has no image", "name: manager", cutFrom(csvPath, "                image:")},
	{"deployment", Error, "invalid image", "${IMG}", swap(csvPath, "  image: example.com/widgets/operator:v1.2.0", "  image: ${IMG}")},
	{"deployment", Error, "has no container", "spec:", cutFrom(csvPath, "              containers:")},
	{"deployment", Error, "(app=gears) does not match", "selector:", swap(csvPath, "matchLabels: {app: widgets}", "matchLabels: {app: gears}")},
	{"deployment", Error, "missing or empty", "selector:", swap(csvPath, "matchLabels: {app: widgets}", "matchLabels: {}")},
	{"deployment", Error, "no install strategy", "strategy:", swap(csvPath, "strategy: deployment", "strategy: helm")},
	{"deployment", Error, `names the Deployment "hooks"`, "hooks", inSpec("webhookdefinitions: [{generateName: w, deploymentName: hooks}]")},
	{"service-account", Error, "which nothing creates", "serviceAccountName", swap(csvPath, "- serviceAccountName: operator", "- serviceAccountName: other")},
	{"service-account", Error, "default, which has no permissions", "spec:", swap(csvPath, "              serviceAccountName: operator\n", "")},
	{"service-account", Error, "lacks apiGroups", "resources: [widgets]", swap(csvPath, "apiGroups: [example.com], ", "")},
	{"crd-accepted", Error, "properties[size].type: Unsupported value", "type: whole", swap(crdPath, "type: integer", "type: whole")},
	{"crd-accepted", Error, "undefined field 'sise'", "rule:", swap(crdPath, "self.size", "self.sise")},
	{"crd-accepted", Error, "properties[colour].default", "default: 7", swap(crdPath, "default: red", "default: 7")},
	{"crd-accepted", Error, "no API server since 1.22", "v1beta1", asV1beta1},
	{"example-valid", Error, "less than or equal to 100", `"size": 101`, withSpec(`{"size": 101}`)},
	{"example-valid", Error, "unlucky size", `"size": 13`, withSpec(`{"size": 13}`)},
	{"example-valid", Error, "spec.size: Required value", `"spec"`, withSpec(`{}`)},
	{"example-valid", Error, "does not serve", "example.com/v1", swap(crdPath, "served: true", "served: false")},
	{"example-valid", Warning, "spec.ports[0].name", `"ports"`, withSpec(`{"size": 3, "ports": [{"name": "a"}], "extra": {"kept": 1}}`)},
	{"descriptor-paths", Error, `no "numbr" there; the nearest is "number"`, "numbr", swap(csvPath, "].number", "].numbr")},
	{"descriptor-paths", Error, `status descriptor "status.phase"`, "status.phase", swap(csvPath, "path: phase", "path: status.phase")},
	{"one-object-per-file", Error, "ignores the 1 document", "kind: Secret", add(servicePath, "---\nkind: Secret\n")},
	{"one-object-per-file", Error, "is also in extra.yaml", "name:", all(object("v1", "Service", ""), swap(servicePath, "widgets-metrics", "operator"))},
	{"packed-size", Warning, "89% of", "apiVersion", bulk(700_000)},
	{"packed-size", Error, "that OLM can unpack", "properties",
		put("metadata/properties.yaml", "properties: [{type: bulk, value: "+base64.StdEncoding.EncodeToString(noise(800_000))+"}]\n")},
	{"olm-v1", Warning, "AllNamespaces", "installModes", swap(csvPath, "AllNamespaces, supported: true", "AllNamespaces, supported: false")},
	{"olm-v1", Warning, "requires the CRD gears.example.com", "gears", swap(csvPath, "    owned:", "    required: [{name: gears.example.com}]\n    owned:")},
	{"olm-v1", Warning, "owns an APIService", "owned", inSpec("apiservicedefinitions: {owned: [{name: gears}]}")},
	{"olm-v1", Warning, "dependency of type olm.package", "gears",
		put("metadata/dependencies.yaml", "dependencies:\n- {type: olm.package, value: {packageName: gears, version: 1.0.0}}\n")},
	{"private-key", Error, "holds a private key", "BEGIN",
		object("v1", "Secret", "stringData:\n  key: |\n    "+strings.ReplaceAll(keyShaped("RSA "), "\n", "\n    "))},
	{"private-key", Error, "a private key", "key:", object("v1", "ConfigMap", "data:\n  key: "+strconv.Quote(keyShaped("")))},
	{"private-key", Error, "base64-encoded", "tls.key", encodedKey("")},
	{"private-key", Error, "key, base64", "tls.key", encodedKey("\n")},
	{"private-key", Error, ", base64-encoded", "tls.key", encodedKey("#\n")},
	{"read-as-written", Error, "the bare 1.60 as the number 1.6", "support:", swap(csvPath, "support: Example", "support: 1.60")},
	{"read-as-written", Error, "the bare no as the boolean false", "certified", object("v1", "ConfigMap", "  labels: {certified: no}\n")},
	{"read-as-written", Error, `the bare 4.10 as "4.1"`, "4.10", swap(annotationsPath, "v4.17", "4.10")},
	{"read-as-written", Error, `the version "v1.2.0"`, "version: v1.2.0", swap(csvPath, "version: 1.2.0", "version: v1.2.0")},
	{"read-as-written", Error, "cannot read the skipRange", "skipRange", swap(csvPath, "    support:", "    olm.skipRange: '>=v1.1'\n    support:")},
	{"read-as-written", Error, "port must be a number", "port:", swap(servicePath, "8443", "https")},
	{"read-as-written", Error, "dependencies must be a list", "dependencies", put("metadata/dependencies.yaml", "dependencies: none\n")},
	{"read-as-written", Warning, `the bare y as "true"`, "y:", swap(crdPath, "              ports:", "              y: {type: integer}\n              ports:")},
	{"known-fields", Warning, `"replace" is unknown here, and has no effect; the nearest is "replaces"`, "replace:", inSpec("replace: widgets.v1.1.0")},
	{"known-fields", Warning, "x-kubernetes-patch-strategy", "merge", swap(crdPath, "number:", "number:\n                      x-kubernetes-patch-strategy: merge")},
	{"known-fields", Warning, `"displayName" is repeated`, "displayName: Widgets", inSpec("displayName: First")},
	{"package-name", Error, `named "My_Widgets"`, "package.v1", swap(annotationsPath, "widgets", "My_Widgets")},
	{"image-labels", Warning, `"fast" here, but "stable"`, "channels", swap(annotationsPath, "stable", "fast")},
}
