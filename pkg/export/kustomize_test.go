package export_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/export"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// openAPI is the file as Kustomize reads it. test/export hands it to the real program.
type openAPI struct {
	Definitions map[string]openAPINode
}

type openAPINode struct {
	Ref        string `json:"$ref"`
	Properties map[string]openAPINode
	Items      *openAPINode
	Kinds      []metav1.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
	MergeKey   string                    `json:"x-kubernetes-patch-merge-key"`
	MergeKeys  []string                  `json:"x-kubernetes-list-map-keys"`
}

// schemaWith exports a bundle that has the kind Game, with these properties.
func schemaWith(t *testing.T, properties string) openAPI {
	t.Helper()
	games, err := crd.Parse(fmt.Appendf(nil, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: games.example.com}
spec:
  group: example.com
  names: {kind: Game}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {properties: %s}}}]
`, properties))
	fixture.Must(t, err)

	text, err := export.KustomizeSchema(bundleOf(t, load(t, "sample"), parse(t, "1.0.0"), games))
	fixture.Must(t, err)
	var file openAPI
	fixture.Must(t, json.Unmarshal(text, &file))
	return file
}

// expectKeys takes paths such as "Deployment.spec.template.spec.containers", and wants "" for a list that is replaced.
func (o openAPI) expectKeys(t *testing.T, want map[string]string) {
	t.Helper()
	for path, keys := range want {
		steps := strings.Split(path, ".")
		node := o.ofKind(t, steps[0])
		for _, field := range steps[1:] {
			node = o.fieldsOf(node)[field]
		}
		expectEqual(t, path, cmp.Or(strings.Join(node.MergeKeys, ","), node.MergeKey), keys)
	}
}

func (o openAPI) ofKind(t *testing.T, kind string) openAPINode {
	t.Helper()
	for _, definition := range o.Definitions {
		for _, defined := range definition.Kinds {
			if defined.Kind == kind && defined.Version == "v1" {
				return definition
			}
		}
	}
	t.Fatalf("%s is not defined", kind)
	return openAPINode{}
}

// fieldsOf looks through a list and a reference.
func (o openAPI) fieldsOf(node openAPINode) map[string]openAPINode {
	if node.Items != nil {
		node = *node.Items
	}
	if node.Ref != "" {
		node = o.Definitions[strings.TrimPrefix(node.Ref, "#/definitions/")]
	}
	return node.Properties
}

func TestListsOfACRDMergeByName(t *testing.T) {
	const named = "{items: {required: [name], properties: {name: {}}}}"
	file := schemaWith(t, `{
		spec: {properties: {
			ports: `+named+`,
			mayBeNamed: {items: {properties: {name: {}}}},
			tags: {items: {type: string}},
			template: {properties: {spec: {properties: {containers: {}}}}}}},
		status: {properties: {ports: `+named+`}}}`)

	file.expectKeys(t, map[string]string{
		"Game.metadata.ownerReferences":                   "uid",
		"Game.spec.ports":                                 "name",
		"Game.spec.mayBeNamed":                            "",
		"Game.spec.tags":                                  "",
		"Game.spec.template.spec.containers.volumeMounts": "mountPath",
		"Game.status.ports":                               "",
	})
}

func TestBuiltInKindsStillMerge(t *testing.T) {
	schemaWith(t, "{}").expectKeys(t, map[string]string{
		"Deployment.spec.template.spec.containers.env":   "name",
		"Deployment.spec.template.spec.containers.args":  "",
		"Deployment.spec.template.spec.containers.ports": "containerPort,protocol",
		"Service.spec.ports":                             "port,protocol",
		"APIService.metadata.ownerReferences":            "uid",
	})
}

func TestAKindMayItselfLookLikeAPod(t *testing.T) {
	file := schemaWith(t, "{spec: {properties: {containers: {}}}}")

	file.expectKeys(t, map[string]string{"Game.spec.containers.env": "name"})
	expectEqual(t, "the kinds of a pod template", file.Definitions["io.k8s.api.core.v1.PodTemplateSpec"].Kinds, nil)
}
