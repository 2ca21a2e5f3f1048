// Package installable holds the rules about what stops a bundle on a cluster, and passes the other tools.
package installable

import "github.com/agones-operator/agones-olm/pkg/internal/lint/rule"

// Suite lists the rules.
var Suite = rule.Suite{
	Name:  "installable",
	About: "What stops a bundle from working on a cluster, and no other tool checks.",
	Rules: []rule.Rule{{
		Name:   "deployment",
		About:  "The CSV has a Deployment. Each has a valid name, containers with images, and a selector that matches its pods. Webhooks name one of them.",
		Remedy: "Correct that field of the CSV.",
		Check:  rule.On(checkDeployments),
	}, {
		Name:   "service-account",
		About:  "Each Deployment's ServiceAccount is created, the operator's has permissions, and every permission is a valid RBAC rule.",
		Remedy: "Name the account in spec.install.spec.permissions or clusterPermissions, with the rules that it needs.",
		Check:  rule.On(checkServiceAccounts),
	}, {
		Name:   "crd-accepted",
		About:  "The API server's own validation accepts each CRD, schemas and CEL rules included.",
		Remedy: rule.CRDRemedy,
		Check:  rule.On(checkCRDsAccepted),
	}, {
		Name:   "example-valid",
		About:  "The API server would accept each example under its CRD's schema. A field that it would drop is a warning.",
		Remedy: "Correct the example or the schema: consoles offer the example as it is.",
		Check:  rule.On(checkExamplesValid),
	}, {
		Name:   "descriptor-paths",
		About:  "The path of each spec and status descriptor exists in its CRD's schema.",
		Remedy: "Correct the path, which is relative to spec or status, or remove the descriptor.",
		Check:  rule.On(checkDescriptorPaths),
	}, {
		Name:   "one-object-per-file",
		About:  "Each file holds one document, since OLM reads no further, and no two files hold the same object.",
		Remedy: "Give each object a file of its own.",
		Check:  rule.On(checkOneObjectPerFile),
	}, {
		Name:   "packed-size",
		About:  "`manifests/` and `metadata/` pack into the 1 MiB that OLM can unpack. Above 85% is a warning.",
		Remedy: rule.SizeRemedy,
		Check:  rule.On(checkPackedSize),
	}, {
		Name:   "olm-v1",
		About:  "Warns of what OLM v1 refuses: dependencies, owned APIServices, and no `AllNamespaces` install mode.",
		Remedy: "Do without it, or waive this rule if the operator is for OLM v0 only.",
		Check:  rule.On(checkOLMV1),
	}, {
		Name:   "private-key",
		About:  "No file holds a private key in PEM form, whether plain or base64-encoded.",
		Remedy: "Remove it and replace the key, since anyone can pull a bundle. Generate keys on the cluster.",
		Check:  rule.On(checkPrivateKeys),
	}, {
		Name: "read-as-written",
		About: "OLM reads each value as it is meant: no bare `1.60` or `true` where text belongs, no `v` before the version, " +
			"a `skipRange` that parses, and metadata files that load.",
		Remedy: "Correct the value.",
		Check:  rule.On(checkReadAsWritten),
	}, {
		Name:   "known-fields",
		About:  "Warns of keys that are unknown or repeated in the CSV, the CRDs and the core and RBAC objects.",
		Remedy: "Correct the key.",
		Check:  rule.On(checkKnownFields),
	}, {
		Name:   "package-name",
		About:  "The package annotation is a name that a catalog can have: a DNS label.",
		Remedy: rule.PackageNameRemedy,
		Check:  rule.On(checkPackageName),
	}, {
		Name:   "image-labels",
		About:  "Warns of a bundle image whose labels do not repeat its annotations. opm knows a bundle by them.",
		Remedy: "Give the image a LABEL for each operators.operatorframework.io.bundle key in annotations.yaml.",
		Check:  rule.On(checkImageLabels),
	}},
}
