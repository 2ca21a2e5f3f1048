package check

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
)

// noRegistry shows what would have been looked up.
func noRegistry(reference string) (v1.Image, error) { return nil, errors.New("pulling " + reference) }

func describeTargets(targets []Target, err error) string {
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, t := range targets {
		names = append(names, []string{"bundle", "catalog", "operator"}[t.kind]+" "+t.name)
	}
	return strings.Join(names, "; ")
}

func TestFind(t *testing.T) {
	bundle, catalog := fixture(t, "bundle"), fixture(t, "catalog")
	declaration, rest, _ := strings.Cut(string(catalog[catalogPath]), "---\n")
	onDisk(t,
		bundle.Under("project/bundles/widgets/1.2.0"), bundle.Under("project/bundles/wïdgets 2/1.2.0"), catalog.Under("project/catalog/widgets"),
		bundle.Under("community/operators/widgets/1.2.0"), catalog.Under("community/catalogs/v4.17/widgets"), catalog.Under("community/catalogs/v4.18/widgets"),
		catalog.Under("versions/v4.17"), catalog.Under("versions/v4.18"), catalog.Under("repository/catalog"), bundle.Under("project/.cache"),
		fileset.Set{
			"project/config/manifests/kustomization.yaml":             []byte("resources: []\n"),
			"community/operators/widgets/catalog-templates/basic.yml": []byte("schema: olm.template.basic\nentries:\n- name: a\n  schema: olm.package\n"),
			"split/package.yml":   []byte(declaration),
			"split/more/all.json": []byte(asJSON(rest)),
			"repository/Makefile": nil, "repository/README.md": nil, "empty/notes.txt": nil, "broken/manifests/a.yaml": nil, "example.org/a": nil, "emptied/catalog.yaml": nil,
		})
	for arg, want := range map[string]string{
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

		"empty": "empty holds no bundle (manifests/ and metadata/), catalog or OCI layout",
		"project/bundles/widgets/1.2.0/manifests":                 "project/bundles/widgets/1.2.0/manifests is part of a bundle; name the bundle's own folder, project/bundles/widgets/1.2.0",
		"project/bundles/widgets/1.2.0/manifests/csv.yaml":        "project/bundles/widgets/1.2.0/manifests/csv.yaml is part of a bundle; name the bundle's own folder, project/bundles/widgets/1.2.0",
		"community/operators/widgets/catalog-templates/basic.yml": "community/operators/widgets/catalog-templates/basic.yml is a catalog template; render it with opm first",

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
	} {
		if diff := cmp.Diff(want, describeTargets(Find(arg, noRegistry))); diff != "" {
			t.Errorf("%s: %s", arg, diff)
		}
	}
}

func checkTargets(t *testing.T, c *Checker, pull Pull, args ...string) Report {
	t.Helper()
	var targets []Target
	for _, arg := range args {
		found, err := Find(arg, pull)
		if err != nil {
			t.Fatal(err)
		}
		targets = append(targets, found...)
	}
	report, err := c.Targets(t.Context(), targets)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestACatalogIsComparedWithTheBundlesOfItsRun(t *testing.T) {
	onDisk(t, fixture(t, "bundle").Under("z"), fixture(t, "catalog", swap(catalogPath, "1.30.0", "1.29.0")).Under("a"))
	if err := os.Symlink(".", "loop"); err != nil {
		t.Fatal(err)
	}
	refusal(t, checkTargets(t, checker(t), nil, ".", "z"), "a/catalog.yaml:41: error: "+v120+" disagrees with z")
	refusal(t, checkTargets(t, checker(t), nil, ".", "z"), "Checked 1 bundle and 1 catalog")
}

func TestOneBundleIsSeenInItsOperatorsFolder(t *testing.T) {
	files := fileset.Set{}
	all(withoutCatalogs, versionOf("1.1.0", swap(csvPath, "Basic Install", "Magic")), versionOf("1.2.0", replacing(v100)))(t, files)
	onDisk(t, files.Under("widgets"))
	t.Chdir("widgets/1.2.0")
	report := checkTargets(t, checker(t, "community"), nil, ".")
	refusal(t, report, "replaces "+v100+", which is not in the operator's folder")
	if got := written(t, report, "text"); strings.Contains(got, "Magic") || strings.Contains(got, "check_operator_name") {
		t.Error(got)
	}
}
