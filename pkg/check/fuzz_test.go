package check

import (
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// mustFinish fails on a panic that was caught, as well as on one that was not.
func mustFinish(t *testing.T, report Report) {
	t.Helper()
	for _, f := range report.Findings {
		if strings.HasPrefix(f.Message, "the check could not finish") || strings.HasPrefix(f.Message, "the Kubernetes libraries") || f.Remedy == "" {
			t.Errorf("%+v", f)
		}
	}
}

func fullSubmission(t testing.TB) fileset.Set {
	files := fileset.Set{}
	all(put(ciFile, fbcCI), versionOf("1.2.0"), put(releaseConfigPath, "catalog_templates: [{template_name: basic.yaml, channels: [stable]}]\n"),
		put("1.2.0/metadata/dependencies.yaml", "dependencies: [{type: olm.gvk, value: {group: a, kind: B, version: v1}}]\n"))(t, files)
	return files
}

// Changing bytes seldom gets past the parser. This puts well-formed values of the wrong sort in every place.
func TestNoValueInAnyPlaceStopsARule(t *testing.T) {
	c, random := checker(t, Selectable()...), rand.New(rand.NewPCG(1, 2))
	values := []string{"null", "[]", "{}", "[null]", "[{}]", `""`, "-1", "{a: null}"}
	for _, subject := range []struct {
		files fileset.Set
		check func(fs.FS) Report
	}{
		{fullSubmission(t), func(fsys fs.FS) Report { return c.Submission("widgets", fsys) }},
		{fixture(t, "catalog"), func(fsys fs.FS) Report { return c.Catalog(".", fsys) }},
	} {
		for _, name := range subject.files.Names() {
			documents := must(yamldoc.Parse(subject.files[name]))
			for _, node := range descendants(documents) {
				original, changed := *node, subject.files.Under(".")
				*node = *yamldoc.Get(must(yamldoc.ParseOne([]byte("v: "+values[random.IntN(len(values))]))), "v")
				changed[name] = nil
				for _, root := range documents {
					changed[name] = append(append(changed[name], must(yamldoc.JSON(root))...), '\n')
				}
				mustFinish(t, subject.check(changed.FS()))
				*node = original
			}
		}
	}
}

// descendants lists every value, and no key.
func descendants(nodes []*yaml.Node) []*yaml.Node {
	var found []*yaml.Node
	for _, node := range nodes {
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode || i%2 == 1 {
				found = append(append(found, child), descendants(node.Content[i:i+1])...)
			}
		}
	}
	return found
}

func FuzzSubmission(f *testing.F) {
	files := fullSubmission(f)
	names, c := files.Names(), checker(f, Selectable()...)
	for i, name := range names {
		f.Add(uint8(i), files[name])
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		changed := files.Under(".")
		changed[names[int(which)%len(names)]] = data
		mustFinish(t, c.Submission("widgets", changed.FS()))
	})
}

func FuzzCatalog(f *testing.F) {
	text := fixture(f, "catalog")[catalogPath]
	f.Add(text)
	f.Add([]byte(asJSON(string(text))))
	c, err := New(Options{Select: Selectable(), Against: []Target{folderTarget("testdata/catalog", catalogTarget)}})
	if err != nil {
		f.Fatal(err)
	}
	bundle := c.Bundle("b", fixture(f, "bundle").FS())
	f.Fuzz(func(t *testing.T, data []byte) {
		mustFinish(t, c.Catalog(".", fileset.Set{catalogPath: data}.FS(), bundle))
	})
}
