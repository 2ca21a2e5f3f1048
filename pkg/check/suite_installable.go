package check

const (
	sizeRemedy        = "Shorten the descriptions in the CRDs, or leave an embedded pod template unvalidated."
	packageNameRemedy = "Use at most 63 lower-case letters, digits and dashes."
)

var installableSuite = suite{
	name:  "installable",
	about: "What stops a bundle from working on a cluster, and no other tool checks.",
	rules: []rule{{
		name:   "deployment",
		about:  "The CSV has a Deployment. Each has a valid name, containers with images, and a selector that matches its pods. Webhooks name one of them.",
		remedy: "Correct that field of the CSV.",
		probe:  on(checkDeployments),
	}, {
		name:   "service-account",
		about:  "Each Deployment's ServiceAccount is created, the operator's has permissions, and every permission is a valid RBAC rule.",
		remedy: "Name the account in spec.install.spec.permissions or clusterPermissions, with the rules that it needs.",
		probe:  on(checkServiceAccounts),
	}, {
		name:   "crd-accepted",
		about:  "The API server's own validation accepts each CRD, schemas and CEL rules included.",
		remedy: crdRemedy,
		probe:  on(checkCRDsAccepted),
	}, {
		name:   "example-valid",
		about:  "The API server would accept each example under its CRD's schema. A field that it would drop is a warning.",
		remedy: "Correct the example or the schema: consoles offer the example as it is.",
		probe:  on(checkExamplesValid),
	}, {
		name:   "descriptor-paths",
		about:  "The path of each spec and status descriptor exists in its CRD's schema.",
		remedy: "Correct the path, which is relative to spec or status, or remove the descriptor.",
		probe:  on(checkDescriptorPaths),
	}, {
		name:   "one-object-per-file",
		about:  "Each file holds one document, since OLM reads no further, and no two files hold the same object.",
		remedy: "Give each object a file of its own.",
		probe:  on(checkOneObjectPerFile),
	}, {
		name:   "packed-size",
		about:  "`manifests/` and `metadata/` pack into the 1 MiB that OLM can unpack. Above 85% is a warning.",
		remedy: sizeRemedy,
		probe:  on(checkPackedSize),
	}, {
		name:   "olm-v1",
		about:  "Warns of what OLM v1 refuses: dependencies, owned APIServices, and no `AllNamespaces` install mode.",
		remedy: "Do without it, or waive this rule if the operator is for OLM v0 only.",
		probe:  on(checkOLMV1),
	}, {
		name:   "private-key",
		about:  "No file holds a private key in PEM form, whether plain or base64-encoded.",
		remedy: "Remove it and replace the key, since anyone can pull a bundle. Generate keys on the cluster.",
		probe:  on(checkPrivateKeys),
	}, {
		name: "read-as-written",
		about: "OLM reads each value as it is meant: no bare `1.60` or `true` where text belongs, no `v` before the version, " +
			"a `skipRange` that parses, and metadata files that load.",
		remedy: "Correct the value.",
		probe:  on(checkReadAsWritten),
	}, {
		name:   "known-fields",
		about:  "Warns of keys that are unknown or repeated in the CSV, the CRDs and the core and RBAC objects.",
		remedy: "Correct the key.",
		probe:  on(checkKnownFields),
	}, {
		name:   "package-name",
		about:  "The package annotation is a name that a catalog can have: a DNS label.",
		remedy: packageNameRemedy,
		probe:  on(checkPackageName),
	}, {
		name:   "image-labels",
		about:  "Warns of a bundle image whose labels do not repeat its annotations. opm knows a bundle by them.",
		remedy: "Give the image a LABEL for each operators.operatorframework.io.bundle key in annotations.yaml.",
		probe:  on(checkImageLabels),
	}},
}
