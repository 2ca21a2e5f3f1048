package crd_test

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const head = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rooms.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Room, plural: rooms}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
`

func withSchema(schema string) string {
	return head + "        " + strings.ReplaceAll(strings.TrimSpace(schema), "\n", "\n        ") + "\n"
}

func kept(text string) string {
	return strings.Replace(text, "metadata:\n", "metadata:\n  annotations:\n    helm.sh/resource-policy: keep\n", 1)
}

func TestForBundleRemovesOnlyUnknownKeywords(t *testing.T) {
	c, err := crd.ForBundle([]byte(withSchema(`
type: object
description: |
  x-kubernetes-patch-strategy: stays, as text
misplaced:
- a
# a comment
- b: |
    c
properties:
  x-kubernetes-patch-strategy:
    x-kubernetes-patch-merge-key: name
    type: array
    items:
      type: object
      default: {anything: stays}
      start:
        type: string`)))
	fixture.Must(t, err)
	want := kept(withSchema(`
type: object
description: |
  x-kubernetes-patch-strategy: stays, as text
properties:
  x-kubernetes-patch-strategy:
    type: array
    items:
      type: object
      default: {anything: stays}`))
	if string(c.Text) != want {
		t.Errorf("got:\n%s", c.Text)
	}
	fixture.Must(t, yaml.UnmarshalStrict(c.Text, &apiextensionsv1.CustomResourceDefinition{}))
}

func TestLargeCRDsThatShareASpecKeepTheirOwnMetadata(t *testing.T) {
	long := "type: object\ndescription: " + strings.Repeat("word ", 20_000) + "end\n"
	for _, release := range []string{"one", "two"} {
		labelled := strings.NewReplacer("example.com\nspec:", "example.com\n  labels: {release: "+release+"}\nspec:").Replace

		c, err := crd.ForBundle([]byte(labelled(withSchema(long + "nope: 1"))))
		fixture.Must(t, err)
		if string(c.Text) != kept(labelled(withSchema(long))) {
			t.Errorf("release %s starts:\n%.500s", release, c.Text)
		}
	}

	_, err := crd.ForBundle([]byte(withSchema(long + "nope: &a {}\nnot: *a")))
	if err == nil || !strings.Contains(err.Error(), "line 17: the unknown key nope") {
		t.Errorf("a fault in the spec gives: %v", err)
	}
}

func TestForBundleKeepsAnnotations(t *testing.T) {
	c, err := crd.ForBundle([]byte(strings.Replace(withSchema("type: object"), "metadata:\n", "metadata:\n  annotations:\n     a: b\n", 1)))
	fixture.Must(t, err)
	var decoded apiextensionsv1.CustomResourceDefinition
	fixture.Must(t, yaml.UnmarshalStrict(c.Text, &decoded))
	if got := fmt.Sprint(decoded.Annotations); got != "map[a:b helm.sh/resource-policy:keep]" {
		t.Errorf("annotations: %s", got)
	}
}

func TestForBundleRefusesWhatItCannotEdit(t *testing.T) {
	for want, text := range map[string]string{
		"only block style":             withSchema("{type: object, x-kubernetes-patch-strategy: merge}"),
		"name is not in a block":       strings.Replace(withSchema("type: object"), "metadata:\n  name: rooms.example.com", "metadata: {\n  name: a\n  }", 1),
		"annotations is not a mapping": strings.Replace(withSchema("type: object"), "metadata:\n", "metadata:\n  annotations:\n  -\n    a\n", 1),
		"nope holds an anchor":         withSchema("nope: &a {}\nnot: *a"),
		"nope is not indented":         withSchema("nope: 'a\nb'\ntype: object"),
		"not a v1 Custom":              "apiVersion: v1\nkind: Secret\n",
		"lacks a valid name":           strings.Replace(withSchema("type: object"), "rooms.example.com", "../x", 1),
		"or a storage version":         strings.Replace(withSchema("type: object"), "storage: true", "storage: false", 1),
	} {
		if _, err := crd.ForBundle([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestForBundleEditsTheRightLines(t *testing.T) {
	for name, c := range map[string]struct{ schema, want string }{
		"a line separator in text": {"title: \"a\u2028b\"\nnope: 1\ntype: object", "title: \"a\u2028b\"\ntype: object"},
		"a next-line mark in text": {"title: \"a\u0085b\"\nnope: 1\ntype: object", "title: \"a\u0085b\"\ntype: object"},
		"a lone carriage return":   {"# a\r        # b\nnope: 1\ntype: object", "# a\n# b\ntype: object"},
		"a dash on its own line":   {"nope:\n-\n  a\ntype: object", "type: object"},
		"a schema's only keys":     {"not:\n  nope: 1\n  never: 2\ntype: object", "not:\n  {}\ntype: object"},
	} {
		got, err := crd.ForBundle([]byte(withSchema(c.schema)))
		if err != nil || string(got.Text) != kept(withSchema(c.want)) {
			t.Errorf("%s: got %v and:\n%s", name, err, got.Text)
		}
	}
}

func TestCompare(t *testing.T) {
	field := func(schema string) string { return withSchema("properties:\n  a: {" + schema + "}") }
	plain := field("type: string")
	inMap := func(schema string) string { return field("additionalProperties: {" + schema + "}") }
	schemaless, _, _ := strings.Cut(head, "    schema:")
	for _, c := range []struct{ before, after, want string }{
		{schemaless, schemaless, ""},
		{plain, field("description: new, type: 'string'"), ""},
		{plain, withSchema("properties: {a: {type: string}, b: {}}"), "v1.b field added: accepts accepts"},
		{plain, withSchema("type: object"), "v1.a field removed: accepts refuses; v1 type changed from none to \"object\": may refuse refuses"},
		{plain, plain + "        required: [a]\n", "v1.a now required: may refuse refuses"},
		{plain + "        required: [a]\n", plain, "v1.a no longer required: accepts accepts"},
		{plain, field("type: string, default: x"), "v1.a default changed from none to \"x\": accepts refuses"},
		{field("enum: [p]"), field("enum: [q, p]"), `v1.a enum changed from ["p"] to ["q","p"]: accepts accepts`},
		{field("enum: [p, q]"), field("enum: [p]"), `v1.a enum changed from ["p","q"] to ["p"]: may refuse refuses`},
		{field("maximum: 9"), field("maximum: 10"), "v1.a maximum changed from 9 to 10: accepts accepts"},
		{field("items: {minLength: 1}"), field("items: {minLength: 2}"), "v1.a[] minLength changed from 1 to 2: may refuse refuses"},
		{plain, field("type: string, nullable: true"), "v1.a nullable changed from none to true: accepts refuses"},
		{plain, field("type: string, title: A"), "v1.a title changed: accepts refuses"},
		{field("enum: [p]"), field(""), `v1.a enum changed from ["p"] to none: accepts refuses`},
		{inMap("description: old"), inMap("description: new"), "v1.a[] description changed: accepts refuses"},
		{inMap("properties: {x: {}}"), inMap("properties: {x: {}, z: {}}"), "v1.a[].z field added: accepts refuses"},
		{field("default: {x: 1, z: 2}"), field("default: {z: 2, x: 1}"), ""},
		{plain, strings.Replace(plain, "name: v1", "name: v2", 1), "v1 stored version removed: refuses refuses; v2 version added: accepts accepts"},
		{plain, strings.Replace(plain, "Namespaced", "Cluster", 1), " scope changed from Namespaced to Cluster: refuses refuses"},
		{plain, strings.Replace(plain, "rooms.", "halls.", 1), " CRD is no longer shipped; OLM v1 deletes it with its objects: accepts may refuse;  CRD added: accepts accepts"},
	} {
		var got []string
		for _, change := range crd.Compare(parsed(t, c.before), parsed(t, c.after)) {
			got = append(got, fmt.Sprintf("%s %s: %s %s", change.Path, change.What, change.V0, change.V1))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func parsed(t *testing.T, text string) []crd.CRD {
	t.Helper()
	c, err := crd.Parse([]byte(text))
	fixture.Must(t, err)
	return []crd.CRD{c}
}
