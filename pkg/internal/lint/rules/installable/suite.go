// Package installable holds the rules about what stops a bundle on a cluster, and passes the other tools.
package installable

import "github.com/agones-operator/agones-olm/pkg/internal/lint/rule"

// Suite lists the rules.
var Suite = rule.Suite{
	Name:  "installable",
	About: "What passes those tools, and still fails on a cluster.",
	Rules: []rule.Rule{{
		Name:   "deployment",
		About:  "There is a Deployment. Each has a valid name, images, and a selector matching its pods. Webhooks name one.",
		Remedy: "Correct that field of the CSV.",
		Check:  rule.On(checkDeployments),
	}, {
		Name:   "service-account",
		About:  "Each Deployment's ServiceAccount is created, one has permissions, and all permissions are valid RBAC.",
		Remedy: "Name the account in spec.install.spec.permissions or clusterPermissions, with the rules that it needs.",
		Check:  rule.On(checkServiceAccounts),
	}, {
		Name:   "crd-accepted",
		About:  "The API server accepts each CRD, schemas and CEL rules included.",
		Remedy: rule.CRDRemedy,
		Check:  rule.On(checkCRDsAccepted),
	}, {
		Name:   "example-valid",
		About:  "The API server accepts each example. A dropped field is a warning.",
		Remedy: "Correct the example or the schema: consoles offer the example as it is.",
		Check:  rule.On(checkExamplesValid),
	}, {
		Name:   "descriptor-paths",
		About:  "Each descriptor's path exists in its CRD's schema.",
		Remedy: "Correct the path, which is relative to spec or status, or remove the descriptor.",
		Check:  rule.On(checkDescriptorPaths),
	}, {
		Name:   "one-object-per-file",
		About:  "Each file holds one document, and no object is repeated.",
		Remedy: "Give each object a file of its own.",
		Check:  rule.On(checkOneObjectPerFile),
	}, {
		Name:   "packed-size",
		About:  "`manifests/` and `metadata/` pack into OLM's 1 MiB. Above 85% is a warning.",
		Remedy: rule.SizeRemedy,
		Check:  rule.On(checkPackedSize),
	}, {
		Name:   "olm-v1",
		About:  "Warns of what OLM v1 refuses: dependencies, owned APIServices, and no `AllNamespaces` install mode.",
		Remedy: "Do without it, or waive this rule if the operator is for OLM v0 only.",
		Check:  rule.On(checkOLMV1),
	}, {
		Name:   "private-key",
		About:  "No file holds a PEM private key, plain or base64-encoded.",
		Remedy: "Remove it and replace the key, since anyone can pull a bundle. Generate keys on the cluster.",
		Check:  rule.On(checkPrivateKeys),
	}, {
		Name: "read-as-written",
		About: "No bare `1.60` or `true` stands for text, the version has no `v`, and `skipRange` and metadata files parse. A key " +
			"such as `y` is a warning.",
		Remedy: "Correct the value.",
		Check:  rule.On(checkReadAsWritten),
	}, {
		Name:   "known-fields",
		About:  "Warns of unknown or repeated keys in the CSV, CRDs, metadata, and core and RBAC objects.",
		Remedy: "Correct the key.",
		Check:  rule.On(checkKnownFields),
	}, {
		Name:   "package-name",
		About:  "The package's name is a DNS label.",
		Remedy: rule.PackageNameRemedy,
		Check:  rule.On(checkPackageName),
	}, {
		Name:   "image-labels",
		About:  "Warns where an image's labels differ from its annotations.",
		Remedy: "Give the image a LABEL for each operators.operatorframework.io.bundle key in annotations.yaml.",
		Check:  rule.On(checkImageLabels),
	}},
}
