package gobuild_test

import (
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/agones-operator/agones-olm/pkg/gobuild"
	"github.com/agones-operator/agones-olm/pkg/internal/catalogserver"
	"github.com/agones-operator/agones-olm/pkg/internal/controller"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const checkout = "../.."

// programs are keyed by their folder.
var programs = map[string]gobuild.Program{
	"pkg/internal/controller":    controller.Program,
	"pkg/internal/catalogserver": catalogserver.Program,
}

func parseModule(t *testing.T, text string) *modfile.File {
	t.Helper()
	module, err := modfile.Parse("go.mod", []byte(text), nil)
	fixture.Must(t, err)
	return module
}

// deriveModule cuts the tool's requirements down to a program's.
func deriveModule(t *testing.T, folder string, p gobuild.Program) {
	module := parseModule(t, fixture.ReadFile(t, checkout+"/go.mod"))
	fixture.Must(t, module.AddModuleStmt(module.Module.Mod.Path+"/"+folder))

	source := p.Source()
	source["go.mod"] = modfile.Format(module.Syntax)
	source["go.sum"] = []byte(fixture.ReadFile(t, checkout+"/go.sum"))
	dir := filepath.Join(t.TempDir(), "module")
	fixture.Must(t, source.WriteDir(dir))

	if printed, err := exec.Command("go", "-C", dir, "mod", "tidy").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		fixture.WriteFile(t, filepath.Join(checkout, folder, name+".txt"), fixture.ReadFile(t, filepath.Join(dir, name)))
	}
}

func TestModulesHaveTheToolsVersions(t *testing.T) {
	versions := map[string]string{}
	for _, required := range parseModule(t, fixture.ReadFile(t, checkout+"/go.mod")).Require {
		versions[required.Mod.Path] = required.Mod.Version
	}

	for folder, p := range programs {
		if fixture.Updating() {
			deriveModule(t, folder, p)
			continue
		}
		for _, required := range parseModule(t, string(p.Source()["go.mod"])).Require {
			if want, shared := versions[required.Mod.Path]; shared && required.Mod.Version != want {
				t.Errorf("%s has %s, and the tool %s; run \"make golden\"", p.Name, required.Mod, want)
			}
		}
	}
}

func TestSourceHasNoTests(t *testing.T) {
	for _, p := range programs {
		for _, name := range p.Source().Names() {
			if strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, ".txt") {
				t.Errorf("%s would change the fingerprint of %s", name, p.Name)
			}
		}
		if len(p.Source().Sub(path.Clean(p.Main))) == 0 {
			t.Errorf("%s has no command", p.Name)
		}
	}
}
