//go:build real

package validate

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/check"
)

var (
	rounds = flag.Int("rounds", 10, "how many damaged bundles to try; catalogs get four times as many")
	seed   = flag.Uint64("seed", 1, "what the damage is drawn from")
)

// damage copies dir, and changes one value of one of its files that match pattern.
func damage(t *testing.T, random *rand.Rand, dir, pattern string) (copied, what string) {
	t.Helper()
	copied = t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(copied, pattern))
	path := paths[random.IntN(len(paths))]
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var documents []*yaml.Node
	for decoder, doc := yaml.NewDecoder(bytes.NewReader(data)), new(yaml.Node); decoder.Decode(doc) == nil; doc = new(yaml.Node) {
		documents = append(documents, doc)
	}
	what = fmt.Sprintf("%s/%s: %s", filepath.Base(dir), filepath.Base(path), change(random, documents[random.IntN(len(documents))].Content[0]))
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	for _, doc := range documents {
		if err := encoder.Encode(doc); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(path, out.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	return copied, what
}

// change walks down at random, mostly into what has more inside, and removes or replaces the value where it stops.
func change(random *rand.Rand, parent *yaml.Node) string {
	width := 1
	if parent.Kind == yaml.MappingNode {
		width = 2
	}
	start := random.IntN(len(parent.Content)/width) * width
	if other := random.IntN(len(parent.Content)/width) * width; len(parent.Content[other+width-1].Content) > 0 {
		start = other
	}
	step, node := parent.Content[start].Value, parent.Content[start+width-1]
	if len(node.Content) > 0 && random.IntN(5) > 0 {
		return step + "." + change(random, node)
	}
	values := []string{"", "", "", `""`, "[]", "{}", "null", "Some Text", "other", "1.60", "true"}
	value := values[random.IntN(len(values))]
	if value == "" {
		parent.Content = slices.Delete(parent.Content, start, start+width)
		return fmt.Sprintf("%.30s removed", step)
	}
	var doc yaml.Node
	_ = yaml.Unmarshal([]byte(value), &doc) // each value is valid
	*node = *doc.Content[0]
	return fmt.Sprintf("%.30s set to %s", step, value)
}

// newerAPI reports whether a finding is one of the two that docs/validate.md lists as unknown to operator-sdk.
func newerAPI(f check.Finding) bool {
	return strings.HasPrefix(f.Message, "relatedImages[") || strings.HasPrefix(f.Message, "bundle name with release")
}

func TestDamagedBundlesGetThePeersVerdicts(t *testing.T) {
	const own = "../../pkg/internal/lint/linttest/testdata/bundle"
	for name, state := range theirVerdicts(t, own) {
		if state != "pass" {
			t.Fatalf("on the undamaged bundle, the real %s gives %s", name, state)
		}
	}
	random, published := rand.New(rand.NewPCG(*seed, 0)), shared(t, "public-bundles/*/manifests")
	for round := range *rounds {
		source, pattern := own, "m*/*"
		if round%2 == 0 {
			source, pattern = filepath.Dir(published[random.IntN(len(published))]), "manifests/*clusterserviceversion*"
		}
		dir, what := damage(t, random, source, pattern)
		findings := checker(t, "operatorframework").Bundle(".", os.DirFS(dir)).Findings
		if slices.ContainsFunc(findings, newerAPI) {
			continue
		}
		ours := ourVerdicts(t, dir)
		for name, theirs := range theirVerdicts(t, dir) {
			if ours[name] != theirs && (theirs != "crash" || ours[name] == "pass") {
				t.Errorf("%s: %s is %s, and we say %s", what, name, theirs, ours[name])
			}
		}
	}
}

func TestDamagedCatalogsGetOPMsVerdict(t *testing.T) {
	random, published := rand.New(rand.NewPCG(*seed, 0)), shared(t, "public-catalogs/*")
	for range *rounds * 4 {
		dir, what := damage(t, random, published[random.IntN(len(published))], "*")
		_, complaint, accepted := peer(t, "opm", "validate", dir)
		if report := checker(t, "opm-validate").Catalog(".", os.DirFS(dir)); report.Failed(false) == accepted {
			t.Errorf("%s: opm says %q, and we find %v", what, complaint, report.Findings)
		}
	}
}
