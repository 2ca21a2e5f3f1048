package rules

import (
	"regexp"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// hint places the validators' messages that match a pattern. They come with no place of their own.
type hint struct {
	// pattern captures at most one group.
	pattern *regexp.Regexp
	locate  locator
	// remedy is empty where the rule's own serves.
	remedy string
}

// explain goes by the first hint that matches.
func explain(b *load.Bundle, message string) (at finding.Place, remedy string) {
	for _, h := range hints {
		if match := h.pattern.FindStringSubmatch(message); match != nil {
			return h.locate(b, match[len(match)-1]), h.remedy
		}
	}
	return b.Origin(), ""
}

// blockingMessage matches what opm or OLM refuses too. The rest is the validators' own taste, or a stricter form of what
// the installable suite checks.
var blockingMessage = regexp.MustCompile(`^(?:` +
	`install modes not found|duplicate install modes|none of InstallModeTypes|` +
	`couldn't parse plural.group|owned CRD ".*" not found|bundle name with release|relatedImages.* invalid image|` +
	`csv.Spec.MinKubeVersion has an invalid value)`)

// prefixedMinKubeVersion matches a version whose only fault is a v, which OLM takes off.
var prefixedMinKubeVersion = regexp.MustCompile(`MinKubeVersion has an invalid value: v\d+\.\d+\.\d+(?:[-+]\S*)?$`)

func impactOf(message string) finding.Impact {
	if blockingMessage.MatchString(message) && !prefixedMinKubeVersion.MatchString(message) {
		return finding.BlocksInstall
	}
	return finding.Advice
}

var hints = []hint{{
	pattern: regexp.MustCompile(`^metadata.name `),
	locate:  inCSV("metadata.name"),
	remedy:  "Use at most 63 lower-case letters, digits, dots and dashes, as in my-operator.v1.2.3.",
}, {
	pattern: regexp.MustCompile(`^spec.replaces `),
	locate:  inCSV("spec.replaces"),
	remedy:  "Give the name of the previous CSV, as in my-operator.v1.2.2.",
}, {
	pattern: regexp.MustCompile(`^alm-examples`),
	locate:  findExamplesFault,
	remedy:  ExamplesRemedy,
}, {
	pattern: regexp.MustCompile(`^example must have a provided API: (.*)`),
	locate:  findExample,
	remedy:  "List that API under " + load.OwnedPath + ", or remove the example.",
}, {
	pattern: regexp.MustCompile(`^provided API should have an example.*Kind=(.*)`),
	locate:  findOwned,
	remedy:  "Add an example of it to alm-examples.",
}, {
	pattern: regexp.MustCompile(`^both .alm-examples`),
	locate:  inCSV("metadata.annotations[olm.examples]"),
	remedy:  "Keep only alm-examples.",
}, {
	pattern: regexp.MustCompile(`^(?:example )?annotations not found`),
	locate:  inCSV("metadata.annotations"),
	remedy:  "Add alm-examples, a JSON list with an example of each owned API.",
}, {
	pattern: regexp.MustCompile(`^(?:invalid|error decoding) example`),
	locate:  inCSV("metadata.annotations[olm.examples]"),
	remedy:  ExamplesRemedy,
}, {
	pattern: regexp.MustCompile(`^couldn't parse plural.group from crd name: (.*)`),
	locate:  findOwned,
	remedy:  "Give the CRD's full name: PLURAL.GROUP.",
}, {
	pattern: regexp.MustCompile(`^only AllNamespaces`),
	locate:  inCSV("spec.installModes"),
	remedy:  "Support AllNamespaces alone, or drop the conversion webhook.",
}, {
	pattern: regexp.MustCompile(`install modes|InstallModeTypes`),
	locate:  inCSV("spec.installModes"),
	remedy:  "List each install mode once, at least one with supported: true.",
}, {
	pattern: regexp.MustCompile(`^provided annotation (\S+)`),
	locate:  inCSV("metadata.annotations[$1]"),
	remedy:  "Spell the key as the message does: OLM ignores any other case.",
}, {
	pattern: regexp.MustCompile(`^found olm.properties`),
	locate:  inCSV("metadata.annotations[olm.properties]"),
	remedy:  "Move them to metadata/properties.yaml.",
}, {
	pattern: regexp.MustCompile(`^required field missing: Spec.InstallStrategy`),
	locate:  inCSV("spec.install"),
	remedy:  "Give spec.install a strategy of deployment, and a spec with deployments.",
}, {
	pattern: regexp.MustCompile(`^required field missing|' is missing`),
	locate:  inCSV("spec"),
	remedy:  "Add that field to the CSV.",
}, {
	pattern: regexp.MustCompile(`^owned CRD ".*Kind=(.*?)"`),
	locate:  findOwned,
	remedy:  "Add the CRD to manifests/, with that group, version and kind, or remove the entry.",
}, {
	pattern: regexp.MustCompile(`^CRD "(.*?)" is present`),
	locate:  findCRD,
	remedy:  "List it under " + load.OwnedPath + ", or remove the file.",
}, {
	pattern: regexp.MustCompile(`^duplicate CRD "(.*?)"`),
	locate:  findCRD,
	remedy:  "Keep one of the files.",
}, {
	pattern: regexp.MustCompile(`This service account (\S+) in`),
	locate:  findAccount,
	remedy:  "Remove the file: OLM creates the CSV's service accounts itself.",
}, {
	pattern: regexp.MustCompile(`maximum bundle compressed size`),
	locate:  findManifests,
	remedy:  SizeRemedy,
}, {
	pattern: regexp.MustCompile(`^bundle name with release`),
	locate:  inCSV("metadata.name"),
	remedy:  "Use the expected name.",
}, {
	pattern: regexp.MustCompile(`^relatedImages\[(\d+)\]`),
	locate:  inCSV("spec.relatedImages[$1].image"),
	remedy:  "Give a full reference, as in example.com/team/image:v1.",
}, {
	pattern: regexp.MustCompile(`^this bundle is using APIs.*?\(\["(.*?)"`),
	locate:  findBetaObject,
}, {
	pattern: regexp.MustCompile(`(?i)minKubeVersion`),
	locate:  inCSV("spec.minKubeVersion"),
	remedy:  "Set spec.minKubeVersion to a full version with no v, such as 1.30.0.",
}, {
	pattern: regexp.MustCompile(`Spec.Provider`),
	locate:  inCSV("spec.provider"),
	remedy:  "Set spec.provider.name.",
}, {
	pattern: regexp.MustCompile(`Spec.Maintainers`),
	locate:  inCSV("spec.maintainers"),
	remedy:  "Give each maintainer a name and a valid email address.",
}, {
	pattern: regexp.MustCompile(`Spec.Links`),
	locate:  inCSV("spec.links"),
	remedy:  "Give each link a name and a full URL.",
}, {
	pattern: regexp.MustCompile(`Spec.Version`),
	locate:  inCSV("spec.version"),
	remedy:  "Set spec.version to a semantic version above 0.0.0.",
}, {
	pattern: regexp.MustCompile(`Spec.Icon`),
	locate:  inCSV("spec.icon"),
	remedy:  "Give one icon, with base64data and a mediatype of image/png, image/jpeg, image/gif or image/svg+xml.",
}, {
	pattern: regexp.MustCompile(`Annotations.Capabilities`),
	locate:  inCSV("metadata.annotations.capabilities"),
}, {
	pattern: regexp.MustCompile(`categories`),
	locate:  inCSV("metadata.annotations.categories"),
}, {
	pattern: regexp.MustCompile(`^unable to find a deployment`),
	locate:  inCSV(load.DeploymentsPath),
	remedy:  "Add the operator's Deployment to " + load.DeploymentsPath + ".",
}, {
	pattern: regexp.MustCompile(`resource requests for the container: \((.*?)\)`),
	locate:  findContainer,
	remedy:  "Set resources.requests for cpu and memory.",
}, {
	pattern: regexp.MustCompile(`^owned CRD "(.*?)" has an empty`),
	locate:  findOwned,
	remedy:  "Give the entry a description.",
}, {
	pattern: regexp.MustCompile(`^required CRD`),
	locate:  inCSV("spec.customresourcedefinitions.required"),
	remedy:  "Give the entry a description.",
}, {
	pattern: regexp.MustCompile(`permissions to create CRD`),
	locate:  inCSV("spec.install.spec.clusterPermissions"),
	remedy:  "Ship CRDs in the bundle, and drop create and patch on them.",
}, {
	pattern: regexp.MustCompile(`^csv.metadata.Name`),
	locate:  inCSV("metadata.name"),
	remedy:  "Name it PACKAGE.vVERSION.",
}}
