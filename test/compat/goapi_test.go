//go:build compat

package compat

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// goAPI is what a module exports.
type goAPI struct {
	// source declares all of it in one package, as flatten says.
	source string
	// libraries has the packages that source imports.
	libraries types.Importer
}

type listedPackage struct {
	ImportPath, Name, Export string
	DepOnly                  bool
}

func loadGoAPI(t *testing.T, source tree) goAPI {
	t.Helper()
	module := strings.TrimSpace(source.goCommand(t, "list", "-m"))
	listing := source.goCommand(t, "list", "-buildvcs=false", "-export", "-deps", "-json=ImportPath,Name,Export,DepOnly", "./...")

	exportFiles := map[string]string{}
	var public []string
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var listed listedPackage
		fixture.Must(t, decoder.Decode(&listed))
		exportFiles[listed.ImportPath] = listed.Export
		if !listed.DepOnly && listed.Name != "main" && isPublic(module, listed.ImportPath) {
			public = append(public, listed.ImportPath)
		}
	}

	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		if exportFiles[path] == "" {
			return nil, fmt.Errorf("the module does not depend on %s", path)
		}
		return os.Open(exportFiles[path])
	})
	flat, err := flatten(module, public, compiled)
	fixture.Must(t, err)
	return goAPI{source: flat, libraries: compiled}
}

func isPublic(module, path string) bool {
	folders := strings.Split(strings.TrimPrefix(path, module+"/"), "/")
	return folders[0] != "test" && !slices.Contains(folders, "internal")
}

// breaks lists the incompatible changes since the API whose source is released.
func (api goAPI) breaks(t *testing.T, released string) []string {
	t.Helper()
	current, err := api.typeCheck(api.source)
	fixture.Must(t, err)
	old, err := api.typeCheck(released)
	if err != nil {
		return []string{"the released API uses what today's libraries lack: " + err.Error()}
	}

	var messages []string
	for _, change := range apidiff.Changes(old, current).Changes {
		if !change.Compatible {
			messages = append(messages, change.Message)
		}
	}
	return messages
}

func (api goAPI) typeCheck(source string) (*types.Package, error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, goPin, source, 0)
	if err != nil {
		return nil, err
	}
	checker := types.Config{Importer: api.libraries, IgnoreFuncBodies: true}
	return checker.Check("api", positions, []*ast.File{file}, nil)
}
