package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// hint places the messages of upstream's validators that match a pattern. They come with no place of their own.
type hint struct {
	pattern *regexp.Regexp
	// find gets the pattern's first group.
	find   func(b *bundle, group string) place
	remedy string
}

func hintAt(pattern, path, remedy string) hint {
	return hintBy(pattern, func(b *bundle, group string) place { return b.at("%s", strings.ReplaceAll(path, "$1", group)) }, remedy)
}

func hintBy(pattern string, find func(*bundle, string) place, remedy string) hint {
	return hint{regexp.MustCompile(pattern), find, remedy}
}

var hints = []hint{
	hintAt(`^metadata.name `, "metadata.name", "Use at most 63 lower-case letters, digits, dots and dashes, as in my-operator.v1.2.3."),
	hintAt(`^spec.replaces `, "spec.replaces", "Give the name of the previous CSV, as in my-operator.v1.2.2."),
	hintBy(`^alm-examples`, findExamplesFault, "Make it a JSON list of objects, each with apiVersion and kind."),
	hintBy(`^example must have a provided API: (.*)`, findExample, "List that API under "+ownedPath+", or remove the example."),
	hintBy(`^provided API should have an example.*Kind=(.*)`, findOwned, "Add an example of it to alm-examples."),
	hintAt(`^both .alm-examples`, "metadata.annotations[olm.examples]", "Keep only alm-examples."),
	hintAt(`^(?:example )?annotations not found`, "metadata.annotations", "Add alm-examples, a JSON list with an example of each owned API."),
	hintAt(`^(?:invalid|error decoding) example`, "metadata.annotations[olm.examples]", "Make it a JSON list of objects, each with apiVersion and kind."),
	hintBy(`^couldn't parse plural.group from crd name: (.*)`, findOwned, "Give the CRD's full name: PLURAL.GROUP."),
	hintAt(`^only AllNamespaces`, "spec.installModes", "Support AllNamespaces alone, or drop the conversion webhook."),
	hintAt(`install modes|InstallModeTypes`, "spec.installModes", "List each install mode once, at least one with supported: true."),
	hintAt(`^provided annotation (\S+)`, "metadata.annotations[$1]", "Spell the key as the message does: OLM ignores any other case."),
	hintAt(`^found olm.properties`, "metadata.annotations[olm.properties]", "Move them to metadata/properties.yaml."),
	hintAt(`^required field missing: Spec.InstallStrategy`, "spec.install", "Give spec.install a strategy of deployment, and a spec with deployments."),
	hintAt(`^required field missing|' is missing`, "spec", "Add that field to the CSV."),
	hintBy(`^owned CRD ".*Kind=(.*?)"`, findOwned, "Add the CRD to manifests/, with that group, version and kind, or remove the entry."),
	hintBy(`^CRD "(.*?)" is present`, findCRD, "List it under "+ownedPath+", or remove the file."),
	hintBy(`^duplicate CRD "(.*?)"`, findCRD, "Keep one of the files."),
	hintBy(`This service account (\S+) in`, findAccount, "Remove the file: OLM creates the CSV's service accounts itself."),
	hintBy(`maximum bundle compressed size`, func(b *bundle, _ string) place { return place{file: shown(b.name, manifestsDir)} }, sizeRemedy),
	hintAt(`^bundle name with release`, "metadata.name", "Use the expected name."),
	hintAt(`^relatedImages\[(\d+)\]`, "spec.relatedImages[$1].image", "Give a full reference, as in example.com/team/image:v1."),
	hintBy(`^this bundle is using APIs.*?\(\["(.*?)"`, findObject, ""),
	hintAt(`(?i)minKubeVersion`, "spec.minKubeVersion", "Set spec.minKubeVersion to a full version with no v, such as 1.30.0."),
	hintAt(`Spec.Provider`, "spec.provider", "Set spec.provider.name."),
	hintAt(`Spec.Maintainers`, "spec.maintainers", "Give each maintainer a name and a valid email address."),
	hintAt(`Spec.Links`, "spec.links", "Give each link a name and a full URL."),
	hintAt(`Spec.Version`, "spec.version", "Set spec.version to a semantic version above 0.0.0."),
	hintAt(`Spec.Icon`, "spec.icon", "Give one icon, with base64data and a mediatype of image/png, image/jpeg, image/gif or image/svg+xml."),
	hintAt(`Annotations.Capabilities`, "metadata.annotations.capabilities", ""),
	hintAt(`categories`, "metadata.annotations.categories", ""),
	hintAt(`^unable to find a deployment`, deploymentsPath, "Add the operator's Deployment to "+deploymentsPath+"."),
	hintBy(`resource requests for the container: \((.*?)\)`, findContainer, "Set resources.requests for cpu and memory."),
	hintBy(`^owned CRD "(.*?)" has an empty`, findOwned, "Give the entry a description."),
	hintAt(`^required CRD`, "spec.customresourcedefinitions.required", "Give the entry a description."),
	hintAt(`permissions to create CRD`, "spec.install.spec.clusterPermissions", "Ship CRDs in the bundle, and drop create and patch on them."),
	hintAt(`^csv.metadata.Name`, "metadata.name", "Name it PACKAGE.vVERSION."),
}

func (b *bundle) explain(message string) (at place, remedy string) {
	for _, h := range hints {
		if m := h.pattern.FindStringSubmatch(message); m != nil {
			return h.find(b, m[len(m)-1]), h.remedy
		}
	}
	return b.origin(), ""
}

func findExamplesFault(b *bundle, _ string) place {
	_, err := b.examples()
	return b.csvFile.line(b.origin().failure(err).Line)
}

func findExample(b *bundle, gvk string) place {
	examples, _ := b.examples() // without any, the annotation serves
	for _, e := range examples {
		if e.GroupVersionKind().String() == gvk {
			return e.at("kind")
		}
	}
	return b.at(examplesPath)
}

func findOwned(b *bundle, kindOrName string) place {
	return b.at("%s[%d]", ownedPath, slices.IndexFunc(b.csv.Spec.CustomResourceDefinitions.Owned, func(d v1alpha1.CRDDescription) bool {
		return d.Kind == kindOrName || d.Name == kindOrName
	}))
}

func findCRD(b *bundle, gvk string) place {
	for _, c := range slices.Backward(b.crds) {
		if strings.HasPrefix(gvk, c.Spec.Group+"/") && strings.HasSuffix(gvk, "="+c.Spec.Names.Kind) {
			return c.source.at("metadata.name")
		}
	}
	return b.origin()
}

func findAccount(b *bundle, name string) place {
	if f := b.object("ServiceAccount", name); f != nil {
		return f.at("metadata.name")
	}
	return b.origin()
}

func findObject(b *bundle, name string) place {
	for _, f := range b.objects() {
		if f.object.GetName() == name && strings.Contains(f.object.GetAPIVersion(), "beta") {
			return f.at("apiVersion")
		}
	}
	return b.origin()
}

func findContainer(b *bundle, name string) place {
	for i, d := range b.deployments() {
		for j, container := range d.Spec.Template.Spec.Containers {
			if container.Name == name && container.Resources.Requests == nil {
				return b.at("%s[%d].spec.template.spec.containers[%d]", deploymentsPath, i, j)
			}
		}
	}
	return b.at(deploymentsPath)
}
