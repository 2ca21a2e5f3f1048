package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"sigs.k8s.io/yaml"
)

// Manifest returns the objects as Helm stores them: in the order of installation, with the hooks apart.
func (r *Result) Manifest(chart string) (string, []*release.Hook, error) {
	var manifest strings.Builder
	hookFiles := map[string]string{}
	for _, o := range slices.SortedStableFunc(slices.Values(r.Objects), inInstallOrder) {
		text, err := o.text()
		if err != nil {
			return "", nil, err
		}

		file := cmp.Or(o.Template, stateTemplate)
		if !strings.HasPrefix(file, "charts/") {
			file = templatesDir + file
		}
		if o.Hook() == "" {
			fmt.Fprintf(&manifest, "---\n# Source: %s/%s\n%s", chart, file, text)
		} else {
			hookFiles[chart+"/"+file] += "---\n# Hook\n" + text
		}
	}

	hooks, _, err := releaseutil.SortManifests(hookFiles, nil, releaseutil.InstallOrder)
	return manifest.String(), hooks, err
}

// stateTemplate is what a manifest names as the source of the StateSecret.
const stateTemplate = "state"

// StateIn returns the State in a revision's manifest. It is empty unless Manifest wrote one there.
func StateIn(manifest string) State {
	for document := range SplitDocuments(manifest) {
		source, _, _ := strings.Cut(document, "\n")
		if templateName(source) != stateTemplate {
			continue
		}
		if objects, _ := parseDocument(document); len(objects) == 1 {
			return StateOf(objects[0].Object)
		}
	}
	return nil
}

// inInstallOrder puts the kinds that Helm does not know last, by name.
func inInstallOrder(a, b Object) int {
	place := func(o Object) int {
		if known := slices.Index(releaseutil.InstallOrder, o.GetKind()); known >= 0 {
			return known
		}
		return len(releaseutil.InstallOrder)
	}
	return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a.GetKind(), b.GetKind()))
}

// text is what the template wrote, unless the object has been changed since or shares its document.
func (o Object) text() (string, error) {
	if o.isAsWritten {
		return o.Document + "\n", nil
	}
	text, err := yaml.Marshal(o.Object)
	return string(text), err
}
