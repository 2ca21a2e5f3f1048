package lint_test

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// mustFinish fails on a panic that was caught, as well as on one that was not.
func mustFinish(t *testing.T, report lint.Report) {
	t.Helper()
	for _, f := range report.Findings {
		if fromPanic(f) || f.Remedy == "" {
			t.Errorf("%+v", f)
		}
	}
}

func fromPanic(f finding.Finding) bool {
	return strings.HasPrefix(f.Message, "the check could not finish") || strings.HasPrefix(f.Message, "the Kubernetes libraries")
}

// fullOperator has every kind of file that a rule reads.
func fullOperator(t testing.TB) fileset.Set {
	return linttest.Operator(t,
		edit.File("1.2.0/release-config.yaml").Put("catalog_templates: [{template_name: basic.yaml, channels: [stable]}]\n"),
		edit.File("1.2.0/metadata/dependencies.yaml").Put("dependencies: [{type: olm.gvk, value: {group: a, kind: B, version: v1}}]\n"),
	)
}

func checkOperator(c *lint.Checker, files fileset.Set) lint.Report {
	return c.OperatorFolder("widgets", files.FS())
}

// Changing bytes seldom gets past the parser. This puts well-formed values of the wrong sort in every place.
func TestNoValueInAnyPlaceStopsARule(t *testing.T) {
	c := linttest.Checker(t, lint.Selectable()...)
	random := rand.New(rand.NewPCG(1, 2))

	withEachValueWrong(t, random, fullOperator(t), func(files fileset.Set) {
		mustFinish(t, checkOperator(c, files))
	})
	withEachValueWrong(t, random, linttest.Catalog(t), func(files fileset.Set) {
		mustFinish(t, c.Catalog(".", files.FS()))
	})
}

func withEachValueWrong(t *testing.T, random *rand.Rand, files fileset.Set, check func(fileset.Set)) {
	list, err := yamldoc.ParseOne([]byte(`[null, [], {}, [null], [{}], "", -1, {a: null}]`))
	fixture.Must(t, err)
	wrong := list.Content

	for _, name := range files.Names() {
		documents, err := yamldoc.Parse(files[name])
		fixture.Must(t, err)

		for _, node := range valuesIn(documents...) {
			original := *node
			*node = *wrong[random.IntN(len(wrong))]
			changed := maps.Clone(files)
			changed[name] = jsonStream(t, documents)
			*node = original

			check(changed)
		}
	}
}

func jsonStream(t *testing.T, documents []*yaml.Node) []byte {
	var stream []byte
	for _, root := range documents {
		data, err := yamldoc.JSON(root)
		fixture.Must(t, err)
		stream = append(stream, data...)
		stream = append(stream, '\n')
	}
	return stream
}

// valuesIn lists every value at any depth, and no key.
func valuesIn(nodes ...*yaml.Node) []*yaml.Node {
	var found []*yaml.Node
	for _, node := range nodes {
		for i, child := range node.Content {
			isKey := node.Kind == yaml.MappingNode && i%2 == 0
			if !isKey {
				found = append(found, child)
				found = append(found, valuesIn(child)...)
			}
		}
	}
	return found
}

func FuzzSubmission(f *testing.F) {
	c := linttest.Checker(f, lint.Selectable()...)
	files := fullOperator(f)
	names := files.Names()
	for i, name := range names {
		f.Add(uint8(i), files[name])
	}

	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		changed := maps.Clone(files)
		changed[names[int(which)%len(names)]] = data
		mustFinish(t, checkOperator(c, changed))
	})
}

func FuzzCatalog(f *testing.F) {
	const name = string(edit.Catalog)
	files := linttest.Catalog(f)
	f.Add(files[name])
	f.Add([]byte(edit.AsJSON(string(files[name]))))

	c := linttest.CheckerWith(f, lint.Options{Select: lint.Selectable(), Against: linttest.Earlier(files)})
	bundle := c.Bundle("b", linttest.Bundle(f).FS())
	f.Fuzz(func(t *testing.T, data []byte) {
		mustFinish(t, c.Catalog(".", fileset.Set{name: data}.FS(), bundle))
	})
}
