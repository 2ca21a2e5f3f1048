//go:build real

package verdicts

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/fixture"
)

const (
	csvFile = "manifests/csv.yaml"
	crdFile = "manifests/crd.yaml"
	// placeholder is the package's name in testdata. Each trial has its own, so that many can share a cluster.
	placeholder = "kettle"
)

const annotations = `annotations:
  operators.operatorframework.io.bundle.mediatype.v1: registry+v1
  operators.operatorframework.io.bundle.manifests.v1: manifests/
  operators.operatorframework.io.bundle.metadata.v1: metadata/
  operators.operatorframework.io.bundle.package.v1: kettle
  operators.operatorframework.io.bundle.channels.v1: stable
`

// bundle has the JSON of each file, by its path.
type bundle map[string][]byte

// part is what a change is made in: a file, or a patch of the CSV. With the base, each makes a valid bundle.
type part struct {
	name, file string
	content    []byte
}

func readJSON(t *testing.T, path string) []byte {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(fixture.ReadFile(t, path)))
	fixture.Must(t, err)
	return data
}

func readParts(t *testing.T) []part {
	t.Helper()
	parts := []part{
		{"csv", csvFile, readJSON(t, "testdata/base/csv.yaml")},
		{"crd", crdFile, readJSON(t, "testdata/base/crd.yaml")},
	}

	paths, err := filepath.Glob("testdata/parts/*.yaml")
	fixture.Must(t, err)
	for _, path := range paths {
		p := part{name: strings.TrimSuffix(filepath.Base(path), ".yaml"), file: "manifests/object.yaml", content: readJSON(t, path)}
		var head struct{ Kind string }
		fixture.Must(t, json.Unmarshal(p.content, &head))
		switch head.Kind {
		case "ClusterServiceVersion":
			p.file = csvFile
		case "":
			p.file = "metadata/" + filepath.Base(path)
		}
		parts = append(parts, p)
	}
	return parts
}

// bundle adds the part to the base.
func (p part) bundle(t *testing.T) bundle {
	t.Helper()
	b := bundle{csvFile: readJSON(t, "testdata/base/csv.yaml"), crdFile: readJSON(t, "testdata/base/crd.yaml")}
	if b[p.file] == nil {
		b[p.file] = p.content
		return b
	}

	merged, err := jsonpatch.MergePatch(b[p.file], p.content)
	fixture.Must(t, err)
	b[p.file] = merged
	return b
}

// patch applies a JSON patch to one file.
func (b bundle) patch(t *testing.T, file string, operations ...operation) {
	t.Helper()
	text, err := json.Marshal(operations)
	fixture.Must(t, err)
	patch, err := jsonpatch.DecodePatch(text)
	fixture.Must(t, err)
	b[file], err = patch.Apply(b[file])
	fixture.Must(t, err)
}

func (b bundle) write(t *testing.T, dir, pkg string) {
	t.Helper()
	write := func(file, text string) {
		path := filepath.Join(dir, file)
		fixture.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		fixture.WriteFile(t, path, strings.ReplaceAll(text, placeholder, pkg))
	}

	write("metadata/annotations.yaml", annotations)
	for file, content := range b {
		text, err := yaml.JSONToYAML(content)
		fixture.Must(t, err)
		write(file, string(text))
	}
}
