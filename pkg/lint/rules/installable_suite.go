package rules

import "github.com/agones-operator/agones-olm/pkg/lint/finding"

// These rules warn of what an install needs, and a cluster may lack.
const (
	APIRequiredRule = "api-required"
	ReferencesRule  = "references"
)

// installableSuite lists the rules.
var installableSuite = Suite{
	Name:  "installable",
	About: "What passes those tools, and still fails on a cluster.",
	Rules: []Rule{{
		Name:   "csv-accepted",
		About:  "The CSV fits the schema of OLM's own CRD, and its metadata is valid.",
		Remedy: "Correct that field of the CSV.",
		Impact: finding.BlocksInstall,
		Check:  On(checkCSVAccepted),
	}, {
		Name:   "deployment",
		About:  "The API server accepts each Deployment as OLM creates it, and its pods. Images parse. Having none is a warning.",
		Remedy: "Correct that field of the CSV.",
		Impact: finding.BlocksInstall,
		Check:  On(checkDeployments),
	}, {
		Name:   "object-accepted",
		About:  "The API server accepts each other object. Of a kind that is not built in, only the metadata is known.",
		Remedy: "Correct that field of the object.",
		Impact: finding.BlocksInstall,
		Check:  On(checkObjectsAccepted),
	}, {
		Name:   "webhooks",
		About:  "OLM and the API server accept each webhook definition, and the Service that OLM derives for it.",
		Remedy: "Correct that entry of spec.webhookdefinitions.",
		Impact: finding.BlocksInstall,
		Check:  On(checkWebhooks),
	}, {
		Name:   "webhooks-reached",
		About:  "Each webhook's port is one of its pod's, and a CRD that converts by a webhook has a definition for it. A warning if it may still work.",
		Remedy: "Add a ConversionWebhook that lists the CRD to spec.webhookdefinitions, or remove spec.conversion.",
		Check:  On(checkWebhooksReached),
	}, {
		Name: "apis",
		About: "Owned versions are served, CRDs share no name, owned APIServices have a Deployment, and required APIs are " +
			"named in full.",
		Remedy: "Correct that entry of the CSV.",
		Impact: finding.BlocksInstall,
		Check:  On(checkAPIs),
	}, {
		Name:   "requirements",
		About:  "OLM can read each required package, API and `olm.constraint`: version ranges, CEL, `all`, `any` and `not`.",
		Remedy: RequirementRemedy,
		Impact: finding.BlocksInstall,
		Check:  On(checkRequirements),
	}, {
		Name:   "properties",
		About:  "opm can read each property in `metadata/` and in the annotation `olm.properties`.",
		Remedy: "Give the property a value of its type's form, or remove it: opm derives olm.package and olm.gvk itself.",
		Impact: finding.BlocksInstall,
		Check:  On(checkProperties),
	}, {
		Name:   "max-openshift-version",
		About:  "`olm.maxOpenShiftVersion` is given once, as MAJOR.MINOR, and reaches the catalog as written. Otherwise OpenShift cannot be upgraded.",
		Remedy: `Give the last OpenShift that the operator supports, in quotes, as in "4.20".`,
		Impact: finding.BlocksUpgrade,
		Check:  On(checkMaxOpenShiftVersion),
	}, {
		Name:   APIRequiredRule,
		About:  "Warns of an object whose API is neither built in nor required, and of `nativeAPIs` that Kubernetes lacks.",
		Remedy: "List the API in the CSV's nativeAPIs or required CRDs, or let the operator create the object where the API exists.",
		Check:  On(checkAPIsRequired),
	}, {
		Name:   ReferencesRule,
		About:  "Warns of a Secret, ConfigMap, key, claim or class that a pod needs, and that nothing creates.",
		Remedy: "Ship it in the bundle, mark the reference optional, or tell users to create it first.",
		Check:  On(checkReferences),
	}, {
		Name:   "service-account",
		About:  "Each Deployment's ServiceAccount is created, and all permissions are valid RBAC. Having none is a warning.",
		Remedy: "Name the account in spec.install.spec.permissions or clusterPermissions, with the rules that it needs.",
		Impact: finding.BlocksInstall,
		Check:  On(checkServiceAccounts),
	}, {
		Name:   "binding-subjects",
		About:  "Warns of a binding that names the operator's account in a fixed namespace.",
		Remedy: "Move the role's rules into the CSV's permissions or clusterPermissions, which OLM binds wherever it installs.",
		Check:  On(checkBindingSubjects),
	}, {
		Name:   "permission-scope",
		About:  "Warns of a cluster-wide resource in `permissions`, unless the only install mode is `AllNamespaces`.",
		Remedy: "Move that rule to clusterPermissions.",
		Check:  On(checkPermissionScope),
	}, {
		Name:   "watch-namespace",
		About:  "Warns if `WATCH_NAMESPACE` is the pod's own namespace, and an install mode asks for others. `OwnNamespace` with `AllNamespaces` passes.",
		Remedy: "Take it from the fieldPath metadata.annotations['olm.targetNamespaces'], or support only OwnNamespace.",
		Check:  On(checkWatchNamespace),
	}, {
		Name:   "related-images",
		About:  "Warns of an image in a `RELATED_IMAGE` variable that `relatedImages` lacks.",
		Remedy: "Add the image to spec.relatedImages.",
		Check:  On(checkRelatedImages),
	}, {
		Name:   "crd-accepted",
		About:  "The API server accepts each CRD, schemas and CEL rules included.",
		Remedy: CRDRemedy,
		Impact: finding.BlocksInstall,
		Check:  On(checkCRDsAccepted),
	}, {
		Name:   "example-valid",
		About:  "Warns of an example that the API server refuses, or drops a field from.",
		Remedy: "Correct the example or the schema: consoles offer the example as it is.",
		Check:  On(checkExamplesValid),
	}, {
		Name:   "descriptor-paths",
		About:  "Warns of a descriptor whose path is not in its CRD's schema.",
		Remedy: "Correct the path, which is relative to spec or status, or remove the descriptor.",
		Check:  On(checkDescriptorPaths),
	}, {
		Name:   "one-object-per-file",
		About:  "Warns of a second document in a file, which OLM ignores, and of a repeated object.",
		Remedy: "Give each object a file of its own.",
		Check:  On(checkOneObjectPerFile),
	}, {
		Name:   "packed-size",
		About:  "`manifests/` and `metadata/` pack into OLM's 1 MiB. Above 85% is a warning.",
		Remedy: SizeRemedy,
		Impact: finding.BlocksInstall,
		Check:  On(checkPackedSize),
	}, {
		Name:   "olm-v1",
		About:  "Warns of what OLM v1 refuses: dependencies, owned APIServices, and no `AllNamespaces` install mode.",
		Remedy: "Do without it, or waive this rule if the operator is for OLM v0 only.",
		Check:  On(checkOLMV1),
	}, {
		Name:   "private-key",
		About:  "No file holds a PEM private key, plain or base64-encoded.",
		Remedy: "Remove it and replace the key, since anyone can pull a bundle. Generate keys on the cluster.",
		Check:  On(checkPrivateKeys),
	}, {
		Name: "read-as-written",
		About: "No bare `1.60` or `true` stands for text, the version has no `v`, and `skipRange` and metadata files parse. A key " +
			"such as `y` is a warning.",
		Remedy: "Correct the value.",
		Impact: finding.BlocksInstall,
		Check:  On(checkReadAsWritten),
	}, {
		Name:   "known-fields",
		About:  "Warns of unknown or repeated keys in the CSV, CRDs, metadata, and objects of built-in kinds, and of a misspelt `olm.skipRange`.",
		Remedy: "Correct the key.",
		Check:  On(checkKnownFields),
	}, {
		Name:   "package-name",
		About:  "The package's name is a DNS label.",
		Remedy: PackageNameRemedy,
		Impact: finding.BlocksInstall,
		Check:  On(checkPackageName),
	}, {
		Name:   "image-labels",
		About:  "Warns where an image's labels differ from its annotations.",
		Remedy: "Give the image a LABEL for each operators.operatorframework.io.bundle key in annotations.yaml.",
		Check:  On(checkImageLabels),
	}},
}
