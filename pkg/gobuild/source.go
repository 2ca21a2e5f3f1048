package gobuild

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	agonesolm "github.com/agones-operator/agones-olm"
	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// linked has a file for each program, with a line for each of our folders and each other module that it links.
// "make golden" writes them, since the tool must know a program's recipe where there is no Go to ask.
//
//go:embed linked
var linked embed.FS

func newProgram(name, command string) Program {
	p := Program{Name: name, Command: command}
	p.recipe = sync.OnceValue(func() string { return p.recipeOf(p.Source()) })
	return p
}

func (p Program) linked() []string {
	lines, _ := linked.ReadFile("linked/" + p.Command + ".txt") // embedded files can always be read
	return strings.Fields(string(lines))
}

// Source returns the part of this module that the program needs, without its tests. Its go.mod is the tool's own, so
// the first release finds each dependency compiled.
func (p Program) Source() fileset.Set {
	names := []string{"LICENSE", "go.mod", "go.sum"}
	for _, folder := range p.linked() {
		found, _ := fs.Glob(agonesolm.Source, path.Join(folder, "*.go")) // another module has none here
		names = append(names, found...)
	}

	files := fileset.Set{}
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") {
			files[name], _ = agonesolm.Source.ReadFile(name)
		}
	}
	return files
}

// Recipe identifies everything but the Go version that decides the program's bytes. A new version of a module that only
// the tool uses does not change it.
func (p Program) Recipe() string { return p.recipe() }

func (p Program) recipeOf(source fileset.Set) string {
	module, _ := modfile.ParseLax("go.mod", source["go.mod"], nil) // the tool was compiled by it
	versions := []string{module.Module.Mod.Path, module.Go.Version}
	for _, required := range module.Require {
		if slices.Contains(p.linked(), required.Mod.Path) {
			versions = append(versions, required.Mod.String())
		}
	}

	code := maps.Clone(source)
	delete(code, "go.mod")
	delete(code, "go.sum")
	return fileset.Set{"source": []byte(code.Digest()), "how": fmt.Append(nil, versions, buildArgs, buildEnv)}.Digest()
}
