package oci

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// The compiler is a stand-in here, because the real compile takes minutes. The end-to-end tests run the real one.
func TestDamagedCacheChangesNoResult(t *testing.T) {
	bin, compiles := t.TempDir(), 0
	useGo := func(version string) {
		script := "#!/bin/sh\nif [ $1 = env ]; then echo " + version + "; else echo \"$GOARCH $CGO_ENABLED\" >program; fi\n"
		fixture.Must(t, os.WriteFile(bin+"/go", []byte(script), 0o755))
	}
	t.Setenv("PATH", bin)
	t.Setenv("CGO_ENABLED", "1")
	r := Runtime{CacheDir: t.TempDir(), Compiling: func(Platform) { compiles++ }}
	if _, err := r.Controller(t.Context(), "linux/arm64"); err == nil || !strings.Contains(err.Error(), "a released binary") {
		t.Errorf("without Go: %v", err)
	}
	expect := func(why string, wantCompiles int) {
		t.Helper()
		base, err := r.Controller(t.Context(), "linux/arm64")
		fixture.Must(t, err)
		artifact, err := Packer{t.TempDir()}.Operator([]Base{base}, nil, About{})
		fixture.Must(t, err)
		img, err := First(artifact)
		fixture.Must(t, err)
		if binary := fixture.Files(t, img)["usr/local/bin/operator"]; binary != "arm64 0\n" || compiles != wantCompiles {
			t.Errorf("%s: the binary is %q after %d compiles", why, binary, compiles)
		}
	}
	damage := func(pattern string, change func(string) string) {
		files, err := filepath.Glob(r.CacheDir + "/runtime/*/arm64/" + pattern)
		fixture.Must(t, err)
		fixture.WriteFile(t, files[0], change(fixture.ReadFile(t, files[0])))
	}
	useGo("go1")
	expect("first use", 1)
	expect("cached", 1)
	damage("*.tar.gz", func(text string) string { return text[:len(text)-1] + "x" })
	expect("damaged layer", 2)
	damage("*.json", func(text string) string {
		before, after, _ := strings.Cut(text, `"diffID":"sha256:`)
		return before + `"diffID":"sha256:00000000` + after[8:]
	})
	expect("damaged record", 3)
	useGo("go2")
	expect("another Go", 4)
	r.ToolVersion = "next"
	expect("another tool", 5)
	fixture.Must(t, os.Remove(bin+"/go"))
	expect("Go is gone", 5)
}
