package chart

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// extrasTemplate writes the objects in a chart's crds/ that are no CRDs.
const extrasTemplate = templatesDir + "olm-from-crds.yaml"

// installCRDExtras has the release make what else a folder crds/ holds. As under Helm, that is never deleted.
func (a *adaptation) installCRDExtras() error {
	for _, file := range a.files.Names() {
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file))
		if !inCRDsFolder(file) || !isManifest {
			continue
		}

		dir, _ := charttree.Split(file)
		for _, doc := range slices.DeleteFunc(documents(string(a.files[file])), func(doc string) bool { return hasKind(doc, crdKind) }) {
			objects, err := render.Documents{}.Parse(file, doc)
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			for _, o := range objects {
				text, err := asKeptObject(o.Unstructured)
				if err != nil {
					return fmt.Errorf("%s: %w", file, err)
				}
				// Helm takes these files as they are, so the template holds them as a quoted string.
				a.files[dir+extrasTemplate] = fmt.Appendf(a.files[dir+extrasTemplate], "---\n{{ %q }}", text)
			}
		}
	}
	return nil
}

func asKeptObject(o *unstructured.Unstructured) ([]byte, error) {
	if o.GetKind() == crdKind {
		return nil, fmt.Errorf("the CRD %s is in a list. Give it a document of its own", o.GetName())
	}

	annotations := map[string]string{}
	maps.Copy(annotations, o.GetAnnotations())
	annotations["helm.sh/resource-policy"] = "keep"
	annotations[render.FromCRDsAnnotation] = "true"
	o.SetAnnotations(annotations)
	return yaml.Marshal(o.Object)
}
