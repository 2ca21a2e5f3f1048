package render

import (
	"cmp"
	"fmt"
	"strings"

	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"sigs.k8s.io/yaml"
)

// Manifest returns the objects as Helm stores them: in the order of installation, with the hooks apart.
func (r *Result) Manifest(chart string) (string, []*release.Hook, error) {
	files := map[string]string{}
	for _, o := range r.Objects {
		text, err := yaml.Marshal(o.Object)
		if err != nil {
			return "", nil, err
		}

		file := cmp.Or(o.Template, "state")
		if !strings.HasPrefix(file, "charts/") {
			file = templatesDir + file
		}
		files[chart+"/"+file] += "---\n" + string(text) + documentEnd
	}

	hooks, documents, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return "", nil, err
	}
	var manifest strings.Builder
	for _, document := range documents {
		fmt.Fprintf(&manifest, "---\n# Source: %s\n%s", document.Name, document.Content)
	}
	return manifest.String(), hooks, nil
}

// documentEnd keeps the line breaks at the end of an object's last text from a reader that trims documents or joins them.
const documentEnd = "# end\n"
