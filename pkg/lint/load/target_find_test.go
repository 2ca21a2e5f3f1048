package load_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// noRegistry shows what would have been looked up.
func noRegistry(reference string) (v1.Image, error) { return nil, errors.New("pulling " + reference) }

// describe gives the kind and name of each target that arg stands for, or the error.
func describe(arg string) string {
	targets, err := load.FindTargets(arg, noRegistry)
	if err != nil {
		return err.Error()
	}

	var names []string
	for _, t := range targets {
		kind := strings.TrimSuffix(strings.TrimPrefix(fmt.Sprintf("%T", t), "load."), "Target")
		names = append(names, strings.ToLower(kind)+" "+t.String())
	}
	return strings.Join(names, "; ")
}

func expectTargets(t *testing.T, wanted map[string]string) {
	t.Helper()
	for arg, want := range wanted {
		if diff := cmp.Diff(want, describe(arg)); diff != "" {
			t.Errorf("%s: %s", arg, diff)
		}
	}
}

const template = "community/operators/widgets/catalog-templates/basic.yml"

func writeTree(t *testing.T) {
	bundle := linttest.Bundle(t)
	catalog := linttest.Catalog(t)
	declaration, rest, _ := strings.Cut(string(catalog["catalog.yaml"]), "---\n")

	linttest.OnDisk(t,
		bundle.Under("project/bundles/widgets/1.2.0"),
		bundle.Under("project/bundles/wïdgets 2/1.2.0"),
		bundle.Under("project/.cache"),
		catalog.Under("project/catalog/widgets"),
		bundle.Under("community/operators/widgets/1.2.0"),
		catalog.Under("community/catalogs/v4.17/widgets"),
		catalog.Under("community/catalogs/v4.18/widgets"),
		catalog.Under("versions/v4.17"),
		catalog.Under("versions/v4.18"),
		catalog.Under("repository/catalog"),
		fileset.Set{
			template: []byte("schema: olm.template.basic\nentries:\n- name: a\n  schema: olm.package\n"),

			"project/config/manifests/kustomization.yaml": []byte("resources: []\n"),

			"split/package.yml":       []byte(declaration),
			"split/more/all.json":     []byte(edit.AsJSON(rest)),
			"repository/Makefile":     nil,
			"repository/README.md":    nil,
			"empty/notes.txt":         nil,
			"broken/manifests/a.yaml": nil,
			"example.org/a":           nil,
			"emptied/catalog.yaml":    nil,
		},
	)
}

func TestFind(t *testing.T) {
	const bundle = "project/bundles/widgets/1.2.0"
	const isPart = " is part of a bundle; name the bundle's own folder, " + bundle

	writeTree(t)
	expectTargets(t, map[string]string{
		"project":                              "bundle project/bundles/widgets/1.2.0; bundle project/bundles/wïdgets 2/1.2.0; catalog project/catalog",
		"./project/bundles/wïdgets 2/1.2.0/":   "bundle project/bundles/wïdgets 2/1.2.0",
		"project/catalog/widgets/":             "catalog project/catalog/widgets",
		"project/catalog/widgets/catalog.yaml": "catalog project/catalog/widgets/catalog.yaml",
		"community":                            "catalog community/catalogs/v4.17; catalog community/catalogs/v4.18; operator community/operators/widgets",
		"community/operators/widgets/1.2.0":    "operator community/operators/widgets",
		"versions":                             "catalog versions/v4.17; catalog versions/v4.18",
		"repository":                           "catalog repository/catalog",
		"split":                                "catalog split",
		"emptied":                              "catalog emptied",
		"broken":                               "bundle broken",

		"empty":                        "empty holds no bundle (manifests/ and metadata/), catalog or OCI layout; to check a template, name its file",
		bundle + "/manifests":          bundle + "/manifests" + isPart,
		bundle + "/manifests/csv.yaml": bundle + "/manifests/csv.yaml" + isPart,
		template:                       "catalog " + template,

		"bundel":                   "bundel: no such file or folder",
		"bundles/widgets:1.2.0":    "bundles/widgets:1.2.0: no such file or folder",
		"1.2.0/manifests":          "1.2.0/manifests: no such file or folder",
		"./example.com/widgets:v1": "./example.com/widgets:v1: no such file or folder",
		"example.org/widgets:v1":   "example.org/widgets:v1: no such file or folder",
		"example.com/widgets":      "example.com/widgets: no such file or folder; if it is an image, add its tag",

		"example.com/team/widgets:v1":          "pulling example.com/team/widgets:v1",
		"example.com/widgets@sha256:0":         "pulling example.com/widgets@sha256:0",
		"https://example.com/team/widgets:v1/": "pulling example.com/team/widgets:v1",
		"docker://example.com/widgets":         "pulling example.com/widgets",
		"127.0.0.1:5000/widgets":               "pulling 127.0.0.1:5000/widgets",
		"localhost/widgets:v1":                 "pulling localhost/widgets:v1",
	})
}
