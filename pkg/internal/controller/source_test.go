package controller

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/agones-operator/agones-olm/test/fixture"
)

const checkout = "../../.."

func parseModule(t *testing.T, text string) *modfile.File {
	t.Helper()
	module, err := modfile.Parse("go.mod", []byte(text), nil)
	fixture.Must(t, err)
	return module
}

// deriveModule cuts the tool's requirements down to the runtime's.
func deriveModule(t *testing.T, toolModule string) {
	module := parseModule(t, toolModule)
	fixture.Must(t, module.AddModuleStmt(module.Module.Mod.Path+"/pkg/internal/controller"))

	source := Source()
	source["go.mod"] = modfile.Format(module.Syntax)
	source["go.sum"] = []byte(fixture.ReadFile(t, checkout+"/go.sum"))
	dir := filepath.Join(t.TempDir(), "module")
	fixture.Must(t, source.WriteDir(dir))

	if printed, err := exec.Command("go", "-C", dir, "mod", "tidy").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		fixture.WriteFile(t, name+".txt", fixture.ReadFile(t, filepath.Join(dir, name)))
	}
}

func TestModuleHasTheToolsVersions(t *testing.T) {
	toolModule := fixture.ReadFile(t, checkout+"/go.mod")
	if fixture.Updating() {
		deriveModule(t, toolModule)
		return
	}

	versions := map[string]string{}
	for _, required := range parseModule(t, toolModule).Require {
		versions[required.Mod.Path] = required.Mod.Version
	}
	for _, required := range parseModule(t, string(Source()["go.mod"])).Require {
		if want, shared := versions[required.Mod.Path]; shared && required.Mod.Version != want {
			t.Errorf("the runtime has %s, and the tool %s; run \"make golden\"", required.Mod, want)
		}
	}
}

func TestSourceHasNoTests(t *testing.T) {
	names := Source().Names()
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, ".txt") {
			t.Errorf("%s would change the runtime's fingerprint", name)
		}
	}
	if len(Source().Sub("helm-operator")) == 0 {
		t.Errorf("the program is not among %v", names)
	}
}
