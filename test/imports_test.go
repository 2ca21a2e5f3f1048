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

// layers is the table in docs/architecture.md. A package may import only those after it. An entry that ends
// in "/..." is a tree of packages, which may also import each other.
var layers = []string{
	"cmd/agones-olm/...", "pkg/cli",
	"pkg/internal/study/...", "pkg/internal/prebuild",
	"pkg/pipeline", "pkg/internal/release/...",
	"pkg/install", "pkg/internal/route/...", "pkg/internal/kube/...", "pkg/internal/offer",
	"pkg/export", "pkg/diff",
	"pkg/check", "pkg/internal/lint/...",
	"pkg/upstream",
	"pkg/registry", "pkg/image", "pkg/catalog", "pkg/bundle", "pkg/graph/draw", "pkg/graph",
	"pkg/operator", "pkg/internal/openshift",
	"pkg/chart", "pkg/internal/charttree", "pkg/internal/packed", "pkg/crd",
	"pkg/internal/controller/...", "pkg/internal/catalogserver/...", "pkg/internal/program",
	"pkg/config", "pkg/version",
	"pkg/internal/preflight", "pkg/internal/manifest", "pkg/internal/retry", "pkg/internal/fileset", "pkg/internal/yamldoc",
	"pkg/internal/bounded", "pkg/internal/memo",
	"pkg/internal/imageref", "pkg/internal/semrange", "pkg/internal/text", "config",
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
	// These programs are compiled without the rest of the module.
	for _, program := range []string{"pkg/internal/controller/", "pkg/internal/catalogserver/"} {
		if strings.HasPrefix(pkg, program) {
			return strings.HasPrefix(imported, program)
		}
	}
	from, to := slices.Index(layers, layerOf(pkg)), slices.Index(layers, layerOf(imported))
	return from >= 0 && to >= from
}

// owners names the only layers that may import a library.
var owners = map[string][]string{
	"github.com/spf13/cobra":                                        {"pkg/cli"},
	"k8s.io/client-go/dynamic":                                      {"pkg/install", "pkg/internal/route/...", "pkg/internal/kube/...", "pkg/export"},
	"github.com/operator-framework/api/pkg/validation":              {"pkg/check", "pkg/internal/lint/..."},
	"github.com/google/go-containerregistry/pkg/v1/remote":          {"pkg/registry"},
	"github.com/google/go-containerregistry/pkg/v1/mutate":          {"pkg/image"},
	"github.com/operator-framework/operator-registry/alpha/declcfg": {"pkg/catalog", "pkg/check", "pkg/internal/lint/...", "pkg/export"},
	"helm.sh/helm/v4/pkg/engine":                                    {"pkg/chart", "pkg/internal/controller/..."},
	"sigs.k8s.io/controller-runtime":                                {"pkg/internal/controller/..."},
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
