package test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/agones-operator/agones-olm/"

// layers is the map in docs/architecture.md. A package may import only those after it. An entry that ends
// in "/..." is a tree of packages, which may also import each other.
var layers = []string{
	"cmd/...",
	"pkg/cli",
	"pkg/release", "pkg/scaffold/...", "pkg/trial", "pkg/controlplane/...", "pkg/install", "pkg/takeover", "pkg/kube", "pkg/export", "pkg/page", "pkg/diff",
	"pkg/mirror", "pkg/publish", "pkg/sign",
	"pkg/validate", "pkg/project", "pkg/lint/...",
	"pkg/fbc", "pkg/catalog", "pkg/chartrepo", "pkg/registry", "pkg/oci", "pkg/gobuild",
	"pkg/bundle", "pkg/graph", "pkg/operator", "pkg/chart", "pkg/charttree", "pkg/crd",
	"pkg/controller", "pkg/apply", "pkg/render", "pkg/chartvalues", "pkg/openshift", "pkg/guard", "pkg/patch",
	"pkg/config", "pkg/stage", "pkg/version",
	"pkg/manifest", "pkg/yamldoc", "pkg/fileset", "pkg/imageref", "pkg/bounded", "pkg/memo", "pkg/text", "config",
}

// layerOf gives the entry of layers that holds pkg, or nothing.
func layerOf(pkg string) string {
	for _, layer := range layers {
		root, isTree := strings.CutSuffix(layer, "/...")
		inTree := isTree && strings.HasPrefix(pkg, root+"/")
		if pkg == root || inTree {
			return layer
		}
	}
	return ""
}

func mayImport(pkg, imported string) bool {
	from, to := slices.Index(layers, layerOf(pkg)), slices.Index(layers, layerOf(imported))
	return from >= 0 && to >= from
}

// owners names the only layers that may import a library.
var owners = map[string][]string{
	"github.com/spf13/cobra":                                        {"pkg/cli"},
	"k8s.io/client-go/dynamic":                                      {"pkg/install", "pkg/kube", "pkg/export"},
	"github.com/operator-framework/api/pkg/validation":              {"pkg/lint/..."},
	"github.com/google/go-containerregistry/pkg/v1/remote":          {"pkg/registry"},
	"github.com/google/go-containerregistry/pkg/v1/mutate":          {"pkg/oci"},
	"github.com/operator-framework/operator-registry/alpha/declcfg": {"pkg/fbc", "pkg/catalog", "pkg/lint/...", "pkg/export"},
	"helm.sh/helm/v4/pkg/engine":                                    {"pkg/render"},
	"sigs.k8s.io/controller-runtime":                                {"cmd/...", "pkg/controller", "pkg/apply"},
	// These would add minutes to a first build.
	"helm.sh/helm/v4/pkg/action":                                   nil,
	"github.com/operator-framework/operator-registry/alpha/action": nil,
}

func TestImportsPointOneWay(t *testing.T) {
	checked := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, _ fs.DirEntry, err error) error {
		product := strings.HasPrefix(name, "pkg/") || strings.HasPrefix(name, "cmd/")
		if err != nil || !product || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		checked++
		pkg := path.Dir(name)
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if ours, isOurs := strings.CutPrefix(imported, module); isOurs && !mayImport(pkg, ours) {
				t.Errorf("%s imports %s, which is not below it", name, ours)
			}
			for library, allowed := range owners {
				if strings.HasPrefix(imported+"/", library+"/") && !slices.Contains(allowed, layerOf(pkg)) {
					t.Errorf("%s imports %s, which belongs to %v", name, imported, allowed)
				}
			}
		}
		return nil
	})
	if err != nil || checked < len(layers) {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}
