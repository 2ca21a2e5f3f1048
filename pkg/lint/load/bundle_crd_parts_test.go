package load

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// cache is shared, so that a part which one case left there meets the others.
var cache = NewCache()

const crdAround = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rooms.example.com}
spec:
  group: example.com
  names: {plural: rooms, kind: Room}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: %s}}
`

// oddities are keywords that the API server accepts in some places only, or that bear on the fields around them.
var oddities = []string{
	"default: {}", "default: {name: 1}", "default: []", "default: {spec: {name: a}}", "default: a", "nullable: true",
	"required: [name]", "required: [spec]", "description: d", "title: t", "maxItems: 3", "uniqueItems: true", "enum: [{}]", "pattern: '('",
	"additionalProperties: {type: string}", "additionalProperties: false", "unknown: 1", "$ref: a",
	"allOf: [{properties: {spec: {properties: {name: {maxLength: 1}}}}}]", "anyOf: [{properties: {absent: {}}}]",
	"x-kubernetes-embedded-resource: true", "x-kubernetes-preserve-unknown-fields: true", "x-kubernetes-preserve-unknown-fields: false",
	"x-kubernetes-int-or-string: true", "x-kubernetes-map-type: atomic", "x-kubernetes-map-type: granular",
	"x-kubernetes-list-type: atomic", "x-kubernetes-list-type: set",
	"x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name]", "x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [spec]",
	"x-kubernetes-validations: [{rule: 'has(self.spec.name)'}]", "x-kubernetes-validations: [{rule: 'self == oldSelf'}]",
}

// randomField has the names for which the API server has rules of its own.
func randomField(random *rand.Rand, kind string, depth int) string {
	inner := func() string {
		kinds := []string{"string", "object", "object", "array"}
		if depth == 0 {
			kinds = kinds[:1]
		}
		return randomField(random, kinds[random.IntN(len(kinds))], depth-1)
	}

	keywords := []string{"type: " + kind}
	switch kind {
	case "array":
		keywords = append(keywords, "items: "+inner())
	case "object":
		fields := []string{"name: {type: string}", "spec: " + inner()}
		if random.IntN(2) == 0 {
			names := []string{"status", "status", "other", "other", "metadata", "kind", "apiVersion"}
			fields = append(fields, names[random.IntN(len(names))]+": "+inner())
		}
		keywords = append(keywords, "properties: {"+strings.Join(fields, ", ")+"}")
	}
	if random.IntN(6) == 0 {
		keywords = append(keywords, oddities[random.IntN(len(oddities))])
	}
	return "{" + strings.Join(keywords, ", ") + "}"
}

func TestPartsHideNoFindingOfTheWholeCRD(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	sound, faulty := 0, 0
	const rounds = 3000
	for range rounds {
		text := fmt.Sprintf(crdAround, randomField(random, "object", 3))
		root, err := yamldoc.ParseOne([]byte(text))
		if err != nil {
			t.Fatal(err)
		}

		whole, notes, err := parseCRD(Document{Root: root})
		isFaulty := err != nil || len(notes) > 0 || len(whole.Refusals) > 0
		if isFaulty {
			faulty++
		}
		inParts, partsErr := cache.parseCRDInParts(root, 1+random.IntN(20))
		if partsErr != nil {
			continue
		}
		sound++

		if isFaulty {
			t.Fatalf("only the whole has findings (%v, %v, %v):%s", err, notes, whole.Refusals, text)
		}
		if diff := cmp.Diff(whole, inParts); diff != "" {
			t.Fatalf("-whole +parts:\n%s%s", diff, text)
		}
	}
	if sound < rounds/5 || faulty < rounds/5 {
		t.Errorf("%d were sound in parts, and %d faulty", sound, faulty)
	}
}
