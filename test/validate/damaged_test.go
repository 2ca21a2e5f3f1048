//go:build real

package validate

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var (
	rounds = flag.Int("rounds", 10, "how many damaged bundles to try; catalogs get four times as many")
	seed   = flag.Uint64("seed", 1, "what the damage is drawn from")
)

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// damage copies dir, and changes one value of one of its files that match pattern.
func damage(t *testing.T, random *rand.Rand, dir, pattern string) (copied, what string) {
	t.Helper()
	copied = t.TempDir()
	fixture.Must(t, os.CopyFS(copied, os.DirFS(dir)))
	paths, err := filepath.Glob(filepath.Join(copied, pattern))
	fixture.Must(t, err)
	path := pick(random, paths)

	documents := readDocuments(t, path)
	changed := change(t, random, pick(random, documents).Content[0])
	writeDocuments(t, path, documents)
	return copied, fmt.Sprintf("%s/%s: %s", filepath.Base(dir), filepath.Base(path), changed)
}

func readDocuments(t *testing.T, path string) []*yaml.Node {
	decoder := yaml.NewDecoder(strings.NewReader(fixture.ReadFile(t, path)))

	var documents []*yaml.Node
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return documents
		}
		documents = append(documents, &document)
	}
}

func writeDocuments(t *testing.T, path string, documents []*yaml.Node) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	for _, document := range documents {
		fixture.Must(t, encoder.Encode(document))
	}
	fixture.WriteFile(t, path, out.String())
}

// replacements are YAML. The empty ones stand for removal.
var replacements = []string{"", "", "", `""`, "[]", "{}", "null", "Some Text", "other", "1.60", "true"}

// change walks down at random, mostly into what has more inside, and removes or replaces the value where it stops.
func change(t *testing.T, random *rand.Rand, parent *yaml.Node) string {
	// A member of a mapping is two nodes: its key and its value.
	width := 1
	if parent.Kind == yaml.MappingNode {
		width = 2
	}
	pickMember := func() int { return random.IntN(len(parent.Content)/width) * width }
	valueOf := func(member int) *yaml.Node { return parent.Content[member+width-1] }

	member := pickMember()
	if other := pickMember(); len(valueOf(other).Content) > 0 {
		member = other
	}
	step := parent.Content[member].Value
	value := valueOf(member)
	if len(value.Content) > 0 && random.IntN(5) > 0 {
		return step + "." + change(t, random, value)
	}

	replacement := pick(random, replacements)
	if replacement == "" {
		parent.Content = slices.Delete(parent.Content, member, member+width)
		return fmt.Sprintf("%.30s removed", step)
	}
	var document yaml.Node
	fixture.Must(t, yaml.Unmarshal([]byte(replacement), &document))
	*value = *document.Content[0]
	return fmt.Sprintf("%.30s set to %s", step, replacement)
}

// newerAPI reports whether a finding is one of the two that docs/validate.md lists as unknown to operator-sdk.
func newerAPI(f finding.Finding) bool {
	return strings.HasPrefix(f.Message, "relatedImages[") || strings.HasPrefix(f.Message, "bundle name with release")
}

func TestDamagedBundlesGetThePeersVerdicts(t *testing.T) {
	const own = "../../pkg/lint/linttest/testdata/bundle"
	for name, state := range theirVerdicts(t, own) {
		if state != "pass" {
			t.Fatalf("on the undamaged bundle, the real %s gives %s", name, state)
		}
	}

	random := rand.New(rand.NewPCG(*seed, 0))
	published := public(t, "public-bundles/*/manifests")
	for round := range *rounds {
		source := own
		pattern := "m*/*"
		if round%2 == 0 {
			source = filepath.Dir(pick(random, published))
			pattern = "manifests/*clusterserviceversion*"
		}
		dir, what := damage(t, random, source, pattern)

		findings := checker(t, "operatorframework").Bundle(".", os.DirFS(dir)).Findings
		if slices.ContainsFunc(findings, newerAPI) {
			continue
		}

		ours := ourVerdicts(t, dir)
		for name, theirs := range theirVerdicts(t, dir) {
			neitherPasses := theirs == crashed && ours[name] != "pass"
			if ours[name] != theirs && !neitherPasses {
				t.Errorf("%s: %s is %s, and we say %s", what, name, theirs, ours[name])
			}
		}
	}
}

func TestDamagedCatalogsGetOPMsVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	published := public(t, "public-catalogs/*")
	for range *rounds * 4 {
		dir, what := damage(t, random, pick(random, published), "*")
		_, complaint, accepted := peer(t, "opm", "validate", dir)

		report := checker(t, "opm-validate").Catalog(".", os.DirFS(dir))
		if report.Failed(false) == accepted {
			t.Errorf("%s: opm says %q, and we find %v", what, complaint, report.Findings)
		}
	}
}
