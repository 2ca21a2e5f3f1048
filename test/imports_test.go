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

// layers is the table in docs/architecture.md. A package may import only those after it.
var layers = strings.Fields(`cmd/agones-olm pkg/cli pkg/pipeline pkg/install pkg/export pkg/diff pkg/check pkg/registry pkg/image
	pkg/catalog pkg/bundle pkg/graph/draw pkg/graph pkg/operator pkg/chart pkg/crd pkg/upstream pkg/config pkg/version
	pkg/internal/manifest pkg/internal/retry pkg/internal/fileset pkg/internal/yamldoc config`)

// owners names the only packages that may import a library.
var owners = map[string][]string{
	"github.com/spf13/cobra":                                        {"pkg/cli"},
	"k8s.io/client-go/dynamic":                                      {"pkg/install", "pkg/export"},
	"github.com/operator-framework/api/pkg/validation":              {"pkg/check"},
	"github.com/google/go-containerregistry/pkg/v1/remote":          {"pkg/registry"},
	"github.com/google/go-containerregistry/pkg/v1/mutate":          {"pkg/image"},
	"github.com/operator-framework/operator-registry/alpha/declcfg": {"pkg/catalog", "pkg/check", "pkg/export"},
	"helm.sh/helm/v4/pkg/engine":                                    {"pkg/chart"},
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
			if ours, isOurs := strings.CutPrefix(imported, module); isOurs && (!slices.Contains(layers, pkg) || slices.Index(layers, ours) <= slices.Index(layers, pkg)) {
				t.Errorf("%s imports %s, which is not below it", name, ours)
			}
			for library, allowed := range owners {
				if strings.HasPrefix(imported+"/", library+"/") && !slices.Contains(allowed, pkg) {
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
