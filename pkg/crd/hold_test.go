package crd_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func held(t *testing.T, before, after []crd.CRD) crd.CRD {
	t.Helper()
	holds, err := crd.Holds(before, after)
	fixture.Must(t, err)
	result, err := after[0].Held(holds)
	fixture.Must(t, err)
	return result
}

func refused(before, after []crd.CRD) bool {
	return slices.ContainsFunc(crd.Compare(before, after), func(c crd.Change) bool { return c.V1 == crd.Refuses })
}

func TestHoldsUndoOnlyWhatOLMv1Refuses(t *testing.T) {
	const object = "type: object\nproperties:\n  a: {type: string}\n"
	for name, c := range map[string]struct{ before, after, want string }{
		"a removed field": {
			before: object + "  status: {type: integer, maximum: 2147483647}",
			after:  object,
			want:   "type: object\nproperties:\n  status:\n    maximum: 2147483647\n    type: integer\n  a: {type: string}",
		},
		"the last field": {before: object, after: "type: object", want: "properties:\n  a:\n    type: string\ntype: object"},
		"a new required entry": {
			before: object + "required: [a]",
			after:  object + "required:\n- a\n- b",
			want:   "required:\n- a\n" + object,
		},
		"a new field's own required entries": {
			before: object,
			after:  object + "  b: {type: object, required: [c]}",
			want:   object + "  b: {type: object, required: [c]}",
		},
		"a list's key, which must be required": {
			before: "items:\n  type: object",
			after:  "x-kubernetes-list-map-keys: [a]\nitems:\n  type: object\n  required: [a]",
			want:   "x-kubernetes-list-map-keys: [a]\nitems:\n  type: object\n  required: [a]",
		},
		"an object that became a map": {
			before: object,
			after:  "type: object\nadditionalProperties: {type: string}",
			want:   "type: object\nadditionalProperties: {type: string}",
		},
	} {
		got := held(t, parsed(t, withSchema(c.before)), parsed(t, withSchema(c.after)))
		if string(got.Text) != withSchema(c.want) {
			t.Errorf("%s gives:\n%s", name, got.Text)
		}
	}
}

// randomSchema draws the fields and their required entries. With extras, it adds keywords that no hold undoes.
func randomSchema(random *rand.Rand, depth int, extras bool) string {
	schema := "type: object\n"
	if extras && random.IntN(6) == 0 {
		schema += []string{"title: t\n", "description: d\n", "nullable: true\n", "maxProperties: 9\n"}[random.IntN(4)]
	}
	if random.IntN(3) == 0 {
		schema += "required: [a]\n"
	}

	indent := strings.NewReplacer("\n", "\n  ").Replace
	wrappers := map[string]string{"a": "%s", "list": "type: array\nitems:\n  %s", "map": "type: object\nadditionalProperties:\n  %s"}
	fields := ""
	for _, name := range []string{"a", "list", "map"} {
		unwanted := name == "map" && !extras
		if depth == 0 || random.IntN(5) == 0 || unwanted {
			continue
		}
		inner := randomSchema(random, depth-1, extras)
		if name != "a" {
			inner = indent(inner)
		}
		fields += indent("\n" + name + ":" + indent("\n"+fmt.Sprintf(wrappers[name], inner)))
	}
	if fields != "" {
		schema += "properties:" + fields
	}
	return strings.TrimSpace(schema)
}

func TestHeldSchemasAlwaysPassThePreflight(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		before := parsed(t, withSchema(randomSchema(random, 3, false)))
		after := held(t, before, parsed(t, withSchema(randomSchema(random, 3, false))))

		if refused(before, []crd.CRD{after}) || refused(before, parsed(t, string(after.Text))) {
			t.Fatalf("from:\n%s\nto:\n%s", before[0].Text, after.Text)
		}
	}
}

// withoutSomething deletes a random line of the schema, and what is indented under it.
func withoutSomething(random *rand.Rand, text string) string {
	lines := strings.SplitAfter(text, "\n")
	first := strings.Count(head, "\n") + 1
	if len(lines)-1 <= first {
		return text
	}
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

	from := first + random.IntN(len(lines)-1-first)
	to := from + 1
	for indentOf(lines[to]) > indentOf(lines[from]) {
		to++
	}
	return strings.Join(slices.Delete(lines, from, to), "")
}

// Compare gives the preflight only the fields that differ, and of those neither the new nor the newly described.
func TestCompareAgreesWithThePreflightOnWholeSchemas(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	verdicts := map[bool]int{}
	for range 600 {
		text := withSchema(randomSchema(random, 3, true))
		before := parsed(t, withoutSomething(random, text))
		after := parsed(t, []string{
			text,
			strings.ReplaceAll(text, "description: d", "description: another"),
			withoutSomething(random, text),
		}[random.IntN(3)])

		live, err := crd.Definition(before[0])
		fixture.Must(t, err)
		next, err := crd.Definition(after[0])
		fixture.Must(t, err)
		refusals, err := crd.Preflight(live, next)
		fixture.Must(t, err)

		verdicts[len(refusals) > 0]++
		if refused(before, after) != (len(refusals) > 0) {
			t.Fatalf("the preflight says %v, from:\n%s\nto:\n%s", refusals, before[0].Text, after[0].Text)
		}
	}
	if verdicts[true] == 0 || verdicts[false] == 0 {
		t.Errorf("the verdicts were all alike: %v", verdicts)
	}
}
