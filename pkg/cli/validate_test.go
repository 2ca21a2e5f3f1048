package cli

import (
	"archive/tar"
	"bytes"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// validateFixture copies the checker's faultless bundle and catalog to a new working folder, with damaged copies beside them.
func validateFixture(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	for _, f := range []struct{ from, to, file, old, new string }{
		{"bundle", "bundle", "manifests/csv.yaml", "", ""},
		{"bundle", "games", "manifests/csv.yaml", "Application Runtime", "Games"},
		{"bundle", "doubtful", "manifests/service.yaml", "ports:", "port:"},
		{"catalog", "catalog", "catalog.yaml", "", ""},
		{"catalog", "renamed", "catalog.yaml", "stable", "fast"},
	} {
		if err := os.CopyFS(filepath.Join(dir, f.to), os.DirFS("../check/testdata/"+f.from)); err != nil {
			t.Fatal(err)
		}
		replaceIn(t, filepath.Join(dir, f.to, f.file), f.old, f.new)
	}
	t.Chdir(dir)
}

func replaceIn(t *testing.T, path, old, new string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, bytes.ReplaceAll(data, []byte(old), []byte(new)), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// expectValidate runs the command. Findings belong on stdout, and a failure to get that far on stderr.
func expectValidate(t *testing.T, args string, status int, want string) {
	t.Helper()
	var stdout, stderr strings.Builder
	got := Run(t.Context(), append([]string{"validate"}, strings.Fields(args)...), nil, &stdout, &stderr)
	said, silent := stdout.String(), stderr.String()
	if strings.HasPrefix(want, "Error:") {
		said, silent = silent, said
	}
	if got != status || !strings.Contains(said, want) || silent != "" {
		t.Errorf("validate %s: want status %d and %q, got %d with\n%s%s", args, status, want, got, &stdout, &stderr)
	}
}

func TestValidate(t *testing.T) {
	validateFixture(t)
	for _, tc := range []struct {
		args   string
		status int
		want   string
	}{
		{"bundle/ catalog --strict", 0, "Checked 1 bundle and 1 catalog"},
		{"games", 1, "games/manifests/csv.yaml:16: error:"},
		{"games --select scorecard,deployment", 0, "with 7 rules"},
		{"doubtful", 0, "0 errors, 1 warning"},
		{"doubtful --strict", 1, "0 errors, 1 warning"},
		{"games -o json", 1, `"kind": "TestList"`},
		{"games -o junit", 1, `<failure message="1 error">`},
		{"games -o github", 1, "::error file=games/manifests/csv.yaml,line=16,title=categories::"},
		{"renamed --against catalog/catalog.yaml", 1, "channel stable of widgets is gone"},
		{"-C catalog catalog.yaml", 0, "Checked 1 catalog"},
		{"--list", 0, "\n  stranded-v0\n"},

		{"bundel", 1, "Error: bundel: no such file or folder"},
		{"", 1, "Error: there is nothing to validate"},
		{"catalog --against old", 1, "Error: --against: old: no such file or folder"},
		{"bundle --against catalog", 1, "Error: there is no catalog among the targets"},
		{"catalog --against=", 2, "Error: a target is empty"},
		{"bundle -o yaml", 2, `Error: there is no output format "yaml"`},
		{"bundle --select scorcard", 2, `Error: --select: there is no suite or rule "scorcard"; the nearest is "scorecard"`},
		{"bundle --select catalog", 2, "Error: no rule of --select catalog applies"},
	} {
		expectValidate(t, tc.args, tc.status, tc.want)
	}
}

func TestValidateTakesWaiversFromTheProjectsConfig(t *testing.T) {
	validateFixture(t)
	if status := Run(t.Context(), []string{"init"}, nil, io.Discard, io.Discard); status != 0 {
		t.Fatalf("init gave status %d", status)
	}
	expectValidate(t, "games", 1, "[categories]")
	replaceIn(t, "config/agones.yaml", "\nchart:", "\nwaivers: [{rule: categories, reason: None fits.}]\nchart:")
	expectValidate(t, "games", 0, "categories is waived (1 finding): None fits.")
}

func TestValidateAnImage(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	var layer bytes.Buffer
	if err := tar.NewWriter(&layer).AddFS(os.DirFS("../check/testdata")); err != nil {
		t.Fatal(err)
	}
	image, err := mutate.Config(empty.Image, v1.Config{Labels: map[string]string{"operators.operatorframework.io.index.configs.v1": "/catalog"}})
	if err == nil {
		image, err = mutate.AppendLayers(image, static.NewLayer(layer.Bytes(), types.DockerUncompressedLayer))
	}
	if err != nil {
		t.Fatal(err)
	}
	client, err := registryClient("")
	reference := strings.TrimPrefix(server.URL, "http://") + "/widgets/catalog"
	if err == nil {
		err = client.Create(t.Context(), reference+":v1", image)
	}
	if err != nil {
		t.Fatal(err)
	}
	validateFixture(t)
	expectValidate(t, reference+":v1", 0, "Checked 1 catalog")
	expectValidate(t, "renamed --against https://"+reference+":v1/", 1, "channel stable of widgets is gone")
	expectValidate(t, reference+":v2", 1, "Error: reading "+reference+":v2")
}
